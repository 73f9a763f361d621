package dev.semel.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.BadRecordException;
import dev.semel.Context;
import dev.semel.Flow;
import dev.semel.Message;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Processor;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.window.EventTime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A record that is too large, or has too many results, is a bad record at once. */
class SizeLimitsTest {
  private static final Topic<String, Long> IN = Topic.json("in", Long.class);
  private static final Topic<String, Long> OUT = Topic.json("out", Long.class);
  private static final Topic<String, String> TEXTS = text("texts");
  private static final Topic<String, String> COPIES = text("copies");
  private static final long LIMIT_BYTES = 1 << 20;

  private final AtomicLong made = new AtomicLong();
  private final Pipeline job =
      Pipeline.named("job")
          .onFailure(
              OnFailure.deadLetter().afterRetries(3, Duration.ofMillis(1), Duration.ofMillis(1)));
  private final Simulation simulation =
      Simulation.withoutFaults().partitions(1).set("max.results.bytes", LIMIT_BYTES);

  private static Topic<String, String> text(String name) {
    return Topic.of(name, Serdes.String(), Serdes.String());
  }

  private Iterable<Long> upTo(long count) {
    return () -> LongStream.range(0, count).peek(n -> made.incrementAndGet()).iterator();
  }

  private static String header(ConsumerRecord<?, ?> record, String name) {
    return new String(record.headers().lastHeader(name).value(), UTF_8);
  }

  private static Named<Consumer<Flow<String, Long>>> into(
      String name, Consumer<Flow<String, Long>> rest) {
    return Named.of(name, rest);
  }

  static Stream<Named<Consumer<Flow<String, Long>>>> whereResultsGo() {
    return Stream.of(
        into("an output", results -> results.write(OUT)),
        into(
            "a batch",
            results ->
                results.mapBatch(all -> all.stream().map(Message::value).toList()).write(OUT)),
        into(
            "a shuffle",
            results ->
                results.keyBy(String::valueOf).shuffle(Topic.json("all", Long.class)).write(OUT)),
        into(
            "a call",
            results ->
                results
                    .withSerde(Serdes.Long())
                    .mapBlocking(Async.named("echo"), call -> call.value())
                    .write(OUT)));
  }

  @ParameterizedTest
  @MethodSource("whereResultsGo")
  void aRecordWithEndlessResultsIsOneDeadLetterAndTheOthersGoOn(Consumer<Flow<String, Long>> rest) {
    rest.accept(job.read(IN).flatMap(this::upTo));
    simulation.start(job).send(IN, "a", 2L).send(IN, "a", Long.MAX_VALUE).send(IN, "a", 3L);

    assertThat(simulation.records(OUT))
        .extracting(ConsumerRecord::value)
        .containsExactlyInAnyOrder(0L, 1L, 0L, 1L, 2L);
    assertThat(simulation.deadLetters())
        .singleElement()
        .satisfies(
            letter -> {
              assertThat(header(letter, "semel.offset")).isEqualTo("1");
              assertThat(header(letter, "semel.attempts")).isEqualTo("1");
              assertThat(header(letter, "semel.cause")).contains("max.results.bytes", "1048576");
            });
    assertThat(made.get()).isLessThan(LIMIT_BYTES / 20);
  }

  static Stream<Named<Consumer<Flow<String, Long>>>> whatKeepsThem() {
    var map = State.map("map", Serdes.Long(), Serdes.Long());
    var list = State.list("list", Serdes.Long());
    return Stream.of(
        into(
            "a map",
            counts -> counts.process(each((n, context) -> context.state(map).put(n, n)), map)),
        into(
            "a list",
            counts -> counts.process(each((n, context) -> context.state(list).add(n)), list)),
        into(
            "partial aggregates",
            counts ->
                counts
                    .flatMap(count -> LongStream.range(0, count).boxed().toList())
                    .keyBy(String::valueOf)
                    .shuffle(Topic.json("all", Long.class))
                    .aggregate("count", Aggregate.count())
                    .latestPerKey()),
        into(
            "a distinct count",
            counts ->
                counts
                    .flatMap(count -> LongStream.range(0, count).boxed().toList())
                    .aggregate("count", Aggregate.distinctCount(String::valueOf))
                    .latestPerKey()));
  }

