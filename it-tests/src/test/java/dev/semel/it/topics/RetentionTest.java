package dev.semel.it.topics;

import static dev.semel.it.TestKafka.header;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.semel.Aggregate;
import dev.semel.Message;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.it.TestKafka;
import dev.semel.window.EventTime;
import dev.semel.window.Windows;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Old records, on a broker that looks for expired ones ten times a second. */
class RetentionTest extends PipelineTest {
  private static final String ORIGINAL = "semel.original-timestamp";

  private static TestKafka eager;

  private final long now = System.currentTimeMillis();
  private final long monthAgo =
      Instant.ofEpochMilli(ago(30)).truncatedTo(ChronoUnit.MINUTES).toEpochMilli();

  RetentionTest() {
    super(eager);
  }

  @BeforeAll
  static void startBroker(@TempDir Path directory) {
    eager =
        new TestKafka(
            directory,
            Map.of("log.retention.check.interval.ms", "100", "log.initial.task.delay.ms", "0"));
  }

  @AfterAll
  static void stopBroker() {
    eager.close();
  }

  @BeforeEach
  void createInput() {
    kafka.createTopic(input, 1, Map.of("retention.ms", "-1"));
  }

  private long ago(int days) {
    return now - Duration.ofDays(days).toMillis();
  }

  private void sendAt(long timestamp, String value) {
    kafka.send(List.of(new ProducerRecord<>(input, 0, timestamp, "a", value)));
  }

  /** The second of two checks has begun, and so the first has been through every topic. */
  private void awaitRetentionCheck() {
    for (int check = 0; check < 2; check++) {
      TopicPartition probe = new TopicPartition(name + "-probe" + check, 0);
      kafka.createTopic(probe.topic(), 1);
      kafka.send(List.of(new ProducerRecord<>(probe.topic(), 0, monthAgo, "a", "1")));
      eventually(
          () ->
              assertThat(
                      Wait.get(
                              kafka
                                  .admin()
                                  .listOffsets(Map.of(probe, OffsetSpec.earliest()))
                                  .partitionResult(probe))
                          .offset())
                  .isOne());
    }
  }

  @ParameterizedTest
  @CsvSource({"exactly_once", "at_least_once"})
  void aReaderFindsTheCopiesOfMonthOldRecords(String guarantee) throws Exception {
    sendAt(monthAgo, "1");
    sendAt(monthAgo + 1, "2");

    runToEnd(copying(), "processing.guarantee", guarantee);
    awaitRetentionCheck();

    assertThat(kafka.read(output))
        .allMatch(copy -> copy.timestamp() >= now)
        .extracting(ConsumerRecord::value, copy -> header(copy, ORIGINAL))
        .containsExactly(tuple("1", "" + monthAgo), tuple("2", "" + (monthAgo + 1)));
  }

  @Test
  void laterPipelinesGoByTheOriginalTime() throws Exception {
    sendAt(monthAgo, "1");
    sendAt(monthAgo + 1_000, "2");
    sendAt(monthAgo + 60_000, "4");
    Topic<String, Long> again = Topic.json(name + "-again", Long.class);
    Topic<String, Long> archive = Topic.json(name + "-archive", Long.class);
    kafka.createTopic(archive.name(), 1, Map.of("retention.ms", "-1"));
    Pipeline second = Pipeline.named(name + "b");
    second.read(numbersOut).shuffle(Topic.json("moved", Long.class)).write(again);
    Pipeline third = Pipeline.named(name + "c");
    var numbers = third.read(again, EventTime.ofTimestamps());
    numbers.write(archive);
    numbers
        .window("sums", Windows.tumbling(Duration.ofMinutes(1)), Aggregate.sum(n -> n))
        .map(minute -> List.of(minute.start().toEpochMilli() - monthAgo, minute.value()).toString())
        .write(Topic.json(name + "-sums", String.class));

    runToEnd(copying());
    runToEnd(second);
    awaitRetentionCheck();
    runToEnd(third);

    eventually(
        () ->
            assertThat(kafka.values(name + "-sums"))
                .containsExactly("\"[0, 3]\"", "\"[60000, 4]\""));
    assertThat(kafka.read(again.name()))
        .hasSize(3)
        .allSatisfy(copy -> assertThat(copy.headers().headers(ORIGINAL)).hasSize(1));
    assertThat(kafka.read(archive.name()))
        .allSatisfy(copy -> assertThat(copy.headers()).isEmpty())
        .extracting(ConsumerRecord::timestamp)
        .containsExactly(monthAgo, monthAgo + 1_000, monthAgo + 60_000);
  }

