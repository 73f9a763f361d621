package dev.semel.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Ordering;
import dev.semel.Pipeline;
import dev.semel.Table;
import dev.semel.Topic;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** What the reader of a table sees. */
class TableTest {
  record Order(String customer, long cents) {}

  record Id(int shop, int item) {}

  private static final Topic<String, Order> ORDERS = Topic.json("orders", Order.class);
  private static final Topic<String, String> CUSTOMERS = Topic.json("customers", String.class);
  private static final Topic<String, String> NAMES = Topic.json("names", String.class);
  private static final Topic<String, Long> TOTALS = Topic.json("totals", Long.class);

  private final Pipeline pipeline = Pipeline.named("job");

  private static <K, V> void sendAlone(Simulation simulation, Topic<K, V> topic, K key, V row) {
    simulation.send(topic, key, row).simulator().settle();
  }

  static <K, V> Map<K, V> rowsOf(Simulation simulation, Topic<K, V> topic) {
    Map<K, V> rows = new HashMap<>();
    simulation
        .records(topic)
        .forEach(record -> rows.compute(record.key(), (key, old) -> record.value()));
    return rows;
  }

  private <R> Table<String, R> byCustomer(Aggregate<Order, R> aggregate) {
    return pipeline.table(ORDERS).groupBy("groups", Serdes.String(), Order::customer, aggregate);
  }

  @SimulatedTest(faultSchedules = 5)
  void aForeignKeyMayChangeAndGo(Simulation simulation) {
    Topic<String, String> leftNames = Topic.json("left-names", String.class);
    var orders = pipeline.table(ORDERS);
    var customers = pipeline.table(CUSTOMERS);
    orders.joinOn("inner", customers, Order::customer, (order, name) -> name).write(NAMES);
    orders
        .leftJoinOn("left", customers, Order::customer, (order, name) -> "" + name)
        .write(leftNames);
    simulation.start(pipeline).send(CUSTOMERS, "c1", "Ada");
    sendAlone(simulation, CUSTOMERS, "c2", "Bo");

    for (String customer : Arrays.asList(null, "c1", "c2", "c9", "c2", null)) {
      sendAlone(simulation, ORDERS, "o", new Order(customer, 1));
    }
    sendAlone(simulation, ORDERS, "o", null);
    simulation.send(CUSTOMERS, "c1", "Al").send(CUSTOMERS, "c2", "Bea");

    assertThat(simulation.values(NAMES, "o")).containsExactly("Ada", "Bo", null, "Bo", null);
    assertThat(simulation.values(leftNames, "o"))
        .containsExactly("null", "Ada", "Bo", "null", "Bo", "null", null);
  }

  @SimulatedTest(faultSchedules = 2)
  void aKeyMatchesHoweverItsProducerSpellsAndPlacesIt(Simulation simulation) {
    var items = Topic.of("items", Json.serde(Id.class), Json.serde(String.class));
    var prices = Topic.of("prices", Json.serde(Id.class), Json.serde(Long.class));
    var joined = Topic.of("joined", Json.serde(Id.class), Json.serde(String.class));
    var itemTable = pipeline.table(items);
    pipeline
        .table(ORDERS)
        .joinOn("item", itemTable, order -> new Id(1, (int) order.cents()), (order, name) -> name)
        .write(NAMES);
    itemTable.join("price", pipeline.table(prices), (name, price) -> name + price).write(joined);
    simulation.start(pipeline);

    for (int item = 0; item < 9; item++) {
      String spelled = "{\"item\": " + item + ", \"shop\": 1}";
      simulation.send(
          Topic.json("items", String.class), new ProducerRecord<>("items", 0, spelled, "item"));
      simulation.send(prices, new Id(1, item), 5L).send(ORDERS, "o" + item, new Order(null, item));
    }

    assertThat(rowsOf(simulation, NAMES).values()).hasSize(9).containsOnly("item");
    assertThat(rowsOf(simulation, joined).values()).hasSize(9).containsOnly("item5");
  }

