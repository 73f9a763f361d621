package dev.semel.it.topics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.state.State;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** What stops a pipeline before it can give a wrong result. */
class RefusalTest extends PipelineTest {
  @Test
  void aBrokerThatDoesNotAnswerIsNamedAndTheStateDirectoryIsFreed() throws Exception {
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + silent.getLocalPort();

      assertThat(failureOf(copying(), "bootstrap.servers", address, "connect.timeout.ms", 500))
          .hasMessageContaining("No Kafka broker answered at " + address);
    }
    kafka.createTopic(input, 1);
    runToEnd(copying());
  }

  @Test
  void aMissingInputIsNamedAndNothingIsCreated() {
    assertThat(failureOf(counting()))
        .hasMessageContaining("topic " + input + ", which does not exist");
    assertThat(kafka.topics()).noneMatch(topic -> topic.startsWith(name + "-"));
  }

  @Test
  void settingsThatOnlyTheBrokerCanRefuseAreNamed() {
    kafka.createTopic(input, 1);

    assertThat(failureOf(copying(), "transaction.timeout.ms", 3_600_000))
        .hasMessageContaining("transaction.max.timeout.ms");
    assertThat(failureOf(copying(), "session.timeout.ms", 300))
        .hasMessageContaining("group.min.session.timeout.ms");
  }

  @Test
  void aStateDirectoryInUseIsNamedAndItsHolderGoesOn() {
    kafka.createTopic(input, 1);
    start(counting());

    assertThat(failureOf(counting())).hasMessageContainingAll(scratch.toString(), "in use");
    sendNumbers(0, 2, 1);
    awaitCounts(1, 2);
  }

  @Test
  void aCommittedOffsetThatHasLeftTheLogStopsThePipelineUntilSomeoneMovesIt() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 3, 1);
    runToEnd(copying());
    sendNumbers(3, 10, 1);
    deleteBefore(8);

    assertThat(failureOf(copying()))
        .hasMessageContainingAll("offset 3 of topic " + input + ", partition 0", "starts at 8");
    setOffset(8);
    runToEnd(copying());
    awaitOutput(List.of("0", "1", "2", "8", "9"));
  }

  @Test
  void recordsDeletedUnderARunningPipelineStopIt() throws Exception {
    kafka.createTopic(input, 1);
    Running running = start(copying(), "fetch.max.wait.ms", 10, "max.partition.fetch.bytes", 1);
    awaitPartitions(running, 1);
    running.pause();
    // In many batches, so that a fetch that was already under way cannot have brought them all.
    numbers(0, 10).forEach(n -> kafka.send(input, "k", n));
    deleteBefore(8);
    running.resume();

    assertThatThrownBy(running::await).hasMessageContainingAll(input, "no longer in the log");
    assertThat(kafka.values(output)).doesNotContain("8");
  }

  @Test
  void anOffsetBeyondTheEnd() throws Exception {
    kafka.createTopic(input, 1);
    runToEnd(copying());
    setOffset(50);

    assertThatThrownBy(start(copying())::await).hasMessageContainingAll("offset 50", "ends at 0");
  }

  @Test
  void lostOffsetsAreNotTakenForAFirstStart() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 3, 1);
    runToEnd(copying());
    Wait.get(kafka.admin().deleteConsumerGroupOffsets(name, Set.of(first)).all());

    assertThat(failureOf(copying()))
        .hasMessageContainingAll("has committed before", input, "is gone");
    awaitOutput(numbers(0, 3));
  }

  @Test
  void aDeletedChangelogOrControlTopic() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 3, 1);
    runToEnd(counting());

    kafka.deleteTopic(changelog);
    assertThat(failureOf(counting())).hasMessageContaining(changelog + " was deleted");
    kafka.deleteTopic(name + "-control");
    assertThat(failureOf(counting())).hasMessageContainingAll(name + "-control", "was deleted");
  }

  @Test
  void aChangelogThatEndsShortOfWhatWasCommitted() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 10, 10);
    runToEnd(counting());
    String stamp = kafka.offsets(name).get(first).metadata();
    long reach = Long.parseLong(stamp.replaceAll(".* changelog=\\S+:(\\d+).*", "$1"));
    assertThat(reach).isBetween(10L, kafka.endOffsets(changelog).values().iterator().next());
    // One broker cannot be made to truncate a log, so the stamp is made to ask for more.
    var further = new OffsetAndMetadata(10, stamp.replaceAll("(?<=:)\\d+(?= state=)", "500"));
    Wait.get(kafka.admin().alterConsumerGroupOffsets(name, Map.of(first, further)).all());

    assertThatThrownBy(start(counting(), "state.dir", scratch.resolve("empty"))::await)
        .hasMessageContainingAll(changelog, "no longer has offset 499");
  }

  @Test
  void stateWithoutOffsetsEvenIfTheControlTopicMissedTheFirstCommit() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 3, 1);
    runToEnd(counting());
    Wait.get(kafka.admin().deleteConsumerGroupOffsets(name, Set.of(first)).all());
    kafka.send(name + "-control", "committed/" + input + "/0", null);

    assertThat(failureOf(counting())).hasMessageContaining("has committed before");
  }

  @Test
  void topicsThatShareStateButNotAPartitionCount() {
    kafka.createTopic(input, 2);
    kafka.createTopic(input + "2", 3);
    pipeline
        .read(numbersIn)
        .merge(pipeline.read(Topic.json(input + "2", Long.class)))
        .aggregate("count", Aggregate.count());

    assertThat(failureOf(pipeline)).hasMessageContainingAll(input + "2 has 3", input + " has 2");
  }

  @Test
  void aStateThatChangedItsKindOrItsStage() throws Exception {
    kafka.createTopic(input, 1);
    runToEnd(counting());
    pipeline.read(numbersIn).mapWithState(State.list("count", Serdes.Long()), (n, list) -> n);
    Pipeline moved = Pipeline.named(name);
    moved.read(numbersIn).inStage("other").aggregate("count", Aggregate.count());

    assertThat(failureOf(pipeline))
        .hasMessageContaining("stored as a value, and is now declared as a list");
    assertThat(failureOf(moved)).hasMessageContaining("inStage(\"" + input + "\")");
    assertThat(kafka.topics()).doesNotContain(name + "--other-changelog");
  }

  @Test
  void aControlTopicOfANewerFormat() throws Exception {
    kafka.createTopic(input, 1);
    runToEnd(copying());
    kafka.send(name + "-control", "something", "{\"format\":3}");

    assertThat(failureOf(copying())).hasMessageContaining("newer Semel, in format 3");
  }

  private void deleteBefore(long offset) {
    Wait.get(
        kafka.admin().deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(offset))).all());
  }

  private void setOffset(long offset) {
    Wait.get(
        kafka
            .admin()
            .alterConsumerGroupOffsets(name, Map.of(first, new OffsetAndMetadata(offset)))
            .all());
  }
}
