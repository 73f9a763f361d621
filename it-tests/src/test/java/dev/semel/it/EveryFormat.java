package dev.semel.it;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.Flow;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;

/**
 * A pipeline with every kind of state and shuffle, and its input. The samples are of this pipeline,
 * so what it stores must not change.
 */
final class EveryFormat {
  static final String NAME = "sample";
  static final Topic<String, Long> IN = Topic.json("numbers", Long.class);
  static final Topic<String, String> OUT = Topic.json("rows", String.class);
  static final long BAD = 7;
  static final long SLOW = 9;

  private static final long FIRST_MILLIS = 1_704_067_200_000L;
  private static final Duration TEN = Duration.ofSeconds(10);

  private EveryFormat() {}

  /** A number's time is so many seconds on. */
  static List<ProducerRecord<String, Long>> input(long from, long toExclusive) {
    return LongStream.range(from, toExclusive)
        .mapToObj(n -> new ProducerRecord<>(IN.name(), 0, FIRST_MILLIS, "k" + n % 3, n))
        .toList();
  }

  /**
   * Unless it is {@code mended}, one number is a dead letter and the call for another never ends.
   */
  static Pipeline pipeline(boolean mended) {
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
    show.accept("unique", keyed.deduplicate("unique", n -> "d" + n % 2, TEN));
    show.accept("sorted", keyed.sortByTime("sorted"));
    show.accept(
        "timer",
        keyed.<Long>processWithTimers(
            "timers",
            (message, context) -> context.setEventTimer(message.eventTimeMillis() + 7_000),
            (timer, context) -> context.emit(timer.millis())));
    show.accept(
        "hopping",
        via.apply("frames")
            .window("hopping", Windows.hopping(TEN, Duration.ofSeconds(2)), summary)
            .map(EveryFormat::row));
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
    show.accept("as-of", left.join(right, Join.asOf("as-of"), (one, other) -> one + " " + other));
    show.accept("ever", left.join(right, Join.ever("ever"), (one, other) -> one + " " + other));
    show.accept(
        "call",
        via.apply("calls")
            .filter(
                n -> {
                  if (n == BAD && !mended) {
                    throw new IllegalArgumentException("Not that one");
                  }
                  return true;
                })
            .mapAsync(
                Async.named("call").timeout(Duration.ofHours(1)),
                call ->
                    call.value() == SLOW && !mended
                        ? new CompletableFuture<Long>()
                        : CompletableFuture.completedFuture(-call.value())));
    return pipeline;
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