  @Test
  void aForeignKeyMatchesThoughItsSerdeWritesAnIdForEachTopic() {
    Serde<String> framed =
        Serdes.serdeFrom(
            (topic, key) -> ((char) ('A' + topic.length()) + key).getBytes(UTF_8),
            (topic, bytes) -> new String(bytes, 1, bytes.length - 1, UTF_8));
    var customers = Topic.of("customers", framed, Json.serde(String.class));
    pipeline
        .table(ORDERS)
        .joinOn("name", pipeline.table(customers), Order::customer, (order, name) -> name)
        .write(NAMES);
    Simulation simulation = Simulation.withoutFaults().start(pipeline);

    simulation.send(customers, "c1", "Ada").send(ORDERS, "o", new Order("c1", 1));

    assertThat(simulation.values(NAMES, "o")).containsExactly("Ada");
  }

  @Test
  void tablesThatAreWronglySaidToBeCopartitionedStopThePipeline() {
    pipeline
        .table(ORDERS)
        .copartitioned()
        .join("both", pipeline.table(CUSTOMERS).copartitioned(), (order, name) -> name)
        .write(NAMES);
    Simulation simulation = Simulation.withoutFaults().start(pipeline);

    for (int n = 0; n < 20; n++) {
      simulation
          .send(ORDERS, "k" + n, new Order(null, n))
          .send(CUSTOMERS, new ProducerRecord<>("customers", 0, "k" + n, "Ada"));
    }

    assertThatThrownBy(() -> simulation.records(NAMES))
        .hasMessageContainingAll("customers", "partition");
  }

  @SimulatedTest(faultSchedules = 5)
  void aSumNeverShowsHalfOfAnUpdate(Simulation simulation) {
    byCustomer(Aggregate.sum(Order::cents)).write(TOTALS);
    simulation.start(pipeline);

    sendAlone(simulation, ORDERS, "a", new Order("g", 10));
    sendAlone(simulation, ORDERS, "b", new Order("g", 5));
    sendAlone(simulation, ORDERS, "a", new Order("g", 12));
    sendAlone(simulation, ORDERS, "a", new Order("h", 12));
    sendAlone(simulation, ORDERS, "b", null);

    assertThat(simulation.values(TOTALS, "g")).containsExactly(10L, 15L, 17L, 5L, null);
    assertThat(simulation.values(TOTALS, "h")).containsExactly(12L);
  }

  private void topTwo() {
    pipeline
        .table(TOTALS)
        .map((key, cents) -> new Order(key, cents))
        .groupBy(
            "top",
            Serdes.String(),
            order -> "all",
            Aggregate.top(2, Ordering.by(Order::cents), Json.serde(Order.class)))
        .map(top -> top.stream().map(Order::customer).collect(Collectors.joining()))
        .withSerde(Serdes.String())
        .stored("shown")
        .write(NAMES);
  }

  @SimulatedTest(faultSchedules = 20)
  void aDeletedRowNeverReturnsToTheTop(Simulation simulation) {
    topTwo();
    simulation.start(pipeline);

    for (String change : "a=30 b=20 c=25 b= a= d=10 e=5 c=".split(" ", -1)) {
      Long cents = change.length() == 2 ? null : Long.valueOf(change.substring(2));
      sendAlone(simulation, TOTALS, change.substring(0, 1), cents);
    }

    assertThat(simulation.values(NAMES, "all")).containsExactly("a", "ab", "ac", "c", "cd", "de");
  }

  @SimulatedTest(faultSchedules = 3)
  void ofRowsThatTieTheLesserKeyRanksFirst(Simulation simulation) {
    topTwo();
    simulation.start(pipeline);

    sendAlone(simulation, TOTALS, "b", 16L);
    LongStream.of(19, 11, 16).forEach(cents -> sendAlone(simulation, TOTALS, "a", cents));

    assertThat(simulation.values(NAMES, "all")).containsExactly("b", "ab", "ba", "ab");
  }

