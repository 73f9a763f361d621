package dev.semel.testing;

import static dev.semel.testing.KeyFixtures.COUNTS;
import static dev.semel.testing.KeyFixtures.LONGS;
import static dev.semel.testing.KeyFixtures.assertStops;
import static dev.semel.testing.KeyFixtures.counting;
import static dev.semel.testing.KeyFixtures.counts;
import static dev.semel.testing.KeyFixtures.keyed;
import static dev.semel.testing.KeyFixtures.spelled;
import static dev.semel.testing.KeyFixtures.textSerde;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.sim.Simulator;
import dev.semel.internal.sim.kafka.ModelLog;
import dev.semel.state.State;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import java.time.Duration;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.Serde;
import org.junit.jupiter.api.Test;

/** A deployment that changes how keys are encoded keeps its state, or is refused. */
class KeyUpgradeTest {
  record Key(long shop, long item) {}

  record Swapped(long item, long shop) {}

  record Renamed(long shop, long item) {}

  record Wider(long shop, long item, String region) {}

  private static final Topic<String, Long> A = spelled("a");
  private static final Key KEY = new Key(1, 7);
  private static final Swapped SWAPPED = new Swapped(7, 1);

  private static <K> Pipeline shuffling(Serde<K> serde, K key) {
    return counting(job -> job.read(A).keyBy(n -> key).shuffle(Topic.of("by", serde, LONGS)));
  }

  private static <K extends Record> Pipeline shuffling(K key) {
    return shuffling(serdeOf(key), key);
  }

  private static <K extends Record> Pipeline mapping(K key) {
    Pipeline job = Pipeline.named("job");
    job.read(A)
        .mapWithState(
            State.map("count", serdeOf(key), LONGS),
            (n, seen) -> {
              seen.put(key, seen.containsKey(key) ? seen.get(key) + 1 : 1);
              return seen.get(key);
            })
        .write(COUNTS);
    return job;
  }

  private static <K extends Record> Pipeline joining(K key) {
    Pipeline job = Pipeline.named("job");
    var left = job.read(A, EventTime.ofTimestamps()).keyBy(n -> key);
    var right = job.read(spelled("b"), EventTime.ofTimestamps()).keyBy(n -> key);
    left.shuffle(Topic.of("left", serdeOf(key), LONGS))
        .join(
            right.shuffle(Topic.of("right", serdeOf(key), LONGS)),
            Join.within("count", Duration.ofHours(1), Duration.ofHours(1)),
            Long::sum)
        .keyBy(sum -> "all")
        .write(COUNTS);
    return job;
  }

  private static Pipeline reading(Class<?> type) {
    return counting(job -> job.read(keyed("a", type)));
  }

  @SuppressWarnings("unchecked")
  private static <K> Serde<K> serdeOf(K key) {
    return Json.serde((Class<K>) key.getClass());
  }

  private static Simulation afterTwo(Pipeline pipeline, String key) {
    Simulation simulation =
        Simulation.withoutFaults().start(pipeline).send(A, key, 1L).send(A, key, 1L);
    counts(simulation);
    return simulation;
  }

  /**
   * Leaves the control topic as the first release wrote it, with nothing on how keys were written.
   */
  private static Simulation withoutSightings(Simulation simulation) {
    ModelLog control = Insider.simulator(simulation).kafka().logs("job-control").get(0);
    InputBatch records = Simulator.committed(control);
    int deleted = 0;
    for (int i = 0; i < records.size(); i++) {
      if (new String(records.key(i), UTF_8).startsWith("keys/")) {
        control.append(records.timestamp(i), records.key(i), null, new Header[0]);
        deleted++;
      }
    }
    assertThat(deleted).isPositive();
    return simulation;
  }

  private static void assertRefused(Simulation simulation, Pipeline version) {
    assertThatThrownBy(() -> simulation.deploy(version))
        .isInstanceOf(SemelException.class)
        .hasMessageContainingAll("state 'count'", "new name");
  }

  @SimulatedTest(faultSchedules = 5)
  void swappedFieldsAreRefusedAndTheEarlierVersionGoesOn(Simulation simulation) {
    simulation.start(shuffling(KEY)).send(A, "k", 1L).send(A, "k", 1L);

    assertRefused(simulation, shuffling(SWAPPED));

    assertThat(counts(simulation.deploy(shuffling(KEY)).send(A, "k", 1L)))
        .containsExactly(1L, 2L, 3L);
  }

