package dev.semel.bench.job;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.Flow;
import dev.semel.OnFailure;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.window.Join;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;

/** Each kind of step under one hot key. A job's state grows with its input wherever it can. */
public final class HotKeyJobs {
  private static final int USUAL = 25_000;
  private static final long DAY = 86_400;
  private static final LongUnaryOperator EACH_MILLI = LongUnaryOperator.identity();
  private static final Windows DAYS = Windows.days(ZoneOffset.UTC);
  private static final Windows DAY_EACH_SECOND = Windows.hopping(ofDays(1), ofSeconds(1));
  private static final Aggregate<Long, Long> DISTINCT =
      Aggregate.distinctCount(n -> new UUID(n * 0x9E3779B97F4A7C15L, n).toString());

  /** The results are the numbers themselves. */
  private static final BiPredicate<Long, LongSummaryStatistics> COPIED =
      results(size -> size, HotKeyJobs::below);

  private HotKeyJobs() {}

  public static List<HotKeyJob> all() {
    return Stream.of(states(), windows(), joins(), others()).flatMap(List::stream).toList();
  }

  /** Returns the sum of the numbers below this one. */
  private static long below(long size) {
    return size * (size - 1) / 2;
  }

  private static BiPredicate<Long, LongSummaryStatistics> results(
      LongUnaryOperator count, LongUnaryOperator sum) {
    return (size, got) ->
        got.getCount() == count.applyAsLong(size) && got.getSum() == sum.applyAsLong(size);
  }

  private static HotKeyJob job(
      String name,
      LongUnaryOperator millis,
      UnaryOperator<Flow<String, Long>> step,
      BiPredicate<Long, LongSummaryStatistics> right) {
    return new HotKeyJob(name, USUAL, millis, false, step, right);
  }

  private static HotKeyJob held(
      String name,
      LongUnaryOperator millis,
      UnaryOperator<Flow<String, Long>> step,
      BiPredicate<Long, LongSummaryStatistics> right) {
    return new HotKeyJob(name, USUAL, millis, true, step, right);
  }

  private static UnaryOperator<Flow<String, Long>> in(Windows windows, Aggregate<Long, Long> what) {
    return numbers -> numbers.window("all", windows, what).map(Windowed::value);
  }

  private static Flow<String, Long> shuffled(Flow<String, Long> numbers) {
    return numbers.shuffle(Topic.json("by-key", Long.class));
  }

  private static List<HotKeyJob> states() {
    var counted = results(size -> size, size -> below(size + 1));
    return List.of(
        job("running count", EACH_MILLI, flow -> flow.aggregate("all", Aggregate.count()), counted),
        job("running distinct count", EACH_MILLI, flow -> flow.aggregate("all", DISTINCT), counted),
        job(
            "value state",
            EACH_MILLI,
            flow ->
                flow.mapWithState(
                    State.value("count", Serdes.Long(), 0L),
                    (n, count) -> {
                      count.set(count.get() + 1);
                      return count.get();
                    }),
            counted),
        job(
            "map state, growing",
            EACH_MILLI,
            flow ->
                flow.mapWithState(
                    State.map("all", Serdes.Long(), Serdes.Long()),
                    (n, map) -> {
                      map.put(n, n);
                      return map.get(n / 2);
                    }),
            results(size -> size, size -> 2 * below(size / 2))),
        job(
            "map state, as a queue of ten",
            EACH_MILLI,
            flow ->
                flow.mapWithState(
                    State.map("queue", Serdes.Long(), Serdes.Long()),
                    (n, queue) -> {
                      long oldest = queue.isEmpty() ? 0 : queue.iterator().next().getValue();
                      queue.put(n, n);
                      queue.remove(n - 10);
                      return oldest;
                    }),
            results(size -> size, size -> below(size - 10))),
        job(
            "list state, growing",
            EACH_MILLI,
            flow ->
                flow.mapWithState(
                    State.list("all", Serdes.Long()),
                    (n, list) -> {
                      list.add(n);
                      return n % 2 == 0 ? 0 : list.removeFirst();
                    }),
            results(size -> size, size -> below(size / 2))),
        held(
            "timers, all pending",
            EACH_MILLI,
            flow ->
                flow.<Long>processWithTimers(
                    "timers",
                    (message, context) -> context.setEventTimer(message.eventTimeMillis()),
                    (timer, context) -> context.emit(timer.millis() - HotKeyJob.START)),
            COPIED));
  }