  @SimulatedTest(faultSchedules = 2)
  void largeGroupsFollowTheDeletionOfTheirBestRows(Simulation simulation) {
    Serde<Order> orders = Json.serde(Order.class);
    byCustomer(
            Aggregate.min(Order::cents)
                .and(
                    Aggregate.<Order>distinctCount(order -> "" + order.cents() / 2),
                    (min, distinct) -> min + " " + distinct)
                .and(
                    Aggregate.top(60, Ordering.by(Order::cents), orders),
                    (text, top) -> text + " " + top.get(top.size() - 1).cents())
                .and(
                    Aggregate.list(Ordering.by(Order::cents), orders),
                    (text, all) -> text + " " + all.size()))
        .write(NAMES);
    simulation.start(pipeline);
    List<Integer> cents = new ArrayList<>(IntStream.range(0, 600).boxed().toList());
    Collections.shuffle(cents, new Random(1));
    cents.forEach(n -> simulation.send(ORDERS, "o" + n, new Order("g", n)));

    for (int gone = 0; gone < 260; gone += 20) {
      assertThat(rowsOf(simulation, NAMES))
          .containsEntry(
              "g", "%d %d %d %d".formatted(gone, 300 - gone, 540 - gone, 600 - 2 * gone));
      for (int n = gone; n < gone + 20; n++) {
        simulation.send(ORDERS, "o" + n, null).send(ORDERS, "o" + (599 - n), null);
      }
    }
    cents.forEach(n -> simulation.send(ORDERS, "o" + n, null));

    assertThat(rowsOf(simulation, NAMES)).isEmpty();
    assertThat(Insider.keyedEntries(simulation)).isZero();
  }

  @Test
  void aSumOfDecimalsIsExactAndHasTheScaleOfItsRows() {
    Topic<String, BigDecimal> amounts = Topic.json("amounts", BigDecimal.class);
    pipeline.onFailure(OnFailure.deadLetter());
    pipeline
        .table(amounts)
        .groupBy(
            "sum",
            Serdes.String(),
            amount -> "all",
            Aggregate.<BigDecimal>decimalSum(amount -> amount))
        .map(BigDecimal::toPlainString)
        .write(NAMES);
    Simulation simulation = Simulation.withoutFaults().start(pipeline);

    sendAlone(simulation, amounts, "a", new BigDecimal("0.10"));
    sendAlone(simulation, amounts, "b", new BigDecimal("100000000000000000000.205"));
    sendAlone(simulation, amounts, "b", new BigDecimal("1e5000"));
    sendAlone(simulation, amounts, "b", new BigDecimal("2e1"));

    assertThat(simulation.values(NAMES, "all"))
        .containsExactly("0.10", "100000000000000000000.305", "20.10");
    assertThat(simulation.deadLetters()).hasSize(1);
  }

  @SimulatedTest(faultSchedules = 5)
  void functionsThatNeverAnswerAlikeLeaveNothingBehind(Simulation simulation) {
    Random random = new Random(1);
    pipeline
        .table(ORDERS)
        .leftJoinOn(
            "name",
            pipeline.table(CUSTOMERS),
            order -> "c" + random.nextInt(3),
            (order, name) -> order)
        .groupBy(
            "groups",
            Serdes.String(),
            order -> "g" + random.nextInt(3),
            Aggregate.max(order -> random.nextInt(9)))
        .write(TOTALS);
    simulation.start(pipeline);

    IntStream.range(0, 60).forEach(n -> simulation.send(ORDERS, "o" + n % 10, new Order(null, n)));
    assertThat(rowsOf(simulation, TOTALS)).isNotEmpty();
    IntStream.range(0, 10).forEach(n -> simulation.send(ORDERS, "o" + n, null));

    assertThat(rowsOf(simulation, TOTALS)).isEmpty();
    assertThat(Insider.keyedEntries(simulation)).isZero();
  }

