package dev.semel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A dead letter takes effect once, whatever becomes of the redrive topic and the stamps. */
@Order(2)
class RedriveOnceTest extends PipelineTest {
  private final TopicPartition redrives = new TopicPartition(name + "--redrive", 0);
  private volatile boolean mended;

  @BeforeEach
  void createTopics() {
    kafka.createTopic(input, 2);
    kafka.createTopic(redrives.topic(), 1);
  }

  private long checked(long number) {
    if (number >= 100 && !mended) {
      throw new IllegalArgumentException("Too large.");
    }
    return number;
  }

  private Pipeline summing() {
    Pipeline job = Pipeline.named(name).onFailure(OnFailure.deadLetter());
    job.read(numbersIn)
        .map(this::checked)
        .aggregate("sum", Aggregate.sum(n -> n))
        .write(numbersOut);
    return job;
  }

  /** Leaves the numbers from 100 on as dead letters, and mends the step. */
  private void runBroken(Pipeline job, String... numbers) throws InterruptedException {
    for (String number : numbers) {
      kafka.send(input, "a", number);
    }
    runToEnd(job);
    mended = true;
  }

  private String redrive(String... flags) {
    return command("redrive", flags).succeeds();
  }

  private String placeOf(int letter) {
    var dead = kafka.read(name + "-dead-letters").get(letter);
    return dead.partition() + ":" + dead.offset();
  }

  /** Moves the start of the log to its end, as retention does. */
  private void expireTheCopies() {
    eventually(() -> assertThat(kafka.read(redrives.topic())).isNotEmpty());
    Wait.get(kafka.admin().deleteRecords(Map.of(redrives, RecordsToDelete.beforeOffset(-1))).all());
  }

  /** Sets each offset to what it is, as kafka-consumer-groups.sh would: with no metadata. */
  private void eraseTheStamps() {
    var bare =
        kafka.offsets(name).entrySet().stream()
            .collect(
                Collectors.toMap(
                    Map.Entry::getKey, own -> new OffsetAndMetadata(own.getValue().offset())));
    Wait.get(kafka.admin().alterConsumerGroupOffsets(name, bare).all());
  }

  @Test
  void aLetterIsNotRedrivenAgainOnceItsCopyHasExpired() throws Exception {
    runBroken(summing(), "1", "100");
    redrive("--execute");
    runToEnd(summing());
    expireTheCopies();

    String again = redrive("--execute");
    kafka.send(input, "a", "2");
    runToEnd(summing());

    assertThat(again).contains("1 redriven before");
    awaitOutput(List.of("1", "101", "103"));
  }

  @Test
  void aCopyThatExpiresUnreadStopsNothingAndIsMadeAgain() throws Exception {
    runBroken(summing(), "1", "100");
    redrive("--execute");
    expireTheCopies();

    runToEnd(summing());
    assertThat(logged()).contains("of the topic " + redrives.topic() + " were deleted");
    assertThat(redrive("--execute")).contains("Fed back 1.");
    runToEnd(summing());

    awaitOutput(List.of("1", "101"));
  }

  @Test
  void noCopyIsMadeWhileATaskMayStillHoldTheExpiredOne() throws Exception {
    runBroken(summing(), "1", "100");
    Running running = start(summing());
    awaitPartitions(running, 2);
    running.pause();
    redrive("--execute");
    expireTheCopies();

    assertThat(command("redrive", "--execute").fails()).contains("has yet to commit");

    running.close();
    redrive("--execute");
    runToEnd(summing());
    awaitOutput(List.of("1", "101"));
  }

  @ParameterizedTest(name = "then a replay: {0}")
  @ValueSource(booleans = {false, true})
  void offsetsThatAreSetByHandNeitherSkipNorRepeatALetter(boolean replayed) throws Exception {
    runBroken(summing(), "1", "100", "1000");
    redrive("--letter", placeOf(0), "--execute");
    runToEnd(summing());
    redrive("--execute");

    eraseTheStamps();
    if (replayed) {
      command("replay", "--to", "latest", "--keep-state", "--execute").succeeds();
    }
    runToEnd(summing());
    eraseTheStamps();
    kafka.send(input, "a", "2");
    runToEnd(summing());

    eventually(() -> assertThat(kafka.values(output)).endsWith("1103"));
    assertThat(kafka.values(output)).containsExactly("1", "101", "1101", "1103");
  }

  @Test
  void eachTaskOfEachStatelessStageFindsItsOwnPlace() throws Exception {
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(numbersIn)
        .map(n -> n % 2 == 0 ? checked(n) : n)
        .shuffle(Topic.json("moved", Long.class), 1)
        .map(this::checked)
        .write(numbersOut);
    kafka.send(
        List.of(
            new ProducerRecord<>(input, 0, "a", "100"),
            new ProducerRecord<>(input, 1, "a", "200"),
            new ProducerRecord<>(input, 0, "a", "301")));
    runBroken(pipeline);
    redrive("--execute");
    eraseTheStamps();
    runToEnd(pipeline);

    eraseTheStamps();
    kafka.send(input, "a", "1");
    runToEnd(pipeline);

    eventually(() -> assertThat(kafka.values(output)).contains("1"));
    assertThat(kafka.values(output)).containsExactlyInAnyOrder("100", "200", "301", "1");
  }

  @Test
  void aLetterWithNeitherCopyNorReceiptLeftIsRedrivenOnlyIfAskedFor() throws Exception {
    runBroken(summing(), "1", "100");
    redrive("--execute");
    runToEnd(summing());
    kafka.deleteTopic(name + "--receipts");
    eraseTheStamps();
    runToEnd(summing());
    expireTheCopies();

    assertThat(redrive("--execute")).contains("1 that may have been redriven", "nothing to feed");
    awaitOutput(List.of("1", "101"));
    assertThat(redrive("--doubtful", "--execute")).contains("Fed back 1.");
  }
}
