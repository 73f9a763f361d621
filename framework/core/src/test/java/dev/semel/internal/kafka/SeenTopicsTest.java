package dev.semel.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.kafka.Cluster.TopicInfo;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class SeenTopicsTest {
  private static final TopicInfo OLD = new TopicInfo(new Uuid(1, 1), 2, 1);
  private static final TopicInfo GROWN = new TopicInfo(OLD.id(), 3, 1);
  private static final TopicInfo RECREATED = new TopicInfo(new Uuid(1, 2), 1, 1);

  private final SeenTopics seen = new SeenTopics();

  @Test
  void aLaggingBrokerCannotHideGrowth() {
    seen.update("t", OLD);

    assertThat(seen.update("t", GROWN)).isEqualTo(GROWN);
    assertThat(seen.update("t", OLD)).isEqualTo(GROWN);
  }

  @Test
  void aLaggingBrokerCannotHideThatATopicWasRecreated() {
    seen.update("t", OLD);

    assertThat(seen.update("t", RECREATED)).isEqualTo(RECREATED);
    assertThat(seen.update("t", OLD)).isEqualTo(RECREATED);
  }

  @Test
  void aDeletedTopicStaysGoneButOneThatWasOnlyMissedMayReturn() {
    seen.update("t", OLD);
    seen.missed("t");
    assertThat(seen.update("t", OLD)).isEqualTo(OLD);

    seen.deleted("t");
    assertThat(seen.update("t", OLD)).isNull();
    assertThat(seen.update("t", RECREATED)).isEqualTo(RECREATED);
  }
}
