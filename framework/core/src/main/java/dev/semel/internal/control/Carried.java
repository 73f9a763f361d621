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
 */
public record Carried(long redriven, long watermark) {
  static final Carried NOTHING = new Carried(0, TimeStatus.NO_TIME);

  static Carried of(Outline.Part stage, int task, Map<TopicPartition, OffsetAndMetadata> offsets) {
    long redriven = 0;
    long watermark = Long.MAX_VALUE;
    for (String topic : stage.inputs()) {
      OffsetAndMetadata offset = offsets.get(new TopicPartition(topic, task));
      Stamp stamp = offset == null ? null : Stamp.decode(offset.metadata());
      redriven = Math.max(redriven, stamp == null ? 0 : stamp.redriven());

      long own = Stamp.timeOf(offset).watermark();
      watermark = own == TimeStatus.NO_TIME ? watermark : Math.min(watermark, own);
    }
    return new Carried(redriven, watermark == Long.MAX_VALUE ? TimeStatus.NO_TIME : watermark);
  }

  Carried atLeast(Carried other) {
    return new Carried(Math.max(redriven, other.redriven), Math.max(watermark, other.watermark));
  }
}