  @ParameterizedTest(name = "{0}={1}, {2} days old")
  @CsvSource(
      delimiter = ';',
      value = {
        "retention.ms; 604800000; 3; true",
        "retention.ms; 604800000; 4; false",
        "retention.ms; 3600000; 1; false",
        "cleanup.policy; compact; 30; true",
        "cleanup.policy; compact,delete; 30; false"
      })
  void aRecordKeepsItsTimestampWhileHalfOfTheRetentionIsLeft(
      String setting, String value, int days, boolean kept) throws Exception {
    kafka.createTopic(output, 1, Map.of(setting, value));
    sendAt(ago(days), "1");

    runToEnd(copying());

    awaitOutput(List.of("1"));
    var copy = kafka.read(output).get(0);
    assertThat(copy.timestamp())
        .isBetween(kept ? ago(days) : now, kept ? ago(days) : Long.MAX_VALUE);
    assertThat(header(copy, ORIGINAL)).isEqualTo(kept ? null : "" + ago(days));
  }

  @Test
  void aNewTimestampReplacesTheOriginalOne() throws Exception {
    kafka.send(
        List.of(
            new ProducerRecord<>(
                input,
                0,
                "a",
                "1",
                List.of(
                    new RecordHeader(ORIGINAL, ("" + monthAgo).getBytes(UTF_8)),
                    new RecordHeader("trace", "t".getBytes(UTF_8))))));
    pipeline
        .read(numbersIn)
        .messages()
        .map(Message::timestampMillis)
        .setTimestamp(unused -> ago(1))
        .write(numbersOut);

    runToEnd(pipeline);

    awaitOutput(List.of("" + monthAgo));
    var copy = kafka.read(output).get(0);
    assertThat(copy.timestamp()).isEqualTo(ago(1));
    assertThat(copy.headers()).extracting(each -> each.key()).containsExactly("trace");
  }

  @Test
  void aRetentionThatIsLoweredWhileItRunsIsNoticed() {
    kafka.createTopic(output, 1, Map.of("retention.ms", "-1"));
    start(copying());
    sendAt(monthAgo, "1");
    awaitOutput(List.of("1"));

    var week = new ConfigEntry("retention.ms", "604800000");
    Wait.get(
        kafka
            .admin()
            .incrementalAlterConfigs(
                Map.of(
                    new ConfigResource(ConfigResource.Type.TOPIC, output),
                    List.of(new AlterConfigOp(week, AlterConfigOp.OpType.SET))))
            .all());

    eventually(
        () -> {
          sendAt(monthAgo, "2");
          assertThat(kafka.read(output)).anyMatch(copy -> copy.timestamp() >= now);
        });
  }

  @Test
  void anOldRecordOutlastsTheDeadLettersARedriveAndARoute() throws Exception {
    String deadLetters = name + "-dead-letters";
    kafka.createTopic(deadLetters, 1);
    kafka.createTopic(name + "--redrive", 1);
    sendAt(monthAgo, "6");
    runToEnd(dividingBy(0));
    awaitRetentionCheck();
    assertThat(kafka.read(deadLetters)).singleElement().matches(dead -> dead.timestamp() >= now);

    assertThat(command("redrive", "--execute").succeeds()).contains("Fed back 1.");
    runToEnd(dividingBy(2));

    awaitOutput(List.of("3"));
    assertThat(header(kafka.read(output).get(0), ORIGINAL)).isEqualTo("" + monthAgo);
  }

  @Test
  void anOldRecordThatIsLateOutlastsItsTopicsCheck() throws Exception {
    kafka.createTopic(name + "-late", 1);
    sendAt(monthAgo + 120_000, "1");
    sendAt(monthAgo, "2");
    pipeline
        .read(numbersIn, EventTime.ofTimestamps())
        .window("sums", Windows.tumbling(Duration.ofMinutes(1)), Aggregate.sum(n -> n));

    runToEnd(pipeline);
    awaitRetentionCheck();

    assertThat(kafka.values(name + "-late")).containsExactly("2");
  }

  private Pipeline dividingBy(long divisor) {
    Pipeline job = Pipeline.named(name).onFailure(OnFailure.deadLetter());
    job.read(numbersIn).map(n -> n / divisor).route(n -> numbersOut);
    return job;
  }

  @Test
  void deadLettersThatWouldReplaceEachOtherAreRefused() {
    kafka.createTopic(name + "-dead-letters", 1, Map.of("cleanup.policy", "compact"));

    assertThatThrownBy(() -> start(dividingBy(0)))
        .isInstanceOf(SemelException.class)
        .hasMessageContainingAll(name + "-dead-letters", "cleanup.policy=compact", "delete");
  }
}
