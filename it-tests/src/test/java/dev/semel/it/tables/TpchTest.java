package dev.semel.it.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Debezium;
import dev.semel.Json;
import dev.semel.Ordering;
import dev.semel.Running;
import dev.semel.bench.input.Tpch;
import dev.semel.bench.input.Tpch.Customer;
import dev.semel.bench.input.Tpch.LineItem;
import dev.semel.bench.input.Tpch.Order;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/**
 * TPC-H's q1 and q3 at the scale 0.01, from the database through Debezium, against the database's
 * answers.
 */
class TpchTest extends DatabaseTest {
  record LineKey(long orderKey, int lineNumber) {}

  record Ranked(String group, BigDecimal revenue) {}

  private static final String Q1 =
      """
      SELECT return_flag || status, concat_ws(' ', sum(quantity), sum(price), sum(price * (1 - discount)),
        sum(price * (1 - discount) * (1 + tax)), round(avg(quantity), 6), round(avg(price), 6),
        round(avg(discount), 6), count(*))
      FROM lineitem WHERE ship_date <= DATE '1998-12-01' - 90 GROUP BY return_flag, status""";

  private static final String Q3 =
      """
      SELECT concat_ws('|', order_key, order_date, ship_priority) AS name, sum(price * (1 - discount)) AS revenue,
        order_date
      FROM customer JOIN orders USING (cust_key) JOIN lineitem USING (order_key)
      WHERE segment = 'BUILDING' AND order_date < DATE '1995-03-15' AND ship_date > DATE '1995-03-15'
      GROUP BY order_key, order_date, ship_priority""";

  private static final String TOP_TEN =
      "SELECT 'top', string_agg(name || '=' || revenue, ' ' ORDER BY revenue DESC, order_date) FROM ("
          + Q3
          + " ORDER BY revenue DESC, order_date LIMIT 10) ten";

  private static Aggregate<LineItem, String> pricing() {
    return Stream.of(
            sum(LineItem::quantity),
            sum(LineItem::price),
            sum(LineItem::discounted),
            sum(item -> item.discounted().multiply(BigDecimal.ONE.add(item.tax()))),
            average(LineItem::quantity),
            average(LineItem::price),
            average(LineItem::discount),
            Aggregate.<LineItem>count().map(String::valueOf))
        .reduce((one, other) -> one.and(other, (first, second) -> first + " " + second))
        .orElseThrow();
  }

  private static Aggregate<LineItem, String> sum(Function<LineItem, BigDecimal> number) {
    return Aggregate.decimalSum(number).map(BigDecimal::toPlainString);
  }

  private static Aggregate<LineItem, String> average(Function<LineItem, BigDecimal> number) {
    return Aggregate.decimalSum(number)
        .and(
            Aggregate.count(),
            (sum, count) ->
                sum.divide(BigDecimal.valueOf(count), 6, RoundingMode.HALF_UP).toPlainString());
  }

  private void describe(String customers, String orders, String lines) {
    var items = Debezium.table(pipeline, lines, LineKey.class, LineItem.class);
    items
        .filter(item -> !item.shipDate().isAfter(Tpch.Q1_DAY))
        .groupBy("pricing", Serdes.String(), item -> item.returnFlag() + item.status(), pricing())
        .write(text(name + "-q1"));
    var revenue =
        Tpch.q3(
            Debezium.table(pipeline, customers, Long.class, Customer.class),
            Debezium.table(pipeline, orders, Long.class, Order.class),
            items,
            Long::valueOf);
    revenue.map(BigDecimal::toPlainString).write(text(name + "-q3"));
    Ordering<Ranked> rank =
        Ordering.by(Ranked::revenue)
            .then(Ordering.<Ranked>by(row -> row.group().split("\\|", -1)[1]).reversed());
    revenue
        .map(Ranked::new)
        .groupBy(
            "top", Serdes.String(), row -> "top", Aggregate.top(10, rank, Json.serde(Ranked.class)))
        .map(
            top ->
                top.stream()
                    .map(row -> row.group() + "=" + row.revenue())
                    .collect(Collectors.joining(" ")))
        .write(text(name + "-top"));
  }

  private void awaitAnswers() throws SQLException {
    assertThat(database.query(Q3)).hasSizeGreaterThan(100);
    awaitRows(name + "-q1", database.query(Q1));
    awaitRows(name + "-q3", database.query(Q3));
    awaitRows(name + "-top", database.query(TOP_TEN));
  }

  @Test
  void theAnswersAreTheDatabasesAfterTheLoadAndAfterUpdatesAndDeletes() throws Exception {
    describe(
        create("customer", "cust_key bigint PRIMARY KEY, segment text", 1),
        create(
            "orders",
            "order_key bigint PRIMARY KEY, cust_key bigint, order_date date, ship_priority int",
            2),
        create(
            "lineitem",
            "order_key bigint, line_number int, quantity numeric(15, 2), price numeric(15, 2), discount numeric(15, 2),"
                + " tax numeric(15, 2), return_flag char(1), status char(1), ship_date date, PRIMARY KEY (order_key, line_number)",
            3));
    Tpch.Data data = Tpch.generate(0.01);
    database.insert("customer", data.customers());
    database.insert("orders", data.orders());
    database.insert("lineitem", data.items());
    capture(Map.of());
    Running first = start(pipeline);
    awaitAnswers();

    first.close();
    start(pipeline, "state.dir", scratch.resolve("empty"));
    database.execute(
        """
        DELETE FROM orders WHERE order_key IN (SELECT split_part(name, '|', 1)::bigint FROM (%s ORDER BY 2 DESC LIMIT 30) best);
        UPDATE customer SET segment = CASE segment WHEN 'BUILDING' THEN 'HOUSEHOLD' ELSE 'BUILDING' END WHERE cust_key %% 5 = 0;
        DELETE FROM customer WHERE cust_key %% 17 = 0;
        UPDATE orders SET cust_key = cust_key + 1, order_date = order_date - 20 WHERE order_key %% 7 = 0;
        UPDATE lineitem SET discount = discount + 0.01, ship_date = ship_date + 30, status = 'O' WHERE order_key %% 11 = 0;
        DELETE FROM lineitem WHERE line_number = 3 AND order_key %% 3 = 0"""
            .formatted(Q3));
    awaitAnswers();
  }
}
