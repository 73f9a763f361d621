package dev.semel.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Flow;
import dev.semel.Pipeline;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.zip.CRC32;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** What the seeds do not cover of joins: placement, lookups, and a key with very many records. */
class JoinTest {
  private static final Topic<String, Long> CUSTOMERS = Topic.json("customers", Long.class);
  private static final Topic<String, Long> ORDERS = Topic.json("orders", Long.class);
  private static final Topic<String, Long> JOINED = Topic.json("joined", Long.class);

  private static Pipeline joining(UnaryOperator<Flow<String, Long>> prepare, Join how) {
    Pipeline pipeline = Pipeline.named("job");
    var customers = pipeline.read(CUSTOMERS, EventTime.ofTimestamps());
    prepare
        .apply(pipeline.read(ORDERS, EventTime.ofTimestamps()))
        .join(customers, how, (order, customer) -> 1_000 * order + customer)
        .write(JOINED);
    return pipeline;
  }

  private static void sendWithTwoPartitioners(Simulation simulation) {
    for (long n = 1; n <= 20; n++) {
      CRC32 crc = new CRC32();
      crc.update(("c" + n).getBytes(UTF_8));
      simulation
          .send(CUSTOMERS, "c" + n, n)
          .send(ORDERS, new ProducerRecord<>("orders", (int) (crc.getValue() % 6), "c" + n, n));
    }
  }

  @SimulatedTest(faultSchedules = 5)
  void aJoinWithNoBoundNeedsNoEventTimeAndTakesAnyNumberOfRecordsForAKey(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(ORDERS)
        .join(
            pipeline.read(CUSTOMERS), Join.ever("all"), (order, customer) -> 10 * order + customer)
        .write(JOINED);
    simulation.start(pipeline).send(CUSTOMERS, "c", 0L).send(CUSTOMERS, "other", 5L);
    LongStream.range(0, 600).forEach(order -> simulation.send(ORDERS, "c", order));
    simulation.advance(Duration.ofDays(400)).send(CUSTOMERS, "c", 1L);

    assertThat(simulation.values(JOINED, "c").stream().sorted())
        .isEqualTo(LongStream.range(0, 6_000).filter(n -> n % 10 < 2).boxed().toList());
    assertThat(simulation.values(JOINED, "other")).isEmpty();
  }

  @SimulatedTest(faultSchedules = 5)
  void aJoinToTheFirstKeepsRecordsOnlyUntilThatComes(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(ORDERS)
        .join(
            pipeline.read(CUSTOMERS), Join.first("one"), (order, customer) -> 10 * order + customer)
        .write(JOINED);
    simulation.start(pipeline).send(CUSTOMERS, "other", 5L).send(ORDERS, "unknown", 7L);
    LongStream.range(0, 600).forEach(order -> simulation.send(ORDERS, "c", order));
    simulation.advance(Duration.ofDays(400)).send(CUSTOMERS, "c", 1L).send(CUSTOMERS, "c", 2L);
    simulation.advance(Duration.ofSeconds(1)).restart();
    LongStream.range(600, 1_200).forEach(order -> simulation.send(ORDERS, "c", order));

    assertThat(simulation.values(JOINED, "c").stream().sorted())
        .isEqualTo(LongStream.range(0, 1_200).map(n -> 10 * n + 1).boxed().toList());
    assertThat(simulation.records(JOINED)).hasSize(1_200);
    assertThat(Stored.by(simulation).live()).isEqualTo(3);
  }

  @SimulatedTest(faultSchedules = 5)
  void aJoinWithNoBoundMayBecomeOneToTheFirstButNotTheReverse(Simulation simulation) {
    simulation.start(joining(orders -> orders, Join.ever("j"))).send(ORDERS, "waits", 7L);
    LongStream.range(1, 600).forEach(customer -> simulation.send(CUSTOMERS, "many", customer));
    simulation.send(CUSTOMERS, "two", 1L).send(CUSTOMERS, "two", 2L).advance(Duration.ofSeconds(1));

    simulation.deploy(joining(orders -> orders, Join.first("j")));
    simulation.send(ORDERS, "many", 8L).send(ORDERS, "two", 9L).send(CUSTOMERS, "waits", 3L);

    assertThat(simulation.values(JOINED, "waits")).containsExactly(7_003L);
    assertThat(simulation.values(JOINED, "many")).containsExactly(8_001L);
    assertThat(simulation.values(JOINED, "two")).containsExactly(9_001L);
    assertThatThrownBy(
            () -> simulation.deploy(joining(orders -> orders, Join.ever("j"))).records(JOINED))
        .hasMessageContaining("'j' is stored as a join to the first record");
  }

