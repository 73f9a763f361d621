package dev.semel.it.failure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.harness.Wait;
import dev.semel.internal.failure.DeadLetter;
import dev.semel.it.PipelineTest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The redrive topic does not grow for ever. */
class RedrivePurgeTest extends PipelineTest {
  private static final Duration OLD = Duration.ofHours(25);

  private final String letters = name + "-dead-letters";
  private final String redrives = name + "--redrive";

  private Pipeline refusingBelow(long least) {
    Pipeline job = Pipeline.named(name).onFailure(OnFailure.deadLetter());
    job.read(numbersIn)
        .map(
            n -> {
              if (n < least) {
                throw new IllegalArgumentException("Too small.");
              }
              return n;
            })
        .write(numbersOut);
    return job;
  }

  @BeforeEach
  void leaveFiveDeadLetters() throws InterruptedException {
    kafka.createTopic(input, 1);
    sendNumbers(0, 5, 1);
    runToEnd(refusingBelow(5));
  }

  /** Copies dead letters as the command would have, some time ago. */
  private void redrive(int from, int toExclusive, Duration ago) {
    var id =
        Wait.get(kafka.admin().describeTopics(List.of(letters)).allTopicNames())
            .get(letters)
            .topicId();
    kafka.sendBytes(
        kafka.readBytes(letters).subList(from, toExclusive).stream()
            .map(
                letter ->
                    new ProducerRecord<>(
                        redrives,
                        0,
                        Instant.now().minus(ago).toEpochMilli(),
                        DeadLetter.redriveKey(id, 0, letter.offset()).getBytes(UTF_8),
                        letter.value(),
                        letter.headers()))
            .toList());
  }

  @Test
  void oldCopiesGoOnceTheyAreTakenAndStillCountAsRedriven() throws Exception {
    redrive(0, 4, OLD);
    redrive(4, 5, Duration.ZERO);

    runToEnd(refusingBelow(0));

    assertThat(kafka.values(redrives)).containsExactly("4");
    assertThat(command("redrive").succeeds()).contains("5 redriven before");
    kafka.growTopic(input, 2);
    runToEnd(refusingBelow(0));
    assertThat(kafka.values(output)).containsExactlyInAnyOrderElementsOf(numbers(0, 5));
    assertThat(logged()).doesNotContain("of the topic " + redrives + " were deleted");
  }

  @Test
  void aCopyWithNoReceiptStays() throws Exception {
    redrive(0, 2, OLD);
    runToEnd(refusingBelow(0));
    redrive(2, 5, OLD);
    kafka.createTopic(name + "-other", 1);
    Pipeline other = Pipeline.named(name).onFailure(OnFailure.deadLetter());
    other.read(Topic.json(name + "-other", Long.class)).write(numbersOut);

    runToEnd(other);

    assertThat(kafka.values(redrives)).isEqualTo(numbers(2, 5));
    assertThat(logged()).contains(redrives + " for now. The copy at offset 2 has no receipt");
  }
}
