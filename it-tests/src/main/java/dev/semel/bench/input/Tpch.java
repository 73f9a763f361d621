package dev.semel.bench.input;

import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.Table;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.TextPool;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.kafka.common.serialization.Serdes;

/** The columns of TPC-H that its queries q1 and q3 use, and those queries on Semel's tables. */
public final class Tpch {
  public static final String SEGMENT = "BUILDING";
  public static final LocalDate Q3_DAY = LocalDate.of(1995, 3, 15);
  public static final LocalDate Q1_DAY = LocalDate.of(1998, 9, 2);

  /** It serves only comments, and the usual one has 300 MB. */
  private static final int TEXT_BYTES = 1 << 16;

  public record Customer(long custKey, String segment) {}

  public record Order(long orderKey, long custKey, LocalDate orderDate, int shipPriority) {}

  public record LineItem(
      long orderKey,
      int lineNumber,
      BigDecimal quantity,
      BigDecimal price,
      BigDecimal discount,
      BigDecimal tax,
      String returnFlag,
      String status,
      LocalDate shipDate) {
    public BigDecimal discounted() {
      return price.multiply(BigDecimal.ONE.subtract(discount));
    }
  }

  /** The rows of one scale. */
  public record Data(List<Customer> customers, List<Order> orders, List<LineItem> items) {}

  public record Revenue(String revenue) {}

  /** All that q3 needs to store of an item. */
  public record Sale(long order, BigDecimal revenue) {
    public static Sale of(LineItem item) {
      return new Sale(item.orderKey, item.discounted());
    }
  }

  private record Shipment(String order, BigDecimal revenue) {}

  private Tpch() {}

  public static Data generate(double scale) {
    Distributions words = Distributions.getDefaultDistributions();
    TextPool text = new TextPool(TEXT_BYTES, words);
    Data data = new Data(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (var row : new CustomerGenerator(scale, 1, 1, words, text)) {
      data.customers.add(new Customer(row.getCustomerKey(), row.getMarketSegment()));
    }
    for (var row : new OrderGenerator(scale, 1, 1, words, text)) {
      data.orders.add(
          new Order(
              row.getOrderKey(),
              row.getCustomerKey(),
              LocalDate.ofEpochDay(row.getOrderDate()),
              row.getShipPriority()));
    }
    for (var row : new LineItemGenerator(scale, 1, 1, words, text)) {
      data.items.add(
          new LineItem(
              row.getOrderKey(),
              row.getLineNumber(),
              BigDecimal.valueOf(100 * row.getQuantity(), 2),
              BigDecimal.valueOf(row.getExtendedPriceInCents(), 2),
              BigDecimal.valueOf(row.getDiscountPercent(), 2),
              BigDecimal.valueOf(row.getTaxPercent(), 2),
              row.getReturnFlag(),
              row.getStatus(),
              LocalDate.ofEpochDay(row.getShipDate())));
    }
    return data;
  }

  /** Returns the group of an order in q3. */
  public static String groupOf(Order order) {
    return order.orderKey() + "|" + order.orderDate() + "|" + order.shipPriority();
  }

  /**
   * Returns q3 before its limit: the revenue of each group. {@code key} makes a table's key of a
   * number.
   */
  public static <K> Table<String, BigDecimal> q3(
      Table<K, Customer> customers,
      Table<K, Order> orders,
      Table<?, LineItem> items,
      LongFunction<K> key) {
    Table<K, String> wanted =
        orders
            .filter(order -> order.orderDate().isBefore(Q3_DAY))
            .joinOn(
                "customer",
                customers.filter(customer -> customer.segment().equals(SEGMENT)),
                order -> key.apply(order.custKey()),
                (order, customer) -> groupOf(order))
            .withSerde(Serdes.String());
    return items
        .filter(item -> item.shipDate().isAfter(Q3_DAY))
        .map(Sale::of)
        .withSerde(Json.serde(Sale.class))
        .joinOn(
            "order",
            wanted,
            sale -> key.apply(sale.order()),
            (sale, order) -> new Shipment(order, sale.revenue()))
        .groupBy(
            "revenue", Serdes.String(), Shipment::order, Aggregate.decimalSum(Shipment::revenue));
  }
}