  private static Processor<String, Long, Long> each(
      BiConsumer<Long, Context<String, Long>> action) {
    return (message, context) ->
        LongStream.range(0, message.value()).forEach(n -> action.accept(n, context));
  }

  @ParameterizedTest
  @MethodSource("whatKeepsThem")
  void resultsThatGoToStateCountToo(Consumer<Flow<String, Long>> steps) {
    Pipeline stopping = Pipeline.named("job");
    steps.accept(stopping.read(IN));
    simulation.start(stopping).send(IN, "a", 1_000L).send(IN, "a", 100_000L);

    assertThatThrownBy(simulation::deadLetters)
        .isInstanceOf(BadRecordException.class)
        .hasMessageContainingAll("offset 1", "max.results.bytes");
  }

  @Test
  void theLimitIsForEachRecordAndNotForTheEpoch() {
    job.read(IN).flatMap(this::upTo).write(OUT);
    simulation.start(job);
    List.of("a", "b", "c").forEach(key -> simulation.send(IN, key, 20_000L));

    assertThat(simulation.records(OUT)).hasSize(60_000);
  }

  @Test
  void resultsThatAreFoldedTakeNoRoom() {
    job.read(IN)
        .flatMap(this::upTo)
        .aggregate("count", Aggregate.count())
        .latestPerKey()
        .write(OUT);

    assertThat(simulation.start(job).send(IN, "a", 200_000L).values(OUT, "a"))
        .containsExactly(200_000L);
  }

  @Test
  void norDoThoseThatAreFoldedIntoAWindowWithEarlyUpdates() {
    job.read(IN, EventTime.ofTimestamps())
        .flatMap(this::upTo)
        .window("count", Timed.MINUTES.withEarlyUpdates(), Aggregate.count())
        .map(window -> window.value())
        .write(OUT);

    assertThat(simulation.start(job).send(IN, "a", 20_000L).values(OUT, "a"))
        .containsExactly(20_000L);
  }

  @Test
  void aStepCannotKeepSomeResultsByCatchingTheFailure() {
    Pipeline stopping = Pipeline.named("job");
    stopping
        .read(IN)
        .process(
            (Message<String, Long> message, Context<String, Long> context) -> {
              try {
                upTo(message.value()).forEach(context::emit);
              } catch (RuntimeException e) {
                made.set(-1);
              }
            })
        .write(OUT);
    simulation.start(stopping).send(IN, "a", Long.MAX_VALUE);

    assertThatThrownBy(() -> simulation.records(OUT))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContainingAll("offset 0", "max.results.bytes");
    assertThat(made).hasValue(-1);
  }

  @Test
  void aDeadLetterIsNoResult() {
    job.read(TEXTS).write(COPIES);
    String large = "x".repeat(1_500_000);

    assertThat(simulation.start(job).send(TEXTS, "a", large).deadLetters())
        .singleElement()
        .satisfies(letter -> assertThat(letter.value()).hasSize(large.length()));
  }

  @Test
  void aRecordAboveTheLimitReachesNoStep() {
    job.read(TEXTS).map(text -> made.incrementAndGet()).write(OUT);
    simulation.start(job).send(TEXTS, "a", "x".repeat(17 << 20)).send(TEXTS, "a", "small");

    assertThat(simulation.values(OUT, "a")).containsExactly(1L);
    assertThat(simulation.deadLetters())
        .singleElement()
        .satisfies(
            letter ->
                assertThat(header(letter, "semel.cause"))
                    .contains("17825793", "16777216", "max.request.size"));
  }
}
