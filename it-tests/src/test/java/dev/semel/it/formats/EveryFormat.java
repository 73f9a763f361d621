package dev.semel.it.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.Message;
import dev.semel.OnFailure;
import dev.semel.Ordering;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;

/**
 * A pipeline with every kind of state and shuffle, and its input. The samples are of this pipeline,
 * so what it stores must not change.
 */
final class EveryFormat {
  static final String NAME = "sample";
  static final Topic<String, Long> IN = Topic.json("numbers", Long.class);
  static final Topic<String, String> OUT = Topic.json("rows", String.class);

  static final long SLOW = 9;

  /**
   * A retry and a timer are due so long after a sample was written, and so at once when it is read.
   */
  static final Duration WAIT = Duration.ofMinutes(1);

  private static final long FIRST_MILLIS = 1_704_067_200_000L;
  private static final Duration TEN = Duration.ofSeconds(10);

  private static final String LARGE = "large";
  private static final List<Long> LARGE_NUMBERS = List.of(5L, 17L, 19L, 33L);

  private EveryFormat() {}

  /**
   * A number's time is so many seconds on. From the second sample on, some come again, behind the
   * watermark, and some come with the key of the large aggregates too.
   */
  static List<ProducerRecord<String, Long>> input(String sample, long from, long toExclusive) {
    boolean first = sample.equals("1");
    long timestamp = first ? FIRST_MILLIS : FIRST_MILLIS + Duration.ofHours(1).toMillis();
    return LongStream.range(from, toExclusive)
        .flatMap(n -> first ? LongStream.of(n) : withStragglers(n))
        .mapToObj(n -> new ProducerRecord<>(IN.name(), 0, timestamp, "k" + n % 3, n))
        .flatMap(
            record ->
                first || !LARGE_NUMBERS.contains(record.value())
                    ? Stream.of(record)
                    : Stream.of(
                        record,
                        new ProducerRecord<>(IN.name(), 0, timestamp, LARGE, record.value())))
        .toList();
  }

  private static LongStream withStragglers(long n) {
    return n == 18 ? LongStream.of(n, 12, 10) : n == 28 ? LongStream.of(n, 20) : LongStream.of(n);
  }

  /** The pipeline's code at three times. What they write is the same, but for what fails. */
  enum Version {
    /** It has states that the next renames, migrates and drops, and fails on one more number. */
    FIRST,
    /**
     * Some records and firings are dead letters, one waits for a retry, and one call never ends.
     */
    STORED,
    MENDED
  }

  private enum Parity {
    EVEN,
    ODD
  }

  private record Total(long sum, Parity parity) {}

  /** As a schema registry's serde may, it keeps part of a value in a header. */
  private static final class HeaderSerde implements Serializer<Long>, Deserializer<Long> {
    @Override
    public byte[] serialize(String topic, Long value) {
      throw new UnsupportedOperationException();
    }

    @Override
    public byte[] serialize(String topic, Headers headers, Long value) {
      headers.add("number", value.toString().getBytes(UTF_8));
      return new byte[] {'h'};
    }

    @Override
    public Long deserialize(String topic, byte[] bytes) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Long deserialize(String topic, Headers headers, byte[] bytes) {
      return Long.valueOf(new String(headers.lastHeader("number").value(), UTF_8));
    }

    @Override
    public void configure(Map<String, ?> configs, boolean isKey) {}

    @Override
    public void close() {}
  }

  private static <T> T unless(boolean bad, T value) {
    if (bad) {
      throw new IllegalArgumentException("Not that one");
    }
    return value;
  }

