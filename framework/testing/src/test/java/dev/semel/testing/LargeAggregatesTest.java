package dev.semel.testing;

import static dev.semel.testing.Timed.EVENTS;
import static dev.semel.testing.Timed.ROWS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.testing.Timed.Event;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Sets, lists and sessions that outgrow a record, against plain loops. Records may have only a few
 * kilobytes here, so short inputs get there. A seed picks the input, the options and the faults,
 * and {@code -Dsemel.aggregates} sets the number of seeds.
 */
@Tag("slow")
class LargeAggregatesTest {
  private static final long START = Timed.at("01:00:00");
  private static final long SECOND = 1_000;
  private static final int TOP = 60;
  private static final Duration WAIT = Duration.ofMillis(1);

  /** The entries that a task keeps whatever its keys, such as those of its timer queues. */
  private static final int COUNTERS = 10;

  private static final Comparator<Event> ORDER =
      Comparator.comparing(Event::text).thenComparing(Event::millis);

  private static final Aggregate<Event, String> SUMMARY =
      Aggregate.<Event>count()
          .and(Aggregate.distinctCount(Event::text), (count, ids) -> count + " " + ids)
          .and(
              Aggregate.top(TOP, ORDER, Json.serde(Event.class))
                  .and(
                      Aggregate.allGreatest(LargeAggregatesTest::rank, Json.serde(Event.class)),
                      LargeAggregatesTest::lists),
              (numbers, lists) -> numbers + " " + lists)
          .and(
              Aggregate.distinctCount(Event::text).filter(event -> event.millis() % 3 == 0),
              (rest, some) -> rest + " " + some);

  private static long rank(Event event) {
    return (event.millis() - START) / (40 * SECOND) - event.millis() % 2;
  }

  private static String lists(List<Event> top, List<Event> ties) {
    return top.toString().hashCode()
        + " "
        + ties.stream().sorted(ORDER).toList().toString().hashCode();
  }

  private static String summaryOf(List<Event> events) {
    long greatest = events.stream().mapToLong(LargeAggregatesTest::rank).max().orElseThrow();
    return "%d %d %s %d"
        .formatted(
            events.size(),
            events.stream().map(Event::text).distinct().count(),
            lists(
                events.stream().sorted(ORDER.reversed()).limit(TOP).toList(),
                events.stream().filter(event -> rank(event) == greatest).toList()),
            events.stream().filter(e -> e.millis() % 3 == 0).map(Event::text).distinct().count());
  }

