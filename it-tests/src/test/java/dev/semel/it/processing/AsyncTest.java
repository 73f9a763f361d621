package dev.semel.it.processing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Async;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.it.PipelineTest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Calls on real threads and a real clock. */
class AsyncTest extends PipelineTest {
  private final Map<Long, CompletableFuture<Long>> open = new ConcurrentHashMap<>();

  @BeforeEach
  void createInput() {
    kafka.createTopic(input, 1);
  }

  private Pipeline acknowledgedByHand(Async async) {
    Pipeline job = Pipeline.named(name).onFailure(OnFailure.deadLetter());
    job.read(numbersIn)
        .mapAsync(
            async, call -> open.compute(call.value(), (n, earlier) -> new CompletableFuture<>()))
        .write(numbersOut);
    return job;
  }

  private void answer(long n) {
    eventually(() -> assertThat(open).containsKey(n));
    open.remove(n).complete(n);
  }

  @Test
  void callsAreBoundedAnsweredInAnyOrderAndOneAtATimeForEachKey() throws Exception {
    sendNumbers(0, 6, 4);
    start(acknowledgedByHand(Async.named("call").maxInFlight(3)));
    eventually(() -> assertThat(open).containsOnlyKeys(0L, 1L, 2L));
    throughout(Duration.ofMillis(300), () -> assertThat(open).hasSize(3));

    answer(2);
    answer(3);
    awaitOutput(List.of("2", "3"));
    assertThat(open).as("4 and 5 wait behind their keys").containsOnlyKeys(0L, 1L);
    assertThat(kafka.committed(name)).isEqualTo(6);

    LongStream.of(1, 5, 0, 4).forEach(this::answer);
    awaitOutput(List.of("2", "3", "1", "5", "0", "4"));
  }

  @Test
  void theNextOwnerMakesTheCallsThatWereInFlight() {
    sendNumbers(0, 2, 2);
    Running first = start(acknowledgedByHand(Async.named("call")));
    answer(1);
    awaitOutput(List.of("1"));
    first.close();
    open.remove(0L).complete(-1L);

    start(acknowledgedByHand(Async.named("call")), "state.dir", scratch.resolve("b"));
    answer(0);

    awaitOutput(List.of("1", "0"));
    assertThat(open).isEmpty();
  }

  @Test
  void aBlockingCallIsInterruptedAtItsTimeoutAndOthersOverlap() throws Exception {
    sendNumbers(0, 51, 51);
    CountDownLatch together = new CountDownLatch(50);
    CountDownLatch interrupted = new CountDownLatch(1);
    pipeline
        .onFailure(OnFailure.deadLetter().when(TimeoutException.class))
        .read(numbersIn)
        .mapBlocking(
            Async.named("call").timeout(Duration.ofSeconds(8)),
            call -> {
              if (call.value() < 50) {
                together.countDown();
                together.await();
              } else {
                assertThatThrownBy(new CountDownLatch(1)::await)
                    .isInstanceOf(InterruptedException.class);
                interrupted.countDown();
              }
              return call.value();
            })
        .write(numbersOut);

    runToEnd(pipeline);

    interrupted.await();
    eventually(
        () -> assertThat(kafka.values(output)).containsExactlyInAnyOrderElementsOf(numbers(0, 50)));
    eventually(() -> assertThat(kafka.values(name + "-dead-letters")).containsExactly("50"));
  }

  @Test
  void aPartitionAtTheBoundOfWaitingRecordsPausesAndTheOthersGoOn() throws Exception {
    kafka.growTopic(input, 2);
    kafka.send(
        IntStream.range(0, 60_000)
            .mapToObj(n -> new ProducerRecord<>(input, 0, "stuck", "0"))
            .toList());
    Running running =
        start(
            acknowledgedByHand(Async.named("call").timeout(Duration.ofMinutes(5))),
            "state.memory.bytes",
            8 << 20);
    eventually(() -> assertThat(kafka.committed(name)).isPositive());

    kafka.send(List.of(new ProducerRecord<>(input, 1, "other", "1")));
    answer(1);

    awaitOutput(List.of("1"));
    throughout(
        Duration.ofSeconds(1),
        () -> assertThat(running.progress().get(0).position()).isLessThan(10_000));
  }

  @Test
  void removingAStepThatRecordsWaitForIsRefused() {
    sendNumbers(0, 1, 1);
    Running first = start(acknowledgedByHand(Async.named("old")));
    eventually(() -> assertThat(kafka.committed(name)).isEqualTo(1));
    first.close();

    assertThat(failureOf(acknowledgedByHand(Async.named("new")))).hasMessageContaining("old");
  }

  @Test
  @Tag("chaos")
  void slowRecordsComeOutOnceAndOneThatIsTooSlowIsNamed() {
    sendNumbers(0, 41, 1);
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(numbersIn)
        .map(
            n -> {
              sleep(n < 40 ? 1_000 : 30_000);
              return n;
            })
        .write(numbersOut);

    assertThat(
            failureOf(pipeline, "max.poll.interval.ms", 10_000, "transaction.timeout.ms", 10_000))
        .hasMessageContainingAll("offset 40", "max.poll.interval.ms");
    awaitOutput(numbers(0, 40));
  }
}
