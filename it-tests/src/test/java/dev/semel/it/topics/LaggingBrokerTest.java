package dev.semel.it.topics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.chaos.proxy.LaggingBroker;
import dev.semel.harness.Ports;
import dev.semel.harness.Wait;
import dev.semel.it.Patience;
import dev.semel.it.PipelineTest;
import dev.semel.it.SemelProcess;
import dev.semel.it.TestKafka;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Any broker may be asked about a topic, also one that has not heard the latest. */
class LaggingBrokerTest extends PipelineTest {
  private static final int ANSWERS = 4;

  private static LaggingBroker broker;
  private static TestKafka behind;

  LaggingBrokerTest() {
    super(behind);
  }

  @BeforeAll
  static void startBroker(@TempDir Path directory) {
    int port = Ports.free();
    broker = new LaggingBroker(port);
    behind =
        new TestKafka(
            directory, port, Map.of("advertised.listeners", "PLAINTEXT://" + broker.address()));
  }

  @AfterAll
  static void stopBroker() {
    behind.close();
    broker.close();
  }

  @BeforeEach
  void sendOne() {
    kafka.createTopic(input, 2);
    sendNumbers(0, 1, 1);
  }

  @Test
  void aStartOutlastsAnUnknownInputOrChangelogAndAnOldCount() throws Exception {
    broker.forget(input, ANSWERS);
    runToEnd(counting());
    assertThat(broker.answersLeft()).isZero();

    broker.forget(changelog, ANSWERS);
    runToEnd(counting());
    assertThat(broker.answersLeft()).isZero();

    sendNumbers(1, 2, 1);
    broker.shrink(input, ANSWERS);
    runToEnd(counting());
    assertThat(broker.answersLeft()).isZero();
    awaitCounts(1, 2);
  }

  /** A new key has the topics verified before its commit. */
  @Test
  void aRunningPipelineOutlastsUnknownTopicsAndAnOldCount() {
    start(counting());
    awaitCounts(1, 1);
    int keys = 1;
    for (Runnable lag :
        List.<Runnable>of(
            () -> broker.forget(input, ANSWERS),
            () -> broker.forget(changelog, ANSWERS),
            () -> broker.forget(output, ANSWERS),
            () -> broker.shrink(input, 1))) {
      lag.run();
      kafka.send(input, "k" + keys++, "0");
      eventually(() -> assertThat(broker.answersLeft()).isZero());
      awaitCounts(keys, 1);
    }
  }

  @Test
  void theIdOfAnEarlierTopicOfThatNameStopsNeitherAStartNorARun() throws Exception {
    runToEnd(counting());
    broker.giveOldId(changelog, ANSWERS);
    start(counting());
    kafka.send(input, "k1", "0");
    awaitCounts(2, 1);
    assertThat(broker.answersLeft()).isZero();

    broker.giveOldId(input, ANSWERS);
    kafka.send(input, "k2", "0");
    eventually(() -> assertThat(broker.answersLeft()).isZero());
    kafka.send(input, "k3", "0");
    awaitCounts(4, 1);
  }

  @Test
  void nothingIsCommittedWhileATopicIsInDoubt() {
    Running running = start(counting());
    awaitCounts(1, 1);

    broker.forget(input, Integer.MAX_VALUE);
    Wait.get(kafka.admin().deleteTopics(List.of(input)).all());
    Wait.get(kafka.admin().createTopics(List.of(new NewTopic(input, 2, (short) 1))).all());
    sendNumbers(0, 20, 10);
    eventually(() -> assertThat(broker.answersLeft()).isLessThan(Integer.MAX_VALUE - 10));
    broker.forget(input, 0);

    assertThat(failureOf(running)).hasMessageContaining(input + " was deleted and created again");
    assertThat(kafka.values(output)).containsExactly("1");
  }

  /** The answers come at most five a second, so they outlast the limit on a step. */
  @Test
  void aRouteToANewTopicWaitsForTheClusterAndNoStepIsBlamed() {
    broker.forget(output, 25);
    pipeline.read(numbersIn).route(n -> Topic.json(output, Long.class));

    Running running = start(pipeline, "max.poll.interval.ms", 3_000);

    eventually(() -> assertThat(broker.answersLeft()).isZero());
    sendNumbers(1, 2, 1);
    awaitOutput(numbers(0, 2));
    assertThat(running.progress()).hasSize(2);
  }

  @Test
  @Tag("chaos")
  void commandsOutlastAnUnknownTopic() throws Exception {
    runToEnd(counting());

    broker.forget(name + "-control", ANSWERS);
    assertThat(command("status").succeeds()).contains("with a lag of 0");
    assertThat(broker.answersLeft()).isZero();

    broker.forget(changelog, ANSWERS);
    assertThat(command("replay", "--to", "latest", "--keep-state").succeeds())
        .contains("State is kept");
    assertThat(broker.answersLeft()).isZero();

    broker.forget(output, ANSWERS);
    List<String> tail = List.of("tail", output, "--to-end", "--bootstrap-server", kafka.servers());
    assertThat(SemelProcess.start(scratch, Patience.addedTo(tail)).succeeds()).hasLineCount(1);
    assertThat(broker.answersLeft()).isZero();
  }
}
