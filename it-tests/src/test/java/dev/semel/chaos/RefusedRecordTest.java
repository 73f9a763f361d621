package dev.semel.chaos;

import static dev.semel.chaos.workload.Finding.Kind.STALL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.history.Input;
import dev.semel.chaos.history.Op;
import dev.semel.chaos.proxy.Delay;
import dev.semel.chaos.proxy.Step;
import dev.semel.chaos.rig.Worker;
import java.time.Duration;
import java.time.Instant;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One record in the middle of an epoch gives something that Kafka would refuse. */
class RefusedRecordTest extends ScenarioTest {
  private static final Duration AHEAD = Duration.ofDays(1);

  @BeforeEach
  void feedTheRecordsBeforeIt() {
    history.feed(400);
  }

  @Test
  void anOversizedOutputStopsThePipelineOnce() {
    assertStopsAt(history.feed(0, Op.OVERSIZED_OUTPUT), "the limit for topic " + history.output());
  }

  @Test
  void anOversizedStateStopsThePipelineOnce() {
    // Under a key of its own: a value that is replaced within its epoch is never sent.
    Input bad = history.feed(5_000, Op.OVERSIZED_STATE);

    assertStopsAt(bad, "the limit for topic " + history.changelog());
  }

  @Test
  void aFutureDatedOutputStopsThePipelineOnce() {
    assertStopsAt(history.feedDated(0, Instant.now().plus(AHEAD)), "ahead of the clock");
  }

  @Test
  void aFutureDatedRecordDoesNotDateTheChangelog() {
    cluster.topics().set(history.output(), "message.timestamp.after.max.ms", 2 * AHEAD.toMillis());
    history.feedDated(5_000, Instant.now().plus(AHEAD));
    history.feed(400);

    rig.worker("a").start();

    rig.assertExact();
  }

  private void assertStopsAt(Input bad, String reason) {
    var partition = new TopicPartition(history.input(), bad.partition());
    history.feed(400);
    Delay aborts = cluster.proxy().count("a", Step.ABORT);
    Worker a = rig.worker("a").start();

    assertThat(a.awaitFailure())
        .contains(history.input() + ", partition 0, offset " + bad.offset(), reason)
        .doesNotContain(RECOVERS);
    assertThat(aborts.replies()).isZero();
    assertThat(rig.group().offsets()).containsEntry(partition, bad.offset());
    assertThat(history.check().kinds()).containsExactly(STALL);

    rig.group().moveTo(partition, bad.offset() + 1);
    history.forget(bad);
    a.start();
    rig.assertExact();
  }
}
