package dev.semel.internal.commit;

import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What the group's stable offsets say became of a part. */
enum Outcome {
  /** They bear the part's stamp. */
  COMMITTED,
  /** They are as they were before it. */
  NOT_COMMITTED,
  /** Someone else has written them, so only the changelog knows the task's state. */
  OVERTAKEN;

  static Outcome of(Part part, Map<TopicPartition, Optional<OffsetAndMetadata>> committed) {
    boolean ours = true;
    boolean unchanged = true;
    for (Map.Entry<TopicPartition, OffsetAndMetadata> sent : part.offsets().entrySet()) {
      OffsetAndMetadata found =
          committed.getOrDefault(sent.getKey(), Optional.empty()).orElse(null);
      ours &= same(found, sent.getValue());
      unchanged &= same(found, part.before().get(sent.getKey()));
    }
    return ours ? COMMITTED : unchanged ? NOT_COMMITTED : OVERTAKEN;
  }

  private static boolean same(@Nullable OffsetAndMetadata a, @Nullable OffsetAndMetadata b) {
    if (a == null || b == null) {
      return a == null && b == null;
    }
    return a.offset() == b.offset() && a.metadata().equals(b.metadata());
  }
}
