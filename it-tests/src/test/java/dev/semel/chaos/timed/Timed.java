package dev.semel.chaos.timed;

import static dev.semel.chaos.timed.TimedPipeline.DELAY;
import static dev.semel.chaos.timed.TimedPipeline.DISORDER;
import static dev.semel.chaos.timed.TimedPipeline.KEYS;
import static dev.semel.chaos.timed.TimedPipeline.SIZE;
import static dev.semel.chaos.timed.TimedPipeline.STEP;
import static dev.semel.chaos.timed.TimedPipeline.WITHIN;
import static dev.semel.chaos.timed.TimedPipeline.timeOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.chaos.cluster.Cluster;
import dev.semel.chaos.workload.Numbered;
import dev.semel.chaos.workload.Report;
import dev.semel.chaos.workload.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Checks every result of {@link TimedPipeline} that the watermark has made due and every late
 * record, and that there is no other.
 */
public final class Timed extends Numbered {
  public Timed(Cluster cluster, String name) {
    super(cluster, name);
  }

  @Override
  protected String keyOf(int number) {
    return "any";
  }

  @Override
  public List<String> inputs() {
    return List.of(name() + "-in", name() + "--combined-shuffle", name() + "--plain-shuffle");
  }

  @Override
  public List<Class<?>> topology() {
    return List.of(TimedPipeline.class);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of("timed.name", name());
  }

  @Override
  public Report check() {
    long[] greatest = new long[PARTITIONS];
    Arrays.fill(greatest, Integer.MIN_VALUE);
    Map<Long, Long> behind = new TreeMap<>(); // The watermark that each was behind.
    for (long n = 0; n < sent(); n++) {
      int partition = (int) (n % PARTITIONS);
      if (timeOf(n) < greatest[partition] - DISORDER) {
        behind.put(n, greatest[partition] - DISORDER);
      }
      greatest[partition] = Math.max(greatest[partition], timeOf(n));
    }
    long watermark = LongStream.of(greatest).min().orElseThrow() - DISORDER;

    Set<String> expected = new LinkedHashSet<>();
    LongStream.range(0, sent())
        .boxed()
        .collect(Collectors.groupingBy(n -> "k" + n % KEYS))
        .forEach(
            (key, numbers) -> {
              addWindows(key, numbers, behind, watermark, expected);
              addPairs(
                  numbers.stream().filter(n -> !behind.containsKey(n)).toList(),
                  watermark,
                  expected);
              numbers.stream()
                  .filter(n -> n % 2 == 1 && timeOf(n) + DELAY < watermark)
                  .forEach(n -> expected.add("timer " + key + " " + (timeOf(n) + DELAY)));
            });
    behind.forEach(
        (n, passed) -> {
          expected.add("late " + n + " for join pairs");
          if (firstEndOf(n) <= passed) {
            expected.add("late " + n + " for window sums");
          }
        });
    return new Report(sent(), 0, Rows.await(expected, this::committed));
  }

  private List<String> committed() {
    List<String> rows = new ArrayList<>(Rows.read(cluster, name() + "-out"));
    cluster.readCommitted(
        cluster.topics().partitions(name() + "-late"),
        record ->
            rows.add(
                "late %s for %s"
                    .formatted(
                        new String(record.value(), UTF_8),
                        new String(record.headers().lastHeader("semel.step").value(), UTF_8))));
    return rows;
  }

  private static long firstEndOf(long n) {
    return Math.floorDiv(timeOf(n), STEP) * STEP + STEP;
  }

  private static void addWindows(
      String key, List<Long> numbers, Map<Long, Long> behind, long watermark, Set<String> rows) {
    Map<Long, Long> sums = new TreeMap<>();
    for (long n : numbers) {
      for (long end = firstEndOf(n); end - SIZE <= timeOf(n) && end <= watermark; end += STEP) {
        if (end > behind.getOrDefault(n, Long.MIN_VALUE)) {
          sums.merge(end, n, Long::sum);
        }
      }
    }
    sums.forEach((end, sum) -> rows.add("window " + key + " " + end + " " + sum));
  }

  private static void addPairs(List<Long> numbers, long watermark, Set<String> rows) {
    for (int i = 0; i < numbers.size(); i++) {
      long even = numbers.get(i);
      if (even % 2 == 0) {
        // No time is further than 200 from its number.
        List<Long> met =
            numbers.subList(Math.max(0, i - 50), Math.min(numbers.size(), i + 50)).stream()
                .filter(
                    odd ->
                        odd % 2 == 1
                            && timeOf(odd) >= timeOf(even)
                            && timeOf(odd) <= timeOf(even) + WITHIN)
                .toList();
        met.forEach(odd -> rows.add("pair " + even + " " + odd));
        if (met.isEmpty() && timeOf(even) + WITHIN < watermark) {
          rows.add("pair " + even + " null");
        }
      }
    }
  }
}