  @SimulatedTest(faultSchedules = 5)
  void aTombstoneIsNotTheFirstRecord(Simulation simulation) {
    simulation.start(joining(orders -> orders, Join.ever("j")));
    LongStream.range(0, 400).forEach(n -> simulation.send(CUSTOMERS, "stored", null));
    simulation.send(CUSTOMERS, "stored", 1L).send(CUSTOMERS, "gone", null);
    simulation.advance(Duration.ofSeconds(1)).deploy(joining(orders -> orders, Join.first("j")));

    simulation.send(CUSTOMERS, "new", null).advance(Duration.ofSeconds(1));
    List<String> keys = List.of("stored", "gone", "new");
    keys.forEach(key -> simulation.send(ORDERS, key, 7L).advance(Duration.ofSeconds(1)));
    keys.forEach(key -> simulation.send(CUSTOMERS, key, 2L).send(CUSTOMERS, key, 3L));

    assertThat(simulation.values(JOINED, "stored")).containsExactly(7_001L);
    assertThat(simulation.values(JOINED, "gone")).containsExactly(7_002L);
    assertThat(simulation.values(JOINED, "new")).containsExactly(7_002L);
  }

  @SimulatedTest(faultSchedules = 3)
  void anOuterJoinHasTheUnmatchedOfBothSides(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(ORDERS, EventTime.ofTimestamps())
        .outerJoin(
            pipeline.read(CUSTOMERS, EventTime.ofTimestamps()),
            Join.within("near", Duration.ofSeconds(5), Duration.ofSeconds(1)),
            (order, customer) ->
                10 * requireNonNullElse(order, 0L) + requireNonNullElse(customer, 0L))
        .write(JOINED);

    simulation.start(pipeline).send(CUSTOMERS, "c", 1L).advance(Duration.ofSeconds(6));
    simulation.send(CUSTOMERS, "c", 2L).advance(Duration.ofSeconds(5)).send(ORDERS, "c", 3L);
    simulation.advance(Duration.ofMillis(1)).send(ORDERS, "c", 4L);

    assertThat(simulation.endInput().values(JOINED, "c")).containsExactlyInAnyOrder(1L, 32L, 40L);
  }

  @Test
  void aLeftJoinWithNoBoundIsRefused() {
    Pipeline pipeline = Pipeline.named("job");

    assertThatThrownBy(
            () ->
                pipeline
                    .read(ORDERS)
                    .leftJoin(
                        pipeline.read(CUSTOMERS), Join.ever("all"), (order, customer) -> order))
        .hasMessageContaining("The left join 'all' has no bound in time");
  }

  @SimulatedTest
  void aTopicThatAnotherPartitionerPlacedIsReported(Simulation simulation) {
    sendWithTwoPartitioners(
        simulation.partitions(6).start(joining(orders -> orders, Join.asOf("customer"))));

    assertThatThrownBy(() -> simulation.records(JOINED))
        .isExactlyInstanceOf(SemelException.class)
        .hasMessageContainingAll("the topic orders has the key 'c", "Shuffle that flow");
  }

  @SimulatedTest(faultSchedules = 5)
  void andJoinsWholeOnceItIsShuffled(Simulation simulation) {
    simulation
        .partitions(6)
        .start(
            joining(
                orders -> orders.shuffle(Topic.json("placed", Long.class)), Join.asOf("customer")));
    sendWithTwoPartitioners(simulation);

    assertThat(simulation.endInput().records(JOINED).stream().map(ConsumerRecord::value))
        .containsExactlyInAnyOrderElementsOf(
            LongStream.rangeClosed(1, 20).map(n -> 1_001 * n).boxed().toList());
  }

  @SimulatedTest
  void aKeyWithManyRecordsInOneIntervalMeetsThemAll(Simulation simulation) {
    simulation.start(
        joining(orders -> orders, Join.within("pairs", Duration.ofHours(1), Duration.ofHours(1))));
    LongStream.range(0, 500).forEach(n -> simulation.send(CUSTOMERS, "k", n));
    simulation.records(JOINED);

    assertThat(simulation.send(ORDERS, "k", 0L).endInput().values(JOINED, "k"))
        .isEqualTo(LongStream.range(0, 500).boxed().toList());
  }

  @SimulatedTest(faultSchedules = 20)
  void aLookupSeesEveryRowThatWasWrittenBeforeItsRecord(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(ORDERS)
        .leftLookup(
            CUSTOMERS, order -> "c" + order, (order, customer) -> customer == null ? -1 : customer)
        .write(JOINED);
    simulation.start(pipeline);
    LongStream.range(0, 30)
        .forEach(n -> simulation.send(CUSTOMERS, "c" + n, n).send(ORDERS, "k", n));
    assertThat(simulation.values(JOINED, "k")).isEqualTo(LongStream.range(0, 30).boxed().toList());

    simulation
        .send(CUSTOMERS, "c1", null)
        .send(CUSTOMERS, "c2", 99L)
        .send(ORDERS, "k", 1L)
        .send(ORDERS, "k", 2L);

    assertThat(simulation.values(JOINED, "k")).hasSize(32).endsWith(-1L, 99L);
  }

  @Test
  void aFlowCannotMeetItsOwnShuffle() {
    Pipeline pipeline = Pipeline.named("job");
    var orders = pipeline.read(ORDERS, EventTime.ofTimestamps());
    orders.join(orders.shuffle(Topic.json("again", Long.class)), Join.asOf("self"), Long::sum);

    assertThatThrownBy(() -> Simulation.withoutFaults().start(pipeline))
        .hasMessageContaining("Shuffle both flows");
  }
}
