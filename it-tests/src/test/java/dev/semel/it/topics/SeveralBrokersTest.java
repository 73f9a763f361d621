package dev.semel.it.topics;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.Aggregate;
import dev.semel.Progress;
import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.harness.Wait;
import dev.semel.internal.control.TopicKind;
import dev.semel.it.Patience;
import dev.semel.it.PipelineTest;
import dev.semel.it.SemelProcess;
import dev.semel.it.TestKafka;
import dev.semel.it.Web;
import dev.semel.window.EventTime;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three brokers with Kafka's default of one replica, of which the third is away at times. */
class SeveralBrokersTest extends PipelineTest {
  private static TestKafka cluster;
  private static ExtraBroker second;
  private static ExtraBroker third;

  SeveralBrokersTest() {
    super(cluster);
  }

  @BeforeAll
  static void startBrokers(@TempDir Path directory) {
    cluster = new TestKafka(directory.resolve("1"));
    second = new ExtraBroker(cluster, 2, directory.resolve("2"));
    third = new ExtraBroker(cluster, 3, directory.resolve("3"));
    second.start();
  }

  @BeforeEach
  void startTheThird() {
    third.start();
  }

  @AfterAll
  static void stopBrokers() {
    third.stop();
    second.stop();
    cluster.close();
  }

  /** Gives each partition one replica, on the broker that is named for it. */
  private void place(String topic, Map<String, String> config, int first, int second) {
    var wanted = new NewTopic(topic, Map.of(0, List.of(first), 1, List.of(second))).configs(config);
    Wait.get(kafka.admin().createTopics(List.of(wanted)).all());
    Wait.retrying("the topic " + topic, () -> kafka.endOffsets(topic));
  }

  private void send(int partition, long value) {
    kafka.send(List.of(new ProducerRecord<>(input, partition, "k" + partition, "" + value)));
  }

  private void awaitOutputs(List<String> ofFirst, List<String> ofSecond) {
    eventually(
        () ->
            assertThat(kafka.valuesByKey(output)).isEqualTo(Map.of("k0", ofFirst, "k1", ofSecond)));
  }

  @Test
  void allElseGoesOnWhileAnInputPartitionHasNoLeader() throws Exception {
    place(input, Map.of(), 1, 3);
    send(0, 0);
    send(1, 0);
    runToEnd(counting());
    send(1, 0);
    third.stop();

    Running running = start(counting());
    send(0, 0);

    awaitOutputs(numbers(1, 3), numbers(1, 2));
    assertThat(running.progress()).extracting(Progress::partition).containsExactly(first);
    JsonNode status = Web.parse(command("status", "--json").succeeds());
    assertThat(status.at("/partitions/0/end").asLong()).isEqualTo(2);
    assertThat(status.at("/partitions/1/committed").asLong()).isOne();
    assertThat(status.at("/partitions/1/end").isNull()).isTrue();
    assertThat(status.at("/partitions/1/lag").isNull()).isTrue();
    assertThat(status.get("holds").toString()).contains("No leader answers for " + input + "-1");

    third.start();
    awaitOutputs(numbers(1, 3), numbers(1, 3));
  }

  @Test
  @Tag("chaos")
  void allElseGoesOnWhileAChangelogPartitionHasNoLeader() throws Exception {
    place(input, Map.of(), 1, 1);
    place(changelog, Map.of("cleanup.policy", "compact"), 1, 3);
    send(0, 0);
    send(1, 0);
    runToEnd(counting());
    third.stop();

    start(counting(), "state.dir", scratch.resolve("b"));
    send(0, 0);
    send(1, 0);

    awaitOutputs(numbers(1, 3), numbers(1, 2));
    assertThat(command("status").succeeds()).contains("No leader answers for " + changelog + "-1");
    List<String> tail =
        List.of(
            "tail",
            changelog,
            "--to-end",
            "--set=connect.timeout.ms=10000",
            "--bootstrap-server",
            kafka.servers());
    assertThat(SemelProcess.start(scratch, tail).fails())
        .contains("No leader answers for " + changelog + "-1.");
    assertThat(logged()).contains("The task " + input + "-1 waits for a leader of [" + changelog);

    third.start();
    awaitOutputs(numbers(1, 3), numbers(1, 3));
  }