  /** A record that waits needs a higher limit, so these seeds have longer ids. */
  private static boolean retries(int seed) {
    return seed % 4 >= 2;
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("semel.aggregates", 4));
  }

  /** Bursts and lulls, each up to {@code behind} before the latest. No time is a whole second. */
  private static List<Event> input(int seed, Random random, int bursts, long lull, long behind) {
    List<Event> events = new ArrayList<>();
    long now = START;
    for (int burst = 0; burst < bursts; burst++) {
      now += random.nextInt(8) == 0 ? random.nextLong(lull) : random.nextInt(3_000);
      long time = random.nextInt(3) == 0 ? now - random.nextLong(behind) : now;
      for (int left = random.nextInt(8) == 0 ? random.nextInt(200) : 1; left > 0; left--) {
        long millis = time - time % SECOND + 1 + random.nextInt(999);
        events.add(
            new Event(millis, random.nextInt(900) + " is an id".repeat(retries(seed) ? 30 : 1)));
      }
    }
    return events;
  }

  /** Every few results fail once, and so wait for a retry apart from the state. */
  private static Simulation start(
      int seed, long disorder, Function<Flow<String, Event>, Flow<String, String>> steps) {
    Pipeline pipeline = Pipeline.named("job");
    var events = pipeline.read(EVENTS, Timed.TIME.disorder(Duration.ofMillis(disorder)));
    Flow<String, String> rows =
        steps.apply(seed % 2 == 0 ? events : events.shuffle(Topic.json("by-key", Event.class)));
    if (retries(seed)) {
      Map<String, Integer> tries = new HashMap<>();
      rows =
          rows.map(
                  row -> {
                    if (!row.startsWith("early")
                        && row.hashCode() % 9 == 0
                        && tries.merge(row, 1, Integer::sum) < 3) {
                      throw new IllegalStateException("Not yet");
                    }
                    return row;
                  })
              .onFailure(OnFailure.stop().afterRetries(5, WAIT, WAIT));
    }
    rows.write(ROWS);
    return (seed % 3 == 0 ? Simulation.withoutFaults() : Simulation.withFaults(seed))
        .partitions(1)
        .set("max.request.size", retries(seed) ? 150_000 : 6_000)
        .start(pipeline);
  }

  private static Simulation inWindows(int seed, long disorder, Windows windows) {
    return start(
        seed,
        disorder,
        events ->
            events
                .window("all", windows, SUMMARY)
                .map(
                    window ->
                        (window.isFinal() ? "" : "early ")
                            + window.start().toEpochMilli()
                            + " "
                            + window.value()));
  }

  private static void send(Simulation simulation, List<Event> events, Random random) {
    for (Event event : events) {
      simulation.send(EVENTS, "k", event);
      if (random.nextInt(60) == 0) {
        simulation.records(ROWS);
      }
    }
  }

  private static void assertRows(Simulation simulation, Map<Long, List<Event>> windows) {
    List<String> rows = Timed.rows(simulation.endInput());
    assertThat(rows.stream().filter(row -> !row.startsWith("early")))
        .containsExactlyInAnyOrderElementsOf(rowsOf(windows, ""));
    assertThat(Stored.by(simulation).live())
        .as("entries that are left")
        .isLessThanOrEqualTo(COUNTERS);
  }

  private static List<String> rowsOf(Map<Long, List<Event>> windows, String prefix) {
    return windows.entrySet().stream()
        .map(window -> prefix + window.getKey() + " " + summaryOf(window.getValue()))
        .toList();
  }

  /** A record counts in those of its windows that were open when it came. */
  private static Map<Long, List<Event>> hopping(List<Event> events, int frames, long disorder) {
    Map<Long, List<Event>> windows = new TreeMap<>();
    long watermark = Long.MIN_VALUE;
    for (Event event : events) {
      long frame = event.millis() - event.millis() % SECOND;
      for (long end = frame + SECOND; end <= frame + frames * SECOND; end += SECOND) {
        if (end > watermark) {
          windows.computeIfAbsent(end - frames * SECOND, start -> new ArrayList<>()).add(event);
        }
      }
      watermark = Math.max(watermark, event.millis() - disorder);
    }
    return windows;
  }

  static Stream<int[]> seedsAndFrames() {
    return seeds().boxed().flatMap(seed -> Stream.of(1, 5, 70).map(n -> new int[] {seed, n}));
  }

  @ParameterizedTest
  @MethodSource("seedsAndFrames")
  void windowsWithStragglers(int[] seedAndFrames) {
    int seed = seedAndFrames[0];
    int frames = seedAndFrames[1];
    Random random = new Random(seed);
    List<Event> events = input(seed, random, 50, 2L * frames * SECOND, (frames + 4) * SECOND);
    Simulation simulation =
        inWindows(
            seed, 3 * SECOND, Windows.hopping(Duration.ofSeconds(frames), Duration.ofSeconds(1)));
    send(simulation, events, random);

    assertRows(simulation, hopping(events, frames, 3 * SECOND));
  }

  @ParameterizedTest
  @MethodSource("seedsAndFrames")
  void earlyResultsAreThoseOfTheRecordsSoFar(int[] seedAndFrames) {
    int seed = seedAndFrames[0];
    int frames = seedAndFrames[1];
    Random random = new Random(-seed);
    List<Event> events = input(0, random, 25, frames * SECOND, (frames + 4) * SECOND);
    Simulation simulation =
        inWindows(
            seed % 2 * 9,
            3 * SECOND,
            Windows.hopping(Duration.ofSeconds(frames), Duration.ofSeconds(1)).withEarlyUpdates());
    send(simulation, events, random);

    Map<Long, List<Event>> windows = hopping(events, frames, 3 * SECOND);
    long watermark = events.stream().mapToLong(Event::millis).max().orElseThrow() - 3 * SECOND;
    Map<String, String> latest = new HashMap<>();
    Timed.rows(simulation).forEach(row -> latest.put(row.split(" ", -1)[1], row));
    assertThat(latest.values())
        .containsAll(
            rowsOf(new TreeMap<>(windows).tailMap(watermark - frames * SECOND, false), "early "));
    assertRows(simulation, windows);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void sessionsThatComeInAnyOrderAndMerge(int seed) {
    Random random = new Random(seed);
    long disorder = 600 * SECOND;
    List<Event> events = input(seed, random, 220, 30 * SECOND, disorder - 2 * SECOND);
    Windows sessions = Windows.sessions(Duration.ofMillis(1_500));
    Simulation simulation =
        inWindows(seed, disorder, seed % 5 < 2 ? sessions.withEarlyUpdates() : sessions);
    send(simulation, events, random);

    TreeMap<Long, List<Event>> windows = new TreeMap<>();
    long last = 0;
    for (Event event : events.stream().sorted(Comparator.comparing(Event::millis)).toList()) {
      if (event.millis() - last > 1_500) {
        windows.put(event.millis(), new ArrayList<>());
      }
      windows.lastEntry().getValue().add(event);
      last = event.millis();
    }
    if (seed % 5 < 2) {
      assertThat(Timed.rows(simulation))
          .containsAll(rowsOf(windows.tailMap(last - disorder), "early "));
    }
    assertRows(simulation, windows);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aRunningAggregateHasEachRecordsResult(int seed) {
    Random random = new Random(seed);
    List<Event> events = input(seed, random, 40, 30 * SECOND, SECOND);
    Simulation simulation = start(seed, 10 * SECOND, flow -> flow.aggregate("all", SUMMARY));
    send(simulation, events, random);

    assertThat(Timed.rows(simulation.endInput()))
        .isEqualTo(
            IntStream.rangeClosed(1, events.size())
                .mapToObj(count -> summaryOf(events.subList(0, count)))
                .toList());
  }

  @Test
  void partialAggregatesOfLargeValuesStayWithinARecord() {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS, Timed.TIME)
        .shuffle(Topic.json("by-key", Event.class))
        .window("all", Timed.MINUTES, Aggregate.top(20, ORDER, Json.serde(Event.class)))
        .map(window -> window.value().stream().map(event -> event.millis() - START).toList() + "")
        .write(ROWS);
    Simulation simulation = Simulation.withoutFaults().start(pipeline);
    for (int n = 0; n < 50; n++) {
      simulation.send(EVENTS, "k", new Event(START + n, "x".repeat(200_000)));
    }

    assertThat(Timed.rows(simulation.endInput()))
        .containsExactly(IntStream.range(0, 20).mapToObj(n -> 49 - n).toList().toString());
  }

  @Test
  void anAuthorsSumOfManyFramesMayBeLargerThanARecord() {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS, Timed.TIME)
        .window(
            "all",
            Windows.hopping(Duration.ofSeconds(100), Duration.ofSeconds(1)),
            Aggregate.<Event, String>of(
                    Json.serde(String.class), "", (all, e) -> all + e.text(), String::concat)
                .map(String::length))
        .map(window -> window.value().toString())
        .write(ROWS);
    Simulation simulation =
        Simulation.withoutFaults().set("max.request.size", 6_000).start(pipeline);
    for (int n = 0; n < 100; n++) {
      simulation.send(EVENTS, "k", new Event(START + n * SECOND, "x".repeat(200)));
    }

    assertThat(Timed.rows(simulation.endInput()))
        .isEqualTo(IntStream.range(1, 200).mapToObj(n -> "" + 200 * Math.min(n, 200 - n)).toList());
  }

  @Test
  void withoutTransactionsASetStaysInOneRecord() {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS)
        .aggregate("all", Aggregate.distinctCount(Event::text))
        .map(String::valueOf)
        .write(ROWS);
    Simulation simulation =
        Simulation.withoutFaults().set("processing.guarantee", "at_least_once").start(pipeline);
    for (int n = 0; n < 1_500; n++) {
      simulation.send(EVENTS, "k", new Event(START, "id " + n));
    }

    assertThat(Timed.rows(simulation)).endsWith("1500");
    assertThat(Stored.by(simulation).live()).isOne();
  }
}