  @SimulatedTest(faultSchedules = 2)
  void aChangeReachesThousandsOfRowsThatReferToIt(Simulation simulation) {
    pipeline
        .table(ORDERS)
        .joinOn(
            "name",
            pipeline.table(CUSTOMERS),
            Order::customer,
            (order, name) -> name + "x".repeat(2_000))
        .write(NAMES);
    simulation.start(pipeline).send(CUSTOMERS, "c", "Ada");
    IntStream.range(0, 3_000).forEach(n -> simulation.send(ORDERS, "o" + n, new Order("c", n)));
    assertThat(rowsOf(simulation, NAMES)).hasSize(3_000);

    simulation.send(CUSTOMERS, "c", "Bo").send(ORDERS, "o7", null).send(CUSTOMERS, "c", "Cy");

    assertThat(rowsOf(simulation, NAMES).values())
        .hasSize(2_999)
        .allMatch(name -> name.startsWith("Cy"));
  }

  @SimulatedTest
  void rowsNeedNotFitInOneRecordTogether(Simulation simulation) {
    Random random = new Random(1);
    Supplier<String> noise = () -> new BigInteger(3_500_000, random).toString(16);
    var customers = pipeline.table(CUSTOMERS);
    customers
        .join(
            "both",
            pipeline.table(NAMES),
            (one, other) -> (long) (one.length() + other.length()) / 100_000)
        .write(TOTALS);
    simulation.start(pipeline).send(CUSTOMERS, "c", noise.get());
    sendAlone(simulation, NAMES, "c", noise.get());
    sendAlone(simulation, NAMES, "c", "short");
    simulation.send(NAMES, "c", null).send(CUSTOMERS, "c", null);

    assertThat(simulation.values(TOTALS, "c")).containsExactly(17L, 8L, null);
    assertThat(Insider.keyedEntries(simulation)).isZero();
  }

  @SimulatedTest(faultSchedules = 2)
  void aFunctionMayChangeTheRowsThatItIsGiven(Simulation simulation) {
    Topic<String, List<Long>> lists = Topic.json("lists", new TypeReference<List<Long>>() {});
    pipeline
        .table(ORDERS)
        .joinOn(
            "list",
            pipeline.table(lists),
            Order::customer,
            (order, list) -> {
              list.add(order.cents());
              return (long) list.size();
            })
        .write(TOTALS);
    simulation.start(pipeline).send(lists, "c", List.of(1L));

    IntStream.range(0, 9).forEach(n -> simulation.send(ORDERS, "o" + n, new Order("c", n)));

    assertThat(rowsOf(simulation, TOTALS).values()).hasSize(9).containsOnly(2L);
  }

  @Test
  void anAggregateThatCannotTakeARowOutIsRefused() {
    var orders = pipeline.table(ORDERS);

    assertThatThrownBy(
            () ->
                orders.groupBy(
                    "own",
                    Serdes.String(),
                    Order::customer,
                    Aggregate.of(Serdes.Long(), 0L, (sum, order) -> sum)))
        .hasMessageContainingAll("'own'", "Aggregate.reversible");
    assertThatThrownBy(
            () ->
                orders.groupBy(
                    "top",
                    Serdes.String(),
                    Order::customer,
                    Aggregate.top(1, Comparator.comparing(Order::cents), Json.serde(Order.class))))
        .hasMessageContainingAll("'top'", "Ordering");
  }

  @Test
  void aTableIsReadFromItsStartAndNeedsExactlyOnce() {
    byCustomer(Aggregate.count()).write(TOTALS);

    assertThatThrownBy(
            () ->
                Simulation.withoutFaults()
                    .set("processing.guarantee", "at_least_once")
                    .start(pipeline))
        .hasMessageContaining("exactly_once");
    Simulation simulation =
        Simulation.withoutFaults().set("auto.offset.reset", "latest").start(pipeline);
    assertThat(simulation.send(ORDERS, "o", new Order("g", 1)).values(TOTALS, "g"))
        .containsExactly(1L);
  }
}
