package dev.semel.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.Async;
import dev.semel.Running;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.it.Web;
import dev.semel.window.EventTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class StatusTest extends PipelineTest {
  @Test
  void aStoppedPipelinesLagIsKafkasAndAnOpenTransactionIsNamed() throws Exception {
    assertThat(command("status").fails()).contains("No pipeline named " + name);
    kafka.createTopic(input, 3);
    sendNumbers(0, 40, 10);
    runToEnd(counting());
    sendNumbers(40, 65, 10);
    try (var stranger = kafka.producer(Map.of("transactional.id", "stranger-" + name))) {
      stranger.initTransactions();
      stranger.beginTransaction();
      Wait.get(stranger.send(new ProducerRecord<>(input, 1, "k", "0")));

      JsonNode status = Web.parse(command("status", "--json").succeeds());

      var offsets = kafka.offsets(name);
      var ends = kafka.endOffsets(input);
      assertThat(status.get("lag").asLong()).isEqualTo(26);
      assertThat(status.get("partitions"))
          .hasSize(3)
          .allSatisfy(
              row -> {
                var partition =
                    new TopicPartition(row.get("topic").asText(), row.get("partition").asInt());
                assertThat(row.get("committed").asLong())
                    .isEqualTo(offsets.get(partition).offset());
                assertThat(row.get("end").asLong()).isEqualTo(ends.get(partition));
                assertThat(row.get("lag").asLong())
                    .isEqualTo(ends.get(partition) - offsets.get(partition).offset());
                assertThat(row.get("owner").isNull()).isTrue();
              });
      assertThat(status.get("holds"))
          .singleElement()
          .asString()
          .contains(
              "An open transaction of stranger-" + name + " blocks readers of " + input + "-1");
      stranger.abortTransaction();
    }
  }

  @Test
  void aRunningInstanceAddsItsPositionAndWhatHoldsItBack() {
    kafka.createTopic(input, 2);
    kafka.send(
        LongStream.of(5, 6, 7)
            .mapToObj(n -> new ProducerRecord<>(input, 0, "k" + n, "" + n))
            .toList());
    CountDownLatch stuck = new CountDownLatch(1);
    pipeline
        .read(numbersIn, EventTime.<Long>of(n -> n).idleAfter(Duration.ofDays(1)))
        .filter(n -> n < 8 || Wait.unchecked(() -> stuck.await(2, TimeUnit.MINUTES)))
        .named("slow")
        .mapAsync(
            Async.named("risk").timeout(Duration.ofMinutes(5)),
            call ->
                call.value() == 6
                    ? new CompletableFuture<Long>()
                    : CompletableFuture.completedFuture(call.value()))
        .write(numbersOut);
    start(pipeline, "http.listen", "0", "group.instance.id", "one", "http.token", "hunter2");
    awaitOutput(List.of("5", "7"));
    kafka.send(List.of(new ProducerRecord<>(input, 0, "k", "8")));

    try (var watch = command("status", "--watch", "--set", "http.token=hunter2")) {
      eventually(
          () ->
              assertThat(watch.out())
                  .contains(
                      "in the step 'slow' for",
                      "topic " + input + ", partition 0, offset 3",
                      "runs on 1 worker, with a lag of 1.",
                      "Event time waits for " + input + "-1.",
                      "partition 0, offset 1, in attempt 1 at the call risk")
                  .containsPattern(
                      input + " +0 +one@127.0.0.1 +3 +3 +4 +1 +1970-01-01T00:00:00.007Z"));
      assertThat(watch.out()).doesNotContain("hunter2");
    } finally {
      stuck.countDown();
    }
  }

  @Test
  void itSaysWhatItCannotSee() {
    kafka.createTopic(input, 1);
    Running running =
        start(counting(), "http.listen", "0", "group.instance.id", "one", "http.token", "hunter2");
    awaitPartitions(running, 1);
    assertThat(command("status").succeeds())
        .contains("The instance one gives no answer at 127.0.0.1:");

    running.close();
    Wait.get(kafka.admin().deleteTopics(List.of(input)).all());
    eventually(
        () ->
            assertThat(command("status").succeeds())
                .contains("The input " + input + " does not exist"));
  }
}
