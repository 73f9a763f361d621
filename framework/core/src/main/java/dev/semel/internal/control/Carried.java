package dev.semel.internal.control;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.plan.Outline;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * What the stamps of a task's earlier inputs said. Its new inputs have no stamps to say it.
 *
 * @param redriven the next offset of the redrive topic
 * @param watermark the greatest of those inputs, which no step has passed
 */
public record Carried(long redriven, long watermark) {
  static final Carried NOTHING = new Carried(0, TimeStatus.NO_TIME);

  static Carried of(Outline.Part stage, int task, Map<TopicPartition, OffsetAndMetadata> offsets) {
    long redriven = 0;
    long watermark = TimeStatus.NO_TIME;
    for (String topic : stage.inputs()) {
      OffsetAndMetadata offset = offsets.get(new TopicPartition(topic, task));
      Stamp stamp = offset == null ? null : Stamp.decode(offset.metadata());
      redriven = Math.max(redriven, stamp == null ? 0 : stamp.redriven());

      watermark = Math.max(watermark, Stamp.timeOf(offset).watermark());
    }
    return new Carried(redriven, watermark);
  }

  Carried atLeast(Carried other) {
    return new Carried(Math.max(redriven, other.redriven), Math.max(watermark, other.watermark));
  }
}
