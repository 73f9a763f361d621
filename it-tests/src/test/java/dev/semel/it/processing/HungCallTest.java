package dev.semel.it.processing;

import static dev.semel.it.TestKafka.header;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Async;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.harness.TopologyJar;
import dev.semel.it.PipelineTest;
import dev.semel.it.ProcessTest;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** One call hangs, with a gigabyte of its key behind it, on a small heap. */
@Tag("chaos")
class HungCallTest extends ProcessTest {
  private static final int RECORDS = 1_000_000;

  public static final class Job implements PipelineProvider {
    @Override
    public Pipeline pipeline() {
      Pipeline job = Pipeline.named("job").onFailure(OnFailure.deadLetter());
      job.read(Topic.of("in", Serdes.String(), Serdes.String()))
          .mapAsync(
              Async.named("call").maxInFlight(100).timeout(Duration.ofSeconds(60)),
              call -> {
                long offset = call.message().origin().offset();
                // A minimal stage cannot be cancelled, so the late answer does come.
                return offset > 0
                    ? CompletableFuture.completedStage(offset)
                    : new CompletableFuture<Long>()
                        .completeOnTimeout(offset, 70, TimeUnit.SECONDS)
                        .minimalCompletionStage();
              })
          .write(Topic.json("out", Long.class));
      return job;
    }
  }

  @Test
  @Timeout(600)
  void fetchingPausesAndTheCallHasOneOutcome() throws Exception {
    kafka.createTopic("in", 1);
    String value = "x".repeat(1_000);
    for (int sent = 0; sent < RECORDS; sent += 50_000) {
      kafka.send(Collections.nCopies(50_000, new ProducerRecord<>("in", "k", value)));
    }
    var process =
        semel(
            List.of(
                "run",
                "job",
                "--to-end",
                "--jar",
                TopologyJar.of(scratch, Job.class).toString(),
                "--state-dir",
                scratch.resolve("a").toString()),
            "-Xmx128m");

    process.awaitLog("waits for the record at topic in, partition 0, offset 0");
    assertThat(kafka.committed("job")).isBetween(1L, 10_000L);
    assertThat(process.awaitExit(Duration.ofMinutes(8))).as(process.err()).isZero();

    assertThat(kafka.read("job-dead-letters"))
        .singleElement()
        .satisfies(
            letter -> {
              assertThat(header(letter, "semel.offset")).isEqualTo("0");
              assertThat(header(letter, "semel.cause")).contains("60000 ms");
            });
    assertThat(kafka.values("out").equals(PipelineTest.numbers(1, RECORDS))).isTrue();
  }
}