  @Test
  @Tag("chaos")
  void aPartitionWithNoLeaderIsNotIdle() throws Exception {
    pipeline
        .read(numbersIn, EventTime.<Long>of(n -> n).idleAfter(Duration.ofSeconds(1)))
        .keyBy(n -> "all")
        .shuffle(Topic.json("all", Long.class))
        .window("count", Windows.tumbling(Duration.ofSeconds(1)), Aggregate.count())
        .map(Windowed::value)
        .write(numbersOut);
    place(input, Map.of(), 1, 3);
    start(pipeline);
    eventually(() -> assertThat(kafka.offsets(name)).hasSize(4));
    third.stop();

    send(0, 100);
    send(0, 5_000);
    eventually(() -> assertThat(kafka.offsets(name).get(first).offset()).isEqualTo(2));
    throughout(Duration.ofSeconds(8), () -> assertThat(kafka.values(output)).isEmpty());
    assertThat(command("status").succeeds())
        .contains("No leader answers for " + input + "-1", "It has no leader")
        .doesNotContain("records left to read");

    third.start();
    eventually(() -> assertThat(kafka.values(output)).startsWith("1"));
  }

  @Test
  @Tag("chaos")
  void nothingIsLostWhileAShufflePartitionHasNoLeader() throws Exception {
    pipeline
        .read(numbersIn)
        .keyBy(n -> n == 0 ? "a" : "d")
        .shuffle(Topic.json("moved", Long.class))
        .aggregate("count", Aggregate.count())
        .write(numbersOut);
    place(input, Map.of(), 1, 1);
    place(name + "--moved-shuffle", TopicKind.SHUFFLE.needed(), 1, 3);
    runToEnd(pipeline, "replication.factor", "2");
    third.stop();

    start(pipeline);
    send(0, 0);
    eventually(() -> assertThat(kafka.valuesByKey(output)).containsOnlyKeys("a"));
    send(0, 1);
    send(0, 0);
    // Long enough for a transaction to time out.
    throughout(
        Duration.ofSeconds(25), () -> assertThat(kafka.valuesByKey(output)).containsOnlyKeys("a"));

    third.start();
    eventually(
        () ->
            assertThat(kafka.valuesByKey(output))
                .isEqualTo(Map.of("a", numbers(1, 3), "d", numbers(1, 2))));
  }

  @Test
  @Tag("chaos")
  void noRowIsMissedWhileALookupPartitionHasNoLeader() throws Exception {
    String table = name + "-table";
    pipeline
        .read(numbersIn)
        .lookup(Topic.json(table, Long.class), n -> "d", (n, row) -> row == null ? -1 : row)
        .write(numbersOut);
    place(input, Map.of(), 1, 1);
    place(table, Map.of("cleanup.policy", "compact"), 1, 3);
    kafka.send(List.of(new ProducerRecord<>(table, 1, "d", "7")));
    third.stop();

    start(pipeline);
    send(0, 0);
    // Longer than a question waits for an election.
    throughout(Duration.ofSeconds(25), () -> assertThat(kafka.values(output)).isEmpty());

    third.start();
    awaitOutput(List.of("7"));
  }

  @Test
  @Tag("chaos")
  void aStartSaysWhatToDoIfTheControlTopicHasNoLeader() {
    place(input, Map.of(), 1, 1);
    place(name + "-control", Map.of("cleanup.policy", "compact"), 3, 3);
    third.stop();

    assertThat(failureOf(counting()))
        .hasMessageContainingAll("No leader answers for " + name + "-control-0", "try again");
  }

  @Test
  void newTopicsGetThreeReplicasUnlessFewerAreAskedFor() throws Exception {
    Path rows = Files.writeString(scratch.resolve("rows.jsonl"), "{\"n\":1}\n");
    List<String> load =
        List.of(
            "load", "" + rows, "--topic", name + "-rows", "--bootstrap-server", kafka.servers());
    SemelProcess loader = SemelProcess.start(scratch, Patience.addedTo(load));
    place(input, Map.of(), 1, 1);
    runToEnd(counting());
    loader.succeeds();
    assertThat(List.of(changelog, output, name + "-control", name + "-rows"))
        .allSatisfy(topic -> assertThat(replicas(topic)).as(topic).isEqualTo(3));

    pipeline
        .read(numbersIn)
        .aggregate("count", Aggregate.count())
        .write(Topic.json(name + "-one", Long.class));
    runToEnd(pipeline, "replication.factor", "1");
    assertThat(replicas(name + "-one")).isOne();
  }

  private int replicas(String topic) {
    return Wait.retrying(
        "the topic " + topic,
        () ->
            kafka
                .admin()
                .describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .partitions()
                .get(0)
                .replicas()
                .size());
  }
}
