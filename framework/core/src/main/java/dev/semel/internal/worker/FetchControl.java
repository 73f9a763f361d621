package dev.semel.internal.worker;

import dev.semel.internal.control.Ends;
import dev.semel.internal.kafka.GroupReader;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Which partitions the consumer fetches: those of running tasks, short of their end and not too far
 * ahead in event time, unless the worker is paused or has enough input waiting. Poll thread only.
 *
 * <p>Backpressure pauses all partitions together. The consumer has one fetch at a time with each
 * broker, so a busy partition that was paused alone would then wait behind the long poll of the
 * quiet ones.
 */
final class FetchControl {
  private final GroupReader reader;
  private final @Nullable Ends ends;
  private final long maxQueuedBytes;
  private final Set<TopicPartition> open = new LinkedHashSet<>();
  private Set<TopicPartition> heldBack = Set.of();
  private long queuedBytes;
  private boolean flowing = true;

  FetchControl(GroupReader reader, @Nullable Ends ends, long maxQueuedBytes) {
    this.reader = reader;
    this.ends = ends;
    this.maxQueuedBytes = maxQueuedBytes;
  }

  void open(TopicPartition partition, Position position) {
    if (ends != null && position.offset() >= ends.of(partition)) {
      close(List.of(partition));
      return;
    }
    reader.seek(partition, position);
    if (open.add(partition) && flowing && !heldBack.contains(partition)) {
      reader.resume(List.of(partition));
    }
  }

  /** Stops fetching partitions that the consumer still has. */
  void close(Collection<TopicPartition> partitions) {
    List<TopicPartition> closing = partitions.stream().filter(open::contains).toList();
    forget(closing);
    if (flowing && !closing.isEmpty()) {
      reader.pause(closing);
    }
  }

  /** Drops partitions that the consumer may have let go already. */
  void forget(Collection<TopicPartition> partitions) {
    partitions.forEach(open::remove);
  }

  boolean isOpen(TopicPartition partition) {
    return open.contains(partition);
  }

  /** Returns the part of a fetched batch that is to be processed, and counts it as waiting. */
  InputBatch admit(InputBatch fetched) {
    InputBatch batch = fetched;
    if (ends != null && fetched.next().offset() >= ends.of(fetched.partition())) {
      batch = fetched.before(ends.of(fetched.partition()));
      close(List.of(batch.partition()));
    }
    queuedBytes += batch.bytes();
    return batch;
  }

  void consumed(long bytes) {
    queuedBytes -= bytes;
  }

  boolean full() {
    return queuedBytes >= maxQueuedBytes;
  }

  void holdBack(Set<TopicPartition> partitions) {
    heldBack = partitions;
    if (flowing) {
      reader.pause(open.stream().filter(heldBack::contains).toList());
      reader.resume(wanted());
    }
  }

  private List<TopicPartition> wanted() {
    return open.stream().filter(partition -> !heldBack.contains(partition)).toList();
  }

  void setFlowing(boolean wanted) {
    if (wanted && !flowing) {
      reader.resume(wanted());
    } else if (!wanted && flowing) {
      reader.pause(open);
    }
    flowing = wanted;
  }
}
