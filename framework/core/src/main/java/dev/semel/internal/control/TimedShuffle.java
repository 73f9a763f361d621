package dev.semel.internal.control;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.watermark.Outlook;
import dev.semel.internal.watermark.Promise;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * A shuffle with event time, as its tasks' stamps show it.
 *
 * @param senders one input of each task that sends to it
 */
record TimedShuffle(String topic, List<TopicPartition> partitions, List<TopicPartition> senders) {
  /**
   * Returns whether the receivers have reached the watermark that the senders promise. That an
   * empty shuffle does not show, since a promise is no record.
   */
  boolean timeHasArrived(Map<TopicPartition, OffsetAndMetadata> committed) {
    long promised =
        senders.stream()
            .map(sender -> Objects.requireNonNull(committed.get(sender)))
            .filter(offset -> !Stamp.timeOf(offset).closed())
            .map(offset -> Outlook.decode(offset.metadata()))
            .mapToLong(this::promiseIn)
            .min()
            .orElse(TimeStatus.NO_TIME);
    return partitions.stream()
        .allMatch(partition -> Stamp.timeOf(committed.get(partition)).watermark() >= promised);
  }

  private long promiseIn(Outlook outlook) {
    Promise promise = outlook.promises().get(Outlook.idOf(topic));
    return promise == null ? TimeStatus.NO_TIME : promise.watermark();
  }
}
