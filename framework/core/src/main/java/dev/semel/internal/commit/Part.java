package dev.semel.internal.commit;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Outputs;
import dev.semel.internal.model.Tenure;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * What one task did in one epoch.
 *
 * @param offsets the stamped position of every input of the task, moved or not. They are what
 *     fences a zombie and makes a new owner wait
 * @param before what the group holds if this part has not committed; an input that has never been
 *     committed is missing
 */
public record Part(
    Tenure tenure,
    Map<TopicPartition, OffsetAndMetadata> offsets,
    Map<TopicPartition, OffsetAndMetadata> before,
    Outputs outputs,
    Changes changes) {

  /** Its two arrays, and the cache entry that it pins. */
  private static final long BYTES_PER_CHANGE = 200;

  public Part {
    if (offsets.isEmpty()) {
      throw new IllegalArgumentException("A part without offsets would not be fenced.");
    }
  }

  /** Returns roughly how much heap the part holds. */
  public long bytes() {
    return outputs.bytes() + changes.bytes() + BYTES_PER_CHANGE * changes.size();
  }
}
