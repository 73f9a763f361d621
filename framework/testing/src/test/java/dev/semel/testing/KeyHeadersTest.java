package dev.semel.testing;

import static dev.semel.testing.KeyFixtures.COUNTS;
import static dev.semel.testing.KeyFixtures.LONGS;
import static dev.semel.testing.KeyFixtures.assertStops;
import static dev.semel.testing.KeyFixtures.counting;
import static dev.semel.testing.KeyFixtures.spelled;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.Context;
import dev.semel.Flow;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.junit.jupiter.api.Test;

/** A key serde that needs the record's headers works with every step. */
class KeyHeadersTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  /** Keeps a key's schema, which is its first letter, in a header, as a registry's serdes may. */
  private static final Serde<String> SCHEMAS =
      headerSerde(
          key -> key,
          (schema, text) -> {
            if (!text.startsWith(schema)) {
              throw new IllegalArgumentException("Not of this schema");
            }
            return text;
          });

  /** Keeps a key's first letter in a header, and nowhere else. */
  private static final Serde<String> SPLIT = headerSerde(key -> key.substring(1), String::concat);

  private static final Topic<String, Long> A = Topic.of("a", SCHEMAS, LONGS);
  private static final Topic<String, Long> B = Topic.of("b", SCHEMAS, LONGS);

  private static Serde<String> headerSerde(
      UnaryOperator<String> write, BiFunction<String, String, String> read) {
    return Serdes.serdeFrom(
        new Serializer<>() {
          @Override
          public byte[] serialize(String topic, String key) {
            throw new IllegalStateException("It needs headers");
          }

          @Override
          public byte[] serialize(String topic, Headers headers, String key) {
            headers.add("schema", key.substring(0, 1).getBytes(UTF_8));
            return write.apply(key).getBytes(UTF_8);
          }
        },
        new Deserializer<>() {
          @Override
          public String deserialize(String topic, byte[] bytes) {
            throw new IllegalStateException("It needs headers");
          }

          @Override
          public String deserialize(String topic, Headers headers, byte[] bytes) {
            Header schema = headers.lastHeader("schema");
            return read.apply(new String(schema.value(), UTF_8), new String(bytes, UTF_8));
          }
        });
  }

  private static Flow<String, Long> timed(Pipeline job, Topic<String, Long> topic) {
    return job.read(topic, EventTime.<Long>ofTimestamps().disorder(MINUTE));
  }

  private static Flow<String, Long> windowed(Flow<String, Long> flow, Windows windows) {
    return flow.window("sums", windows, Aggregate.<Long>sum(n -> n)).map(Windowed::value);
  }

  /** Each key's one record, of the value 5, must come out as {@code expected} after a restart. */
  private static void assertPasses(
      Simulation simulation, UnaryOperator<Flow<String, Long>> steps, long expected) {
    Pipeline job = Pipeline.named("job");
    steps.apply(timed(job, A)).write(COUNTS);
    simulation.start(job);
    for (String key : List.of("x1", "y1", "x2")) {
      ProducerRecord<String, Long> record = new ProducerRecord<>("a", key, 5L);
      record.headers().add("trace", key.getBytes(UTF_8));
      simulation.send(A, record);
    }

    simulation.restart().advance(MINUTE.multipliedBy(2)).endInput();

    for (String key : List.of("x1", "y1", "x2")) {
      assertThat(simulation.values(COUNTS, key)).containsExactly(expected);
    }
  }

  @Test
  void aWindowCloses() {
    Pipeline job = Pipeline.named("job");
    windowed(timed(job, A), Windows.tumbling(MINUTE)).write(COUNTS);

    Simulation simulation = Simulation.withoutFaults().start(job).send(A, "x1", 5L);

    assertThatNoException().isThrownBy(() -> simulation.endInput().records(COUNTS));
    assertThat(simulation.values(COUNTS, "x1")).containsExactly(5L);
  }

  @SimulatedTest(faultSchedules = 10)
  void sessionsClose(Simulation simulation) {
    assertPasses(simulation, flow -> windowed(flow, Windows.sessions(MINUTE)), 5);
  }

  @SimulatedTest(faultSchedules = 10)
  void windowsThatAreFoldedBeforeAShuffleClose(Simulation simulation) {
    assertPasses(
        simulation,
        flow -> windowed(flow.shuffle(Topic.of("by", SCHEMAS, LONGS)), Windows.tumbling(MINUTE)),
        5);
  }

  @SimulatedTest(faultSchedules = 5)
  void aSortPassesItsRecordsOn(Simulation simulation) {
    assertPasses(simulation, flow -> flow.sortByTime("sorted"), 5);
  }

  @SimulatedTest(faultSchedules = 5)
  void aWindowsResultCanWaitForACall(Simulation simulation) {
    assertPasses(
        simulation,
        flow ->
            windowed(flow, Windows.tumbling(MINUTE))
                .withSerde(LONGS)
                .mapAsync(Async.named("call"), call -> CompletableFuture.completedFuture(6L)),
        6);
  }

  @SimulatedTest(faultSchedules = 5)
  void timersFire(Simulation simulation) {
    assertPasses(
        simulation,
        flow ->
            flow.processWithTimers(
                "timers",
                (message, context) -> context.setClockTimer(context.nowMillis() + 1_000),
                (timer, context) -> emitLength(timer.key(), context)),
        2);
  }

  private static void emitLength(String key, Context<String, Long> context) {
    context.emit((long) key.length());
  }

  @Test
  void everyJoinMatches() {
    for (Join join : List.of(Join.ever("j"), Join.asOf("j"), Join.within("j", MINUTE, MINUTE))) {
      Pipeline job = Pipeline.named("job");
      timed(job, A).join(timed(job, B), join, Long::sum).write(COUNTS);

      Simulation simulation =
          Simulation.withoutFaults().start(job).send(B, "x1", 10L).send(A, "x1", 5L);

      assertThat(simulation.endInput().values(COUNTS, "x1")).containsExactly(15L);
    }
  }

  @SimulatedTest(faultSchedules = 5)
  void aMapStateKeepsEachEntrysHeaders(Simulation simulation) {
    Topic<String, String> lists = Topic.json("lists", String.class);
    Pipeline job = Pipeline.named("job");
    job.read(Topic.json("a", String.class))
        .mapWithState(
            State.map("seen", SPLIT, LONGS),
            (name, seen) -> {
              seen.put(name, seen.containsKey(name) ? seen.get(name) + 1 : 1);
              StringBuilder all = new StringBuilder();
              seen.forEach(entry -> all.append(entry).append(' '));
              return all.toString().strip();
            })
        .write(lists);
    simulation.start(job);

    for (String name : List.of("x2", "y1", "x1", "y1")) {
      simulation.send(Topic.json("a", String.class), "k", name);
    }

    assertThat(simulation.values(lists, "k")).last().isEqualTo("x1=1 y1=2 x2=1");
  }

  @SimulatedTest(faultSchedules = 3)
  void aRowLeavesItsGroupAndItsForeignKey(Simulation simulation) {
    Topic<String, String> rows = Topic.json("rows", String.class);
    Pipeline job = Pipeline.named("job");
    job.table(rows)
        .joinOn("known", job.table(B), row -> row, (row, number) -> row)
        .groupBy("counts", SCHEMAS, row -> row, Aggregate.count())
        .toFlow()
        .rekey((key, count) -> key)
        .write(COUNTS);
    simulation.start(job).send(B, "x1", 1L).send(B, "y1", 1L);
    assertThat(simulation.send(rows, "r", "x1").values(COUNTS, "x1")).containsExactly(1L);
    assertThat(simulation.send(rows, "r", "y1").values(COUNTS, "y1")).containsExactly(1L);

    simulation.restart().send(rows, "r", null);

    assertThat(simulation.values(COUNTS, "y1")).containsExactly(1L, null);
  }

  @Test
  void keysThatDifferOnlyInTheirHeadersStop() {
    Topic<String, Long> split = Topic.of("a", SPLIT, LONGS);
    Simulation simulation = Simulation.withoutFaults().start(counting(job -> job.read(split)));

    assertStops(
        simulation.send(split, "x1", 1L).send(split, "y1", 1L),
        "the topic a has the key '1'",
        "the same bytes for a different key");
  }

  @Test
  void aLookupFindsItsRow() {
    Pipeline job = Pipeline.named("job");
    job.read(spelled("a")).lookup(Topic.of("b", SPLIT, LONGS), n -> "x1", Long::sum).write(COUNTS);
    Simulation simulation = Simulation.withoutFaults().start(job);

    simulation
        .send(Topic.of("b", SPLIT, LONGS), "x1", 10L)
        .send(Topic.of("b", SPLIT, LONGS), "y1", 20L);

    assertThat(simulation.send(spelled("a"), "k", 5L).values(COUNTS, "k")).containsExactly(15L);
  }

  @SimulatedTest
  void eachPartOfAnAccumulatorKeepsItsOwnHeaders(Simulation simulation) {
    var words = Topic.json("words", String.class);
    var rows = Topic.json("rows", String.class);
    Pipeline job = Pipeline.named("job");
    job.read(words)
        .aggregate(
            "both",
            Aggregate.top(3, Comparator.<String>naturalOrder(), SPLIT)
                .and(
                    Aggregate.<String, String>of(SPLIT, "-", String::concat),
                    (top, all) -> top + all))
        .write(rows);
    simulation.start(job).send(words, "k", "x1").send(words, "k", "y2");

    simulation.restart().send(words, "k", "z3");

    assertThat(simulation.values(rows, "k")).endsWith("[z3, y2, x1]-x1y2z3");
  }
}