  @Test
  void soTheyAreWhenOnlyTheStateShowsHowKeysWereWritten() {
    assertRefused(withoutSightings(afterTwo(shuffling(KEY), "k")), shuffling(SWAPPED));
    assertRefused(withoutSightings(afterTwo(joining(KEY), "k")), joining(SWAPPED));
  }

  @Test
  void aRenamedKeyClassKeepsItsState() {
    Simulation shuffled = afterTwo(shuffling(KEY), "k").deploy(shuffling(new Renamed(1, 7)));
    Simulation mapped = afterTwo(mapping(KEY), "k").deploy(mapping(new Renamed(1, 7)));

    assertThat(counts(shuffled.send(A, "k", 1L))).containsExactly(1L, 2L, 3L);
    assertThat(counts(mapped.send(A, "k", 1L))).containsExactly(1L, 2L, 3L);
  }

  @Test
  void theEntryKeysOfAMapCanNeitherSwapNorGainFields() {
    assertRefused(afterTwo(mapping(KEY), "k"), mapping(SWAPPED));
    assertRefused(afterTwo(mapping(KEY), "k"), mapping(new Wider(1, 7, null)));
  }

  private static <K extends Record> Pipeline mappingRarely(K key) {
    Pipeline job = Pipeline.named("job");
    var numbers = job.read(A);
    numbers.aggregate("busy", Aggregate.count());
    numbers
        .filter(n -> n < 0)
        .mapWithState(
            State.map("count", serdeOf(key), LONGS),
            (n, seen) -> {
              seen.put(key, n);
              return n;
            })
        .write(COUNTS);
    return job;
  }

  @Test
  void norCanThoseOfAMapWhoseOnlyEntryIsDeepInTheChangelog() {
    Simulation simulation = Simulation.withoutFaults().partitions(1).start(mappingRarely(KEY));
    for (int n = 0; n < 2_000; n++) {
      simulation.send(A, "k" + n, n == 1_000 ? -1L : 1L);
      if (n % 100 == 0) {
        counts(simulation);
      }
    }

    assertRefused(simulation.restart(), mappingRarely(SWAPPED));
  }

  @Test
  void aChangeInsideASerdeIsRefused() {
    Pipeline first =
        shuffling(
            textSerde(key -> key.shop() + "/" + key.item(), text -> parse(text, "/", 0)), KEY);

    assertRefused(
        afterTwo(first, "k"),
        shuffling(
            textSerde(key -> key.shop() + ":" + key.item(), text -> parse(text, ":", 0)), KEY));
    assertRefused(
        afterTwo(first, "k"),
        shuffling(
            textSerde(key -> key.item() + "/" + key.shop(), text -> parse(text, "/", 1)), KEY));
    assertRefused(
        withoutSightings(afterTwo(first, "k")),
        shuffling(
            textSerde(key -> key.shop() + ":" + key.item(), text -> parse(text, ":", 0)), KEY));
  }

  private static Key parse(String text, String separator, int shopAt) {
    String[] parts = text.split(separator, -1);
    return new Key(Long.parseLong(parts[shopAt]), Long.parseLong(parts[1 - shopAt]));
  }

  @Test
  void swappedFieldsAreRefusedWhereTheProducerWroteKeysAsTheSerdeDid() {
    assertRefused(afterTwo(reading(Key.class), "{\"shop\":1,\"item\":7}"), reading(Swapped.class));
  }

  @Test
  void stateUnderAProducersOwnSpellingIsKeptAndHoldsTheProducerToIt() {
    String spelling = "{\"item\": 7, \"shop\": 1}";
    Simulation simulation = withoutSightings(afterTwo(reading(Key.class), spelling));

    simulation.deploy(reading(Key.class)).send(A, spelling, 1L).deploy(reading(Swapped.class));

    assertThat(counts(simulation.send(A, spelling, 1L))).containsExactly(1L, 2L, 3L, 4L);
    assertStops(
        withoutSightings(simulation).restart().send(A, "{\"item\":7,\"shop\":1}", 1L),
        "the topic a has the key '{\"item\":7",
        "the stored state");
  }

  @Test
  void aShuffleThatWouldRespellStoredKeysIsRefused() {
    Simulation simulation = Simulation.withoutFaults().partitions(1).start(reading(Key.class));
    simulation.send(A, "{\"shop\": 1, \"item\": 7}", 1L);

    assertRefused(
        simulation,
        counting(
            job -> job.read(keyed("a", Key.class)).shuffle(keyed("by", Key.class)).inStage("a")));
  }
}
