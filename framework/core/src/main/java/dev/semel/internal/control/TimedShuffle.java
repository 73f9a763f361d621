package dev.semel.internal.control;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.watermark.Outlook;
import dev.semel.internal.watermark.Promise;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A shuffle with event time, as its tasks' stamps show it.
 *
 * @param senders one input of each task that sends to it
 */
public record TimedShuffle(
    String topic, List<TopicPartition> partitions, List<TopicPartition> senders) {
  public static List<TimedShuffle> allOf(
      Plan plan, Function<List<String>, List<TopicPartition>> partitionsOf) {
    return plan.stages().stream()
        .flatMap(stage -> stage.received().stream())
        .filter(ShuffleSpec::timed)
        .map(
            shuffle ->
                new TimedShuffle(
                    shuffle.topic().name(),
                    partitionsOf.apply(List.of(shuffle.topic().name())),
                    partitionsOf.apply(
                        plan.sendersTo(shuffle).stream()
                            .map(sender -> sender.timedInputs().get(0))
                            .toList())))
        .toList();
  }

  /**
   * Returns whether the receivers have reached the watermark that the senders promise. That an
   * empty shuffle does not show, since a promise is no record.
   */
  public boolean timeHasArrived(Function<TopicPartition, @Nullable OffsetAndMetadata> committed) {
    long promised =
        senders.stream()
            .filter(sender -> !Stamp.timeOf(committed.apply(sender)).closed())
            .mapToLong(sender -> promiseIn(committed.apply(sender)))
            .min()
            .orElse(TimeStatus.NO_TIME);
    return partitions.stream()
        .allMatch(partition -> Stamp.timeOf(committed.apply(partition)).watermark() >= promised);
  }

  private long promiseIn(@Nullable OffsetAndMetadata offset) {
    Outlook outlook = Outlook.decode(offset == null ? null : offset.metadata());
    Promise promise = outlook.promises().get(Stamp.idOf(topic));
    return promise == null ? TimeStatus.NO_TIME : promise.watermark();
  }
}