  static Pipeline pipeline(Version version) {
    boolean broken = version != Version.MENDED;
    Pipeline pipeline = Pipeline.named(NAME).onFailure(OnFailure.deadLetter());
    var numbers =
        pipeline.read(
            IN,
            EventTime.<Long>of(n -> FIRST_MILLIS + 1_000 * n)
                .disorder(Duration.ofSeconds(4))
                .idleAfter(ChronoUnit.FOREVER.getDuration()));
    Function<String, Flow<String, Long>> via =
        name -> numbers.shuffle(Topic.json(name, Long.class));
    BiConsumer<String, Flow<String, ?>> show =
        (label, flow) -> flow.map(value -> label + " " + value).write(OUT);
    Aggregate<Long, String> summary =
        Aggregate.<Long>count()
            .and(
                Aggregate.top(2, Comparator.<Long>naturalOrder(), Serdes.Long()),
                (count, top) -> count + " " + top)
            .and(
                Aggregate.distinctCount(n -> "d" + n % 4),
                (rest, distinct) -> rest + " " + distinct);

    var keyed = via.apply("keyed");
    show.accept("aggregate", keyed.aggregate("aggregate", summary));
    show.accept("states", states(keyed));
    show.accept("pages", largeAggregates(keyed));
    show.accept("unique", keyed.deduplicate("unique", n -> "d" + n % 2, TEN));
    show.accept("sorted", keyed.sortByTime("sorted"));
    show.accept(
        "timer",
        keyed.<Long>processWithTimers(
            "timers",
            (message, context) -> {
              context.setEventTimer(message.eventTimeMillis() + 7_000);
              if (message.value() == 15) {
                context.setClockTimer(context.nowMillis() + WAIT.toMillis());
              }
            },
            (timer, context) ->
                context.emit(
                    unless(
                        broken && timer.millis() == FIRST_MILLIS + 9_000,
                        timer.inEventTime() ? timer.millis() : 0))));
    show.accept("changed", changedStates(pipeline, keyed, version));
    show.accept(
        "expiring",
        keyed
            .filter(n -> n % 7 == 0)
            .mapWithState(
                State.value("expiring", Serdes.serdeFrom(new HeaderSerde(), new HeaderSerde()), -1L)
                    .expiringAfter(Duration.ofSeconds(15)),
                EveryFormat::swap));
    show.accept(
        "headers",
        keyed.mapWithState(
            State.value("headers", Serdes.serdeFrom(new HeaderSerde(), new HeaderSerde()), -1L),
            EveryFormat::swap));
    show.accept(
        "day",
        keyed
            .window(
                "days",
                Windows.days(ZoneId.of("Asia/Tokyo")),
                Aggregate.<Long>allGreatest(n -> n % 6, Serdes.Long()))
            .map(day -> day.start() + " " + new TreeSet<>(day.value())));
    show.accept(
        "short",
        keyed
            .filter(n -> n % 8 == 0)
            .window("short", Windows.sessions(Duration.ofSeconds(2)), summary)
            .map(window -> unless(broken && startsAt(window, 8), row(window))));
    show.accept(
        "odd",
        numbers
            .keyBy(n -> "zero\0" + n % 2)
            .setHeader("own", n -> n.toString().getBytes(UTF_8))
            .map(n -> n % 5 == 0 ? null : n)
            .shuffle(Topic.json("odd", Long.class))
            .messages()
            .map(
                message ->
                    message.value()
                        + " "
                        + new String(message.headers().lastHeader("own").value(), UTF_8))
            .aggregate(
                "odd",
                Aggregate.<String, String>of(
                    Serdes.String(), "", (before, text) -> before.length() + " " + text)));
    show.accept(
        "retry",
        via.apply("retries")
            .map(n -> unless(broken && n == 16, n))
            .onFailure(OnFailure.stop().afterRetries(1, WAIT, WAIT)));
    show.accept(
        "hopping",
        via.apply("frames")
            .window("hopping", Windows.hopping(TEN, Duration.ofSeconds(2)), summary)
            .map(window -> unless(broken && startsAt(window, 2), row(window))));
    show.accept(
        "session",
        via.apply("gaps").window("sessions", Windows.sessions(TEN), summary).map(EveryFormat::row));
    var left = via.apply("left");
    var right = via.apply("right").filter(n -> n % 4 == 0);
    show.accept(
        "within",
        left.leftJoin(
            right,
            Join.within("within", Duration.ofSeconds(3), Duration.ofSeconds(6)),
            (one, other) -> one + " " + other));
    show.accept(
        "as-of",
        left.join(
            right,
            Join.asOf("as-of"),
            (one, other) -> unless(broken && one == 13, one + " " + other)));
    // Values of this size go to buckets, and a second one to an overflow cell.
    Function<Flow<String, Long>, Flow<String, String>> large =
        flow ->
            flow.filter(n -> n % 6 == 0).map(n -> n + " ".repeat(2_100)).withSerde(Serdes.String());
    show.accept(
        "large",
        large
            .apply(left)
            .join(
                large.apply(right),
                Join.within("large", TEN.multipliedBy(2), TEN),
                (one, other) -> one.strip() + " " + other.strip()));
    show.accept("ever", left.join(right, Join.ever("ever"), (one, other) -> one + " " + other));
    // The first sample has no such key. In later ones its records wait for the last of them.
    Function<Flow<String, Long>, Flow<String, Long>> ofLarge =
        flow ->
            flow.messages()
                .filter(message -> LARGE.equals(message.key()))
                .map(Message::value)
                .withSerde(Json.serde(Long.class));
    var candidates = ofLarge.apply(left);
    show.accept(
        "first",
        candidates.join(
            candidates.filter(n -> n == 33),
            Join.first("first"),
            (one, other) -> one + " " + other));
    show.accept(
        "outer",
        candidates
            .filter(n -> n == 5 || n == 33)
            .outerJoin(
                candidates.filter(n -> n > 5),
                Join.within("outer", Duration.ofSeconds(15), Duration.ofSeconds(1)),
                (one, other) -> one + " " + other));
    show.accept(
        "sliding",
        candidates
            .window("sliding", Windows.sliding(TEN.multipliedBy(2)), summary)
            .map(EveryFormat::row));
    show.accept("tables", tables(ofLarge.apply(numbers)));
    show.accept(
        "call",
        via.apply("calls")
            .map(n -> unless((broken && n == 7) || (version == Version.FIRST && n == 4), n))
            .withSerde(Json.serde(Long.class))
            .mapAsync(
                Async.named("call").timeout(Duration.ofHours(1)),
                call ->
                    broken && call.value() == SLOW
                        ? new CompletableFuture<Long>()
                        : CompletableFuture.completedFuture(
                            unless(broken && call.value() == 11, -call.value()))));
    return pipeline;
  }

