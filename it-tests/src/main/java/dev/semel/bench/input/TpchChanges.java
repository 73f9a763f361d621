package dev.semel.bench.input;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.semel.bench.input.Tpch.Customer;
import dev.semel.bench.input.Tpch.LineItem;
import dev.semel.bench.input.Tpch.Order;
import dev.semel.harness.Wait;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The three tables of TPC-H's q3. The load has the customers and half of the orders with their
 * items. The timed changes add the other half. With each order they also delete or change an
 * earlier one and its items, and with every twentieth they move a customer to another segment.
 */
public final class TpchChanges implements TableChanges {
  public static final String CUSTOMERS = "customers";
  public static final String ORDERS = "orders";
  public static final String ITEMS = "items";

  private static final long SEED = 19_950_315;

  private record Change(String topic, String key, @Nullable Object row) {}

  private final List<Change> changes = new ArrayList<>();
  private final int loaded;

  public TpchChanges(double scale) {
    Tpch.Data data = Tpch.generate(scale);
    Map<Long, List<LineItem>> items =
        data.items().stream().collect(Collectors.groupingBy(LineItem::orderKey));
    List<Customer> customers = data.customers();
    List<Order> orders = data.orders();
    int half = orders.size() / 2;
    customers.forEach(
        customer -> changes.add(new Change(CUSTOMERS, "" + customer.custKey(), customer)));
    orders.subList(0, half).forEach(order -> put(order, order, items, item -> item));
    loaded = changes.size();

    SplittableRandom random = new SplittableRandom(SEED);
    for (Order order : orders.subList(half, orders.size())) {
      put(order, order, items, item -> item);
      Order earlier = orders.get(random.nextInt(half));
      if (random.nextBoolean()) {
        put(earlier, null, items, item -> null);
      } else {
        put(
            earlier,
            new Order(earlier.orderKey(), order.custKey(), earlier.orderDate(), 0),
            items,
            TpchChanges::delayed);
      }
      if (random.nextInt(20) == 0) {
        String segment = customers.get(random.nextInt(customers.size())).segment();
        changes.add(
            new Change(
                CUSTOMERS, "" + earlier.custKey(), new Customer(earlier.custKey(), segment)));
      }
    }
  }

  private static LineItem delayed(LineItem item) {
    return new LineItem(
        item.orderKey(),
        item.lineNumber(),
        item.quantity(),
        item.price(),
        item.discount().add(new BigDecimal("0.01")),
        item.tax(),
        item.returnFlag(),
        item.status(),
        item.shipDate().plusDays(30));
  }

  private void put(
      Order of,
      @Nullable Order row,
      Map<Long, List<LineItem>> items,
      Function<LineItem, @Nullable LineItem> change) {
    changes.add(new Change(ORDERS, "" + of.orderKey(), row));
    for (LineItem item : requireNonNull(items.get(of.orderKey()))) {
      changes.add(new Change(ITEMS, item.orderKey() + "-" + item.lineNumber(), change.apply(item)));
    }
  }

  @Override
  public Feed feed() {
    ObjectMapper json =
        JsonMapper.builder()
            .findAndAddModules()
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .build();
    return new Feed(
        this,
        List.of(CUSTOMERS, ORDERS, ITEMS),
        changes.size(),
        index -> {
          Change change = changes.get(index);
          return new ProducerRecord<>(
              change.topic,
              change.key,
              change.row == null
                  ? null
                  : Wait.unchecked(() -> json.writeValueAsString(change.row)));
        });
  }

  @Override
  public int loaded() {
    return loaded;
  }

  @Override
  public Map<String, String> resultAfter(int records) {
    Map<String, Object> rows = new HashMap<>();
    changes
        .subList(0, records)
        .forEach(change -> rows.compute(change.topic + change.key, (key, old) -> change.row));
    Map<String, BigDecimal> revenue = new HashMap<>();
    for (Object row : rows.values()) {
      if (row instanceof LineItem item
          && item.shipDate().isAfter(Tpch.Q3_DAY)
          && rows.get(ORDERS + item.orderKey()) instanceof Order order
          && order.orderDate().isBefore(Tpch.Q3_DAY)
          && rows.get(CUSTOMERS + order.custKey()) instanceof Customer customer
          && customer.segment().equals(Tpch.SEGMENT)) {
        revenue.merge(Tpch.groupOf(order), item.discounted(), BigDecimal::add);
      }
    }
    return revenue.entrySet().stream()
        .collect(
            Collectors.toMap(
                Map.Entry::getKey, group -> "{\"revenue\":\"" + group.getValue() + "\"}"));
  }
}
