package dev.semel.internal.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Context;
import dev.semel.Json;
import dev.semel.Message;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.state.ListState;
import dev.semel.state.MapState;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import dev.semel.testing.Insider;
import dev.semel.testing.Simulation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Serdes;

/**
 * A pipeline of three stages under one seed's faults, against plain collections. One stage keeps
 * every kind of state, one has none, and one merges two topics, whose order is free.
 */
public final class Scenario implements LongConsumer {
  static final Topic<String, Long> EVENTS = Topic.json("events", Long.class);
  static final Topic<String, String> SUMMARIES = Topic.json("summaries", String.class);
  static final Topic<String, Long> RAW = Topic.json("raw", Long.class);
  static final Topic<String, Long> COPIES = Topic.json("copies", Long.class);
  private static final Topic<String, Long> LEFT = Topic.json("left", Long.class);
  private static final Topic<String, Long> RIGHT = Topic.json("right", Long.class);
  private static final Topic<String, Long> COUNTS = Topic.json("counts", Long.class);
  private static final Topic<String, Long> LATEST = Topic.json("latest", Long.class);

  private static final State<ValueState<Long>> SUM = State.json("sum", Long.class, 0L);
  private static final State<MapState<Long, Long>> SEEN =
      State.map("seen", Serdes.Long(), Serdes.Long());
  private static final State<ListState<Long>> RECENT = State.list("recent", Json.serde(Long.class));

  private static final State<ValueState<Long>> LAST_OFFSET =
      State.json("last-offset", Long.class, -1L);
  private static final int KEYS = 8;

  /** What one key of the first stage should hold. */
  private static final class Expected {
    long sum;
    final TreeMap<Long, Long> seen = new TreeMap<>();
    final List<Long> recent = new ArrayList<>();

    String accept(long n) {
      sum = n % 5 == 0 ? 0 : sum + n;
      if (seen.remove(n % 4) == null) {
        seen.put(n % 4, n);
      }
      recent.add(n);
      if (recent.size() > 2) {
        recent.remove(0);
      }
      return sum + " " + seen.entrySet() + " " + recent;
    }
  }

  static Pipeline pipeline() {
    return pipeline(new ArrayList<>());
  }

  /**
   * {@code seenAhead} gets the records that met state from after them. A throw could be lost with
   * its worker.
   */
  private static Pipeline pipeline(List<Object> seenAhead) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS)
        .<String>process(
            (message, context) -> summarise(message, context, seenAhead),
            SUM,
            SEEN,
            RECENT,
            LAST_OFFSET)
        .write(SUMMARIES);
    pipeline.read(RAW).mapBatch(batch -> batch.stream().map(Message::value).toList()).write(COPIES);
    var counts =
        pipeline.read(LEFT).merge(pipeline.read(RIGHT)).aggregate("count", Aggregate.count());
    counts.write(COUNTS);
    counts.latestPerKey().write(LATEST);
    return pipeline;
  }

  private static void summarise(
      Message<String, Long> message, Context<String, String> context, List<Object> seenAhead) {
    // Not even a worker that can no longer commit may see state from after its record.
    var lastOffset = context.state(LAST_OFFSET);
    if (message.origin().offset() <= lastOffset.get()) {
      seenAhead.add(message.origin());
    }
    lastOffset.set(message.origin().offset());

    long n = message.value();
    var sum = context.state(SUM);
    if (n % 5 == 0) {
      sum.clear();
    } else {
      sum.set(sum.get() + n);
    }
    var seen = context.state(SEEN);
    if (seen.containsKey(n % 4)) {
      seen.remove(n % 4);
    } else {
      seen.put(n % 4, n);
    }
    var recent = context.state(RECENT);
    recent.add(n);
    if (recent.size() > 2) {
      recent.removeFirst();
    }
    context.emit(sum.get() + " " + listOf(seen) + " " + listOf(recent));
  }

  private static <T> List<T> listOf(Iterable<T> elements) {
    List<T> list = new ArrayList<>();
    elements.forEach(list::add);
    return list;
  }

  /** Throws, with the seed and a trace, unless the seed's run is as one without faults. */
  @Override
  public void accept(long seed) {
    Simulation simulation = Simulation.withFaults(seed);
    try {
      run(simulation, new Random(seed));
      Insider.simulator(simulation).audit();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(e + "\n" + simulation, e);
    }
  }

  static void run(Simulation simulation, Random random) {
    List<Object> seenAhead = new ArrayList<>();
    simulation.partitions(1 + random.nextInt(4)).start(pipeline(seenAhead));
    Map<String, Expected> state = new HashMap<>();
    Map<String, List<String>> summaries = new HashMap<>();
    Map<String, List<Long>> copies = new HashMap<>();
    Map<String, Long> counts = new HashMap<>();
    for (int storm = 0; storm < 3; storm++) {
      for (int i = 0; i < 60; i++) {
        String key = "k" + random.nextInt(KEYS);
        long n = random.nextInt(1_000);
        switch (random.nextInt(4)) {
          case 0 -> {
            simulation.send(RAW, key, n);
            copies.computeIfAbsent(key, unused -> new ArrayList<>()).add(n);
          }
          case 1 -> {
            simulation.send(random.nextBoolean() ? LEFT : RIGHT, key, n);
            counts.merge(key, 1L, Long::sum);
          }
          default -> {
            simulation.send(EVENTS, key, n);
            String summary = state.computeIfAbsent(key, unused -> new Expected()).accept(n);
            summaries.computeIfAbsent(key, unused -> new ArrayList<>()).add(summary);
          }
        }
      }
      assertThat(byKey(simulation, SUMMARIES)).isEqualTo(summaries);
      assertThat(byKey(simulation, COPIES)).isEqualTo(copies);
      checkCounts(simulation, counts);
      assertThat(seenAhead).isEmpty();
    }
    state.forEach(
        (key, expected) -> {
          long sum = simulation.state(SUM, EVENTS, key, ValueState::get);
          List<Long> recent = simulation.state(RECENT, EVENTS, key, Scenario::listOf);
          List<Map.Entry<Long, Long>> seen = simulation.state(SEEN, EVENTS, key, Scenario::listOf);
          assertThat(sum).isEqualTo(expected.sum);
          assertThat(recent).isEqualTo(expected.recent);
          assertThat(seen).isEqualTo(List.copyOf(expected.seen.entrySet()));
        });
  }

  private static void checkCounts(Simulation simulation, Map<String, Long> counts) {
    var all = byKey(simulation, COUNTS);
    var latest = byKey(simulation, LATEST);
    assertThat(all.keySet()).isEqualTo(counts.keySet()).isEqualTo(latest.keySet());
    counts.forEach(
        (key, count) -> {
          assertThat(all.get(key)).isEqualTo(LongStream.rangeClosed(1, count).boxed().toList());
          assertThat(latest.get(key)).isSorted().doesNotHaveDuplicates().endsWith(count);
        });
  }

  private static <V> Map<String, List<V>> byKey(Simulation simulation, Topic<String, V> topic) {
    return simulation.records(topic).stream()
        .collect(
            Collectors.groupingBy(
                ConsumerRecord::key,
                Collectors.mapping(ConsumerRecord::value, Collectors.toList())));
  }
}