  private static List<HotKeyJob> windows() {
    var oneWithAll = results(size -> 1, size -> size);
    var eachInADay = results(size -> size + DAY - 1, size -> size * DAY);
    Aggregate<Long, Long> count = Aggregate.count();
    return List.of(
        job(
            "tumbling window",
            EACH_MILLI,
            in(Windows.tumbling(ofMillis(100)), count),
            results(size -> size / 100, size -> size)),
        job(
            "window with early updates",
            EACH_MILLI,
            in(DAYS.withEarlyUpdates(), DISTINCT),
            (size, got) -> got.getMax() == size),
        new HotKeyJob(
            "distinct count in one window",
            8 * USUAL,
            EACH_MILLI,
            false,
            in(DAYS, DISTINCT),
            oneWithAll),
        job(
            "distinct count behind a shuffle",
            EACH_MILLI,
            flow -> in(DAYS, DISTINCT).apply(shuffled(flow)),
            oneWithAll),
        job(
            "top 1,000 of rising values",
            EACH_MILLI,
            in(
                DAYS,
                Aggregate.top(1_000, Comparator.<Long>naturalOrder(), Serdes.Long())
                    .map(HotKeyJobs::sumOf)),
            results(size -> 1, size -> below(size) - below(size - 1_000))),
        job(
            "all greatest, all tied",
            EACH_MILLI,
            in(DAYS, Aggregate.<Long>allGreatest(n -> 0, Serdes.Long()).map(HotKeyJobs::sumOf)),
            results(size -> 1, HotKeyJobs::below)),
        job(
            "hopping hour, each minute, distinct count",
            n -> 10 * n,
            in(Windows.hopping(ofHours(1), ofMinutes(1)), DISTINCT),
            results(size -> (size - 1) / 6_000 + 60, size -> 60 * size)),
        job(
            "hopping day, each second, minimum",
            n -> 1_000 * n,
            in(DAY_EACH_SECOND, Aggregate.min(n -> n)),
            results(size -> size + DAY - 1, HotKeyJobs::below)),
        job(
            "hopping day, each second, distinct count",
            n -> 1_000 * n,
            in(DAY_EACH_SECOND, DISTINCT),
            eachInADay),
        held(
            "sessions, all open",
            n -> 60_000 * n,
            in(Windows.sessions(ofSeconds(10)), count),
            results(size -> size, size -> size)),
        held(
            "sessions, all open, out of order",
            n -> 60_000 * (n * 7_919 % 1_000_003),
            in(Windows.sessions(ofSeconds(10)), count),
            results(size -> size, size -> size)),
        job(
            "one session, distinct count",
            EACH_MILLI,
            in(Windows.sessions(ofSeconds(10)), DISTINCT),
            oneWithAll));
  }

  private static long sumOf(List<Long> numbers) {
    return numbers.stream().mapToLong(n -> n).sum();
  }

  /** The even numbers are the left side, and the odd ones the right. */
  private static UnaryOperator<Flow<String, Long>> joined(Join join) {
    return flow ->
        flow.filter(n -> n % 2 == 0)
            .leftJoin(
                flow.filter(n -> n % 2 == 1), join, (left, right) -> right == null ? 0 : right);
  }

  private static List<HotKeyJob> joins() {
    var eachWithTheNext = results(size -> size / 2, size -> size * size / 4);
    return List.of(
        job(
            "interval join",
            EACH_MILLI,
            joined(Join.within("join", ofMillis(0), ofMillis(1))),
            eachWithTheNext),
        held(
            "interval join, all just missing",
            n -> n / 2 + n % 2 * ofMinutes(90).toMillis(),
            joined(Join.within("join", ofHours(1), ofHours(1))),
            results(size -> size / 2, size -> 0)),
        held("as-of join", n -> n / 2, joined(Join.asOf("join")), eachWithTheNext),
        job(
            "join with no bound",
            EACH_MILLI,
            flow -> flow.join(flow.filter(n -> n == 100), Join.ever("join"), (left, right) -> left),
            COPIED));
  }

  private static List<HotKeyJob> others() {
    return List.of(
        job(
            "deduplicate",
            EACH_MILLI,
            flow -> flow.deduplicate("seen", n -> "id " + n / 2, ofHours(1)),
            results(size -> size / 2, size -> 2 * below(size / 2))),
        held("sort by time", n -> n * 7_919 % 1_000_003, flow -> flow.sortByTime("sort"), COPIED),
        job(
            "latest per key",
            EACH_MILLI,
            Flow::latestPerKey,
            (size, got) -> got.getMax() == size - 1),
        job("shuffle", EACH_MILLI, HotKeyJobs::shuffled, COPIED),
        job(
            "calls",
            EACH_MILLI,
            flow ->
                flow.mapAsync(
                    Async.named("call"), call -> CompletableFuture.completedFuture(call.value())),
            COPIED),
        job("retries, one in 1,000", EACH_MILLI, HotKeyJobs::failingOnce, COPIED));
  }

  private static Flow<String, Long> failingOnce(Flow<String, Long> numbers) {
    Set<Long> failed = new HashSet<>();
    return numbers
        .map(
            n -> {
              if (n % 1_000 == 0 && failed.add(n)) {
                throw new IllegalStateException("Not yet");
              }
              return n;
            })
        .onFailure(OnFailure.stop().afterRetries(1, ofMillis(1), ofMillis(1)));
  }
}