  /** A window of many frames whose ids and values are in pages, and an older session. */
  private static Flow<String, String> largeAggregates(Flow<String, Long> numbers) {
    var own = numbers.messages().filter(message -> LARGE.equals(message.key())).map(Message::value);
    Function<Long, List<String>> texts =
        n -> LongStream.range(0, 12).mapToObj(i -> i + " ".repeat(2_200)).toList();
    Aggregate<String, Integer> all =
        Aggregate.<String>allGreatest(text -> 0, Serdes.String()).map(List::size);
    return own.filter(n -> n < 10)
        .flatMap(texts)
        .window(
            "many-frames",
            Windows.hopping(TEN.multipliedBy(4), Duration.ofSeconds(1)),
            all.and(
                Aggregate.distinctCount(text -> text.substring(0, 700)),
                (values, ids) -> values + " " + ids))
        .map(EveryFormat::row)
        .merge(
            own.filter(n -> n > 10)
                .flatMap(texts)
                .window(
                    "large-sessions", Windows.sessions(Duration.ofSeconds(1)), all.map(n -> "" + n))
                .map(EveryFormat::row));
  }

  /** Only the last row of a table is the same in every run, so it gives no other. */
  private static Flow<String, String> tables(Flow<String, Long> numbers) {
    Serde<Long> longs = Json.serde(Long.class);
    var rows = numbers.keyBy(n -> "" + n).shuffle(Topic.json("rows", Long.class)).toTable("rows");
    Aggregate<Long, List<Long>> list = Aggregate.list(Ordering.by(n -> n), longs);
    Aggregate<Long, String> others =
        Aggregate.<Long>max(n -> n)
            .and(
                Aggregate.decimalSum(n -> BigDecimal.valueOf(n, 1)),
                (most, sum) -> most + " " + sum)
            .and(Aggregate.average(n -> n), (rest, average) -> rest + " " + average);
    return rows.joinOn("referring", rows, n -> "5", Long::sum)
        .withSerde(longs)
        .join("paired", rows, (sum, n) -> sum * n)
        .groupBy(
            "grouped",
            Serdes.String(),
            n -> "all",
            list.and(
                others,
                (all, rest) -> all.size() == LARGE_NUMBERS.size() ? all + " " + rest : "short"))
        .withSerde(Serdes.String())
        .stored("stored")
        .toFlow()
        .filter(row -> !row.equals("short"))
        .merge(
            numbers
                .filter(n -> n == 33)
                .keyBy(n -> "5")
                .join("met", rows, (n, row) -> n + " " + row));
  }

  private static long swap(long value, ValueState<Long> state) {
    long before = state.get();
    state.set(value);
    return before;
  }

  /** One key has no number for a long time, so its stored sum is never migrated. */
  private static Flow<String, String> changedStates(
      Pipeline pipeline, Flow<String, Long> numbers, Version version) {
    boolean first = version == Version.FIRST;
    var some = numbers.filter(n -> n % 3 != 2 || n < 10 || n >= 30);
    Flow<String, Long> sums;
    if (first) {
      numbers.aggregate("dropped", Aggregate.count());
      sums =
          some.mapWithState(
              State.value("migrated", Serdes.Long(), 0L),
              (n, sum) -> {
                sum.set(sum.get() + n);
                return sum.get();
              });
    } else {
      pipeline.dropState("dropped").renameState("misnamed", "renamed");
      pipeline.migrateState("migrated", 1, Serdes.Long(), EveryFormat::total);
      sums =
          some.mapWithState(
              State.json("migrated", Total.class, total(0)),
              (n, total) -> {
                total.set(total(total.get().sum() + n));
                return total.get().sum();
              });
    }
    return sums.mapWithState(
        State.json(first ? "misnamed" : "renamed", Long.class, -1L),
        (sum, last) -> sum + " " + swap(sum, last));
  }

  private static Total total(long sum) {
    return new Total(sum, sum % 2 == 0 ? Parity.EVEN : Parity.ODD);
  }

  private static boolean startsAt(Windowed<?, ?> window, int second) {
    return window.start().toEpochMilli() == FIRST_MILLIS + 1_000L * second;
  }

  private static String row(Windowed<String, String> window) {
    return window.start() + " " + window.end() + " " + window.value();
  }

  private static Flow<String, String> states(Flow<String, Long> numbers) {
    var value = State.json("value", Long.class, 0L).expiringAfter(Duration.ofDays(1));
    var map = State.map("map", Serdes.Long(), Serdes.String());
    var list = State.list("list", Serdes.Long());
    return numbers.process(
        (message, context) -> {
          List<Object> seen = new ArrayList<>(List.of(context.state(value).get()));
          context.state(map).forEach(seen::add);
          context.state(list).forEach(seen::add);
          context.emit(seen.toString());
          context.state(value).set(message.value());
          context.state(map).put(message.value() % 4, "v" + message.value());
          context.state(list).add(message.value());
          if (context.state(list).size() > 3) {
            context.state(list).removeFirst();
          }
        },
        value,
        map,
        list);
  }
}
