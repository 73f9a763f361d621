package dev.semel.chaos;

import static dev.semel.chaos.workload.Finding.Kind.STALL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.cluster.Topics;
import dev.semel.chaos.cluster.UncleanElection;
import dev.semel.chaos.history.History;
import dev.semel.chaos.rig.Worker;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A topic changes under a pipeline, so that offsets or state no longer match it. */
class TopicChangeTest extends ScenarioTest {
  private Worker a;
  private Topics topics;
  private TopicPartition input;
  private TopicPartition changelog;

  @BeforeEach
  void processSomeInput() {
    topics = cluster.topics();
    input = new TopicPartition(history.input(), 0);
    changelog = new TopicPartition(history.changelog(), 0);
    a = rig.worker("a").start();
    process();
  }

  @Test
  void aRecreatedInputStopsItBeforeAnyOutput() {
    var before = history.outputs();

    topics.recreate(history.input());
    history.feed(800); // Past its old positions.

    assertThat(a.awaitFailure())
        .containsAnyOf(history.input() + " was deleted", named(input.topic()));
    assertThat(history.outputs()).hasSameSizeAs(before);
  }

  @Test
  void aRecreatedChangelogStopsIt() {
    topics.recreate(history.changelog());
    history.feed(200);

    assertThat(a.awaitFailure()).contains(history.changelog() + " was deleted");
  }

  @Test
  void aGrownInputStopsIt() {
    topics.grow(history.input(), History.PARTITIONS + 1);

    assertThat(a.awaitFailure()).contains(history.input() + " has grown from 4 to 5");
    rig.assertExact();
  }

  /** A task writes to the partition of its own number, so the new one is simply never used. */
  @Test
  void aGrownChangelogDoesNoHarm() {
    topics.grow(history.changelog(), History.PARTITIONS + 1);
    a.kill();
    a.disk().lose();
    a.start();
    history.feed(400);

    rig.assertExact();
  }

  @Test
  void anInputTrimmedPastItsOffsetStopsIt() {
    a.stop();
    history.feed(200);
    topics.trim(input);

    assertThat(a.start().awaitFailure()).contains(named(input), "no longer in the log");
    assertThat(history.check().kinds()).containsExactly(STALL);
  }

  @Test
  void aTrimmedChangelogStopsTheRestoreOfALostStore() {
    a.stop();
    a.disk().lose();
    topics.set(history.changelog(), "cleanup.policy", "delete");
    topics.trim(changelog);
    topics.set(history.changelog(), "cleanup.policy", "compact");

    assertThat(a.start().awaitFailure()).contains(named(changelog), "truncated or trimmed");
  }

  @Test
  void aTruncatedInputStopsIt() {
    UncleanElection.after(cluster, input, this::process);

    assertThat(a.awaitFailure()).contains(named(input), "no longer in the log");
  }

  @Test
  void aTruncatedChangelogStopsIt() {
    UncleanElection.after(cluster, changelog, this::process);
    history.feed(400);

    assertThat(a.awaitFailure()).contains(named(changelog), "truncated");
  }

  private void process() {
    history.feed(400);
    rig.awaitCaughtUp();
  }

  private static String named(TopicPartition partition) {
    return named(partition.topic()) + partition.partition();
  }

  private static String named(String topic) {
    return topic + ", partition ";
  }
}
