package dev.semel.internal.kafka;

import dev.semel.SemelException;
import java.util.Collection;
import java.util.Comparator;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The errors for an offset that has left its log, or cannot be had. */
public final class OffsetErrors {
  /** Ends a report of progress that has stood still. */
  public static final String STALLED =
      " There was no progress since the last report. An open transaction can hold readers back;"
          + " kafka-transactions.sh find-hanging shows one that will never end.";

  private static final int MAX_NAMED = 10;

  private OffsetErrors() {}

  /** Returns a sentence on partitions whose offsets could not be had. */
  public static String noLeader(Collection<TopicPartition> partitions) {
    return "No leader answers for %s%s."
        .formatted(
            partitions.stream()
                .sorted(
                    Comparator.comparing(TopicPartition::topic)
                        .thenComparingInt(TopicPartition::partition))
                .limit(MAX_NAMED)
                .map(TopicPartition::toString)
                .collect(Collectors.joining(", ")),
            partitions.size() > MAX_NAMED
                ? " and " + (partitions.size() - MAX_NAMED) + " more"
                : "");
  }

  /** {@code detail} says how the log differs, as a clause. */
  public static SemelException inputGone(
      String pipeline,
      TopicPartition partition,
      long offset,
      String detail,
      @Nullable Throwable cause) {
    return new SemelException(
        ("The pipeline %s is at offset %d of topic %s, partition %d, which is no longer in the log:"
                + " %s. Semel neither skips nor rereads unasked. To accept the gap, set a new"
                + " offset with: semel replay %s --keep-state --to %s:%d:OFFSET")
            .formatted(
                pipeline,
                offset,
                partition.topic(),
                partition.partition(),
                detail,
                pipeline,
                partition.topic(),
                partition.partition()),
        cause);
  }

  static SemelException recordsGone(TopicPartition partition, long offset, Throwable cause) {
    return new SemelException(
        "Offset %d of topic %s, partition %d, was deleted while the topic was being read. Start again to have it read anew."
            .formatted(offset, partition.topic(), partition.partition()),
        cause);
  }

  public static SemelException changelogGone(
      TopicPartition changelog, long offset, @Nullable Throwable cause) {
    return new SemelException(
        ("The changelog %s, partition %d, no longer has offset %d: it was truncated or trimmed, so"
                + " it does not match the committed input. Recover the topic, or compute the state afresh with semel replay and --reset-state.")
            .formatted(changelog.topic(), changelog.partition(), offset),
        cause);
  }
}
