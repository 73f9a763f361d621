package dev.semel.internal.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.DatabaseSink;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.internal.sink.RowChange;
import dev.semel.internal.sink.RowFormat;
import dev.semel.internal.sink.RowLayout;
import dev.semel.internal.sink.SinkSpec;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.testing.Insider;
import dev.semel.testing.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An append and an upsert behind state, under one seed's faults, those of the database included.
 * Each row must stand once and in its key's order, or be set aside once.
 */
public final class SinkScenario implements LongConsumer {
  private static final Topic<String, Long> IN = Topic.json("in", Long.class);
  private static final int KEYS = 5;

  /** Lays out a key and a value, each behind its length. */
  private static final class Texts implements RowFormat {
    @Override
    public void writeKey(Object key, ByteWriter out) {
      out.putBytes(key.toString().getBytes(UTF_8));
    }

    @Override
    public void writeRest(Object key, Object value, ByteWriter out) {
      if (value != null) {
        writeKey(value, out);
      }
    }

    @Override
    public List<String> read(RowChange row) {
      List<String> fields = new ArrayList<>();
      for (var in = new ByteReader(row.bytes(), row.from(), row.toExclusive()); in.hasMore(); ) {
        fields.add(new String(in.requireBytes(), UTF_8));
      }
      return fields;
    }
  }

  private static DatabaseSink<Object, Object> sink(String name, boolean upserts, int partitions) {
    var columns =
        List.of(new RowLayout.Column("key", "text"), new RowLayout.Column("value", "text"));
    return () ->
        new SinkSpec(
            name,
            new RowLayout(columns, 1, upserts),
            new Texts(),
            partitions,
            Duration.ofDays(1),
            () -> null);
  }

  @Override
  public void accept(long seed) {
    Simulation simulation = Simulation.withFaults(seed);
    try {
      Random random = new Random(new SplittableRandom(seed).nextLong());
      boolean toEnd = random.nextBoolean();
      run(simulation, random, toEnd);
      if (!toEnd) {
        Insider.simulator(simulation).audit();
      }
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(e + "\n" + simulation, e);
    }
  }

  private static void run(Simulation simulation, Random random, boolean toEnd) {
    Pipeline pipeline = Pipeline.named("job").onFailure(OnFailure.deadLetter());
    var sums = pipeline.read(IN).aggregate("sum", Aggregate.<Long>sum(n -> n));
    sums.write(sink("sums", false, 0));
    sums.map(sum -> sum % 3 == 0 ? null : sum).write(sink("latest", true, 1 + random.nextInt(3)));
    simulation.partitions(1 + random.nextInt(3)).start(pipeline);
    simulation.refuseRows("sums", row -> row.get("value").endsWith("7"));

    Map<String, List<Long>> expected = new TreeMap<>();
    for (int round = 0; round < 2; round++) {
      for (int left = random.nextInt(80); left > 0; left--) {
        String key = "k" + random.nextInt(KEYS);
        long number = 1L + random.nextInt(9);
        List<Long> own = expected.computeIfAbsent(key, unused -> new ArrayList<>());
        own.add(number + (own.isEmpty() ? 0 : own.get(own.size() - 1)));
        simulation.send(IN, key, number);
      }
      if (round == 1 && toEnd) {
        simulation.endInput();
      }
      assertThat(byKey(simulation.rows("sums")))
          .isEqualTo(only(expected, all -> all.stream().filter(sum -> sum % 10 != 7)));
      assertThat(byKey(simulation.rejects("sums")))
          .isEqualTo(only(expected, all -> all.stream().filter(sum -> sum % 10 == 7)));
      assertThat(byKey(simulation.rows("latest")))
          .isEqualTo(
              only(expected, all -> all.stream().skip(all.size() - 1).filter(sum -> sum % 3 != 0)));
    }
  }

  private static Map<String, List<Long>> byKey(List<Map<String, String>> rows) {
    return rows.stream()
        .collect(
            Collectors.groupingBy(
                row -> row.get("key"),
                Collectors.mapping(row -> Long.valueOf(row.get("value")), Collectors.toList())));
  }

  private static Map<String, List<Long>> only(
      Map<String, List<Long>> sums, Function<List<Long>, Stream<Long>> choice) {
    Map<String, List<Long>> chosen = new TreeMap<>(sums);
    chosen.replaceAll((key, all) -> choice.apply(all).toList());
    chosen.values().removeIf(List::isEmpty);
    return chosen;
  }
}
