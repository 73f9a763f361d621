package dev.semel.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.kafka.Cluster.TopicInfo;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class SeenTopicsTest {
  private static final TopicInfo OLD = new TopicInfo(new Uuid(1, 1), 2, 1);
  private static final TopicInfo GROWN = new TopicInfo(OLD.id(), 3, 1);
  private static final TopicInfo RECREATED = new TopicInfo(new Uuid(1, 2), 1, 1);
  private static final long LATER = Cluster.USUAL_LAG.toNanos();

  private final SeenTopics seen = new SeenTopics();

  @Test
  void aLaggingBrokerCannotHideGrowth() {
    seen.update("t", OLD, 0);

    assertThat(seen.update("t", GROWN, 0)).isEqualTo(GROWN);
    assertThat(seen.update("t", OLD, 0)).isEqualTo(GROWN);
  }

  @Test
  void aLaggingBrokerCannotHideThatATopicWasRecreated() {
    seen.update("t", OLD, 0);

    seen.update("t", RECREATED, 0);
    seen.update("t", OLD, 1);
    assertThat(seen.inDoubt("t")).isTrue();
    assertThat(seen.update("t", RECREATED, LATER)).isEqualTo(RECREATED);
    assertThat(seen.update("t", OLD, LATER)).isEqualTo(RECREATED);
    assertThat(seen.inDoubt("t")).isFalse();
  }

  @Test
  void norCanItBringBackATopicThatThisClientNeverSaw() {
    seen.recall("t", RECREATED.id(), 0);

    seen.update("t", OLD, 0);
    assertThat(seen.inDoubt("t")).isTrue();
    assertThat(seen.update("t", RECREATED, LATER)).isEqualTo(RECREATED);
    assertThat(seen.inDoubt("t")).isFalse();
  }

  @Test
  void aDeletedTopicStaysGoneButOneThatWasOnlyMissedMayReturn() {
    seen.update("t", OLD, 0);
    seen.missed("t");
    assertThat(seen.update("t", OLD, 0)).isEqualTo(OLD);

    seen.deleted("t");
    assertThat(seen.update("t", OLD, 0)).isNull();
    assertThat(seen.update("t", RECREATED, 0)).isEqualTo(RECREATED);
  }
}
