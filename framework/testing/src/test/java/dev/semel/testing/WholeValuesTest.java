package dev.semel.testing;

import static dev.semel.testing.Timed.EVENTS;
import static dev.semel.testing.Timed.ROWS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Pipeline;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.sim.Simulator;
import dev.semel.internal.sim.kafka.ModelLog;
import dev.semel.testing.Timed.Event;
import dev.semel.window.Windows;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/**
 * Format 1 kept all of a key's sessions, ids or values in one record. Each test writes a large one
 * by hand, and the pipeline goes on from it.
 */
class WholeValuesTest {
  private static final long START = Timed.at("01:00:00");
  private static final int ENTRIES = 5_000;
  private static final int LARGE_BYTES = 33 << 10;

  private static Simulation start(Function<Flow<String, Event>, Flow<String, ?>> steps) {
    Pipeline pipeline = Pipeline.named("job");
    steps
        .apply(pipeline.read(EVENTS, Timed.TIME.disorder(Duration.ofHours(20))))
        .map(String::valueOf)
        .write(ROWS);
    Simulation simulation = Simulation.withoutFaults().partitions(1).start(pipeline);
    simulation.send(EVENTS, "k", new Event(START, "id 0")).records(ROWS);
    return simulation;
  }

  /** Replaces the value that the first record has stored under its key. */
  private static void store(Simulation simulation, ByteBuffer value) {
    ModelLog changelog = simulation.simulator().kafka().logs("job--events-changelog").get(0);
    byte[] key = keysIn(Simulator.committed(changelog)).get(0);
    changelog.append(Timed.NOW, key, PackedBytes.rest(value.flip()), new Header[0]);
    simulation.restart();
  }

  private static List<byte[]> keysIn(InputBatch batch) {
    return IntStream.range(0, batch.size())
        .mapToObj(batch::key)
        .filter(key -> key[2] == 'k')
        .toList();
  }

  private static void assertSplit(Simulation simulation) {
    simulation.records(ROWS);
    ModelLog changelog = simulation.simulator().kafka().logs("job--events-changelog").get(0);
    InputBatch batch = Simulator.committed(changelog);
    assertThat(
            IntStream.range(0, batch.size())
                .filter(i -> batch.value(i) != null && batch.value(i).length > LARGE_BYTES))
        .as("only the value that was written by hand is large")
        .hasSize(1);
  }

  private static ByteBuffer value() {
    return ByteBuffer.allocate(1 << 20).put((byte) 1);
  }

  private static ByteBuffer ids(ByteBuffer into) {
    for (int n = 0; n < ENTRIES; n++) {
      byte[] id = ("id " + n).getBytes(UTF_8);
      into.putInt(id.length).put(id);
    }
    return into;
  }

  @Test
  void sessions() {
    Simulation simulation =
        start(
            events ->
                events
                    .window("all", Windows.sessions(Duration.ofSeconds(6)), Aggregate.count())
                    .map(window -> window.value()));
    ByteBuffer sessions = value().putLong(START + 6_000);
    for (long time = START; time < START + ENTRIES * 10_000L; time += 10_000) {
      sessions.putLong(time).putLong(time).putInt(9).put((byte) 1).putLong(7);
    }
    store(simulation, sessions);
    assertSplit(simulation.send(EVENTS, "k", new Event(START + 15_000, "joins two")));

    assertThat(Timed.rows(simulation.endInput()))
        .hasSize(ENTRIES - 1)
        .startsWith("7", "15")
        .filteredOn("7"::equals)
        .hasSize(ENTRIES - 2);
  }

  @Test
  void theIdsOfAHoppingWindow() {
    Simulation simulation =
        start(
            events ->
                events
                    .window(
                        "all",
                        Windows.hopping(Duration.ofMinutes(2), Duration.ofMinutes(1)),
                        Aggregate.distinctCount(Event::text))
                    .map(window -> window.value()));
    store(simulation, ids(value()));
    simulation
        .send(EVENTS, "k", new Event(START, "new"))
        .send(EVENTS, "k", new Event(START, "id 7"));
    simulation.send(EVENTS, "k", new Event(START + 60_000, "id 8"));
    assertSplit(simulation.send(EVENTS, "k", new Event(START + 60_000, "newer")));

    assertThat(Timed.rows(simulation.endInput())).containsExactly("5001", "5002", "2");
  }

  @Test
  void theIdsAndValuesOfARunningAggregate() {
    Aggregate<String, String> both =
        Aggregate.<String>distinctCount(id -> id)
            .and(
                Aggregate.allGreatest(id -> 0, Serdes.String()),
                (ids, all) ->
                    ids
                        + " "
                        + all.size()
                        + " "
                        + all.stream().max(Comparator.naturalOrder()).get());
    Simulation simulation = start(events -> events.map(Event::text).aggregate("all", both));
    int listBytes = ids(ByteBuffer.allocate(1 << 20)).position();
    store(simulation, ids(ids(value().putInt(listBytes)).putInt(listBytes)));
    assertSplit(simulation.send(EVENTS, "k", new Event(START, "new")));
    simulation.restart().send(EVENTS, "k", new Event(START, "id 7"));

    assertThat(Timed.rows(simulation)).endsWith("5001 5001 new", "5001 5002 new");
  }
}
