package dev.semel.internal.worker;

import dev.semel.internal.control.Ends;
import dev.semel.internal.kafka.GroupReader;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.shuffle.Unpacker;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
  private final Plan plan;
  private final int maxPollRecords;

  /** Each with the position that it was opened at. */
  private final Map<TopicPartition, Position> open = new LinkedHashMap<>();

  private final Deque<InputBatch> admitted = new ArrayDeque<>();
  private final Deque<Unpacker> unpacking = new ArrayDeque<>();
  private Set<TopicPartition> heldBack = Set.of();
  private long queuedBytes;
  private boolean flowing = true;

  FetchControl(GroupReader reader, InstanceContext context) {
    this.reader = reader;
    this.ends = context.ends();
    this.maxQueuedBytes = context.budget().queuedBytes();
    this.plan = context.plan();
    this.maxPollRecords = context.clientSettings().maxPollRecords();
  }

  void open(TopicPartition partition, Position position) {
    if (ends != null && position.offset() >= ends.of(partition)) {
      close(List.of(partition));
      return;
    }
    reader.seek(partition, position);
    if (open.put(partition, position) == null && flowing && !heldBack.contains(partition)) {
      reader.resume(List.of(partition));
    }
  }

  /** Stops fetching partitions that the consumer still has. */
  void close(Collection<TopicPartition> partitions) {
    List<TopicPartition> closing = partitions.stream().filter(open::containsKey).toList();
    forget(closing);
    if (flowing && !closing.isEmpty()) {
      reader.pause(closing);
    }
  }

  /** Drops partitions that the consumer may have let go already. */
  void forget(Collection<TopicPartition> partitions) {
    partitions.forEach(open::remove);
    unpacking.removeIf(batch -> partitions.contains(batch.partition()));
  }

  boolean isOpen(TopicPartition partition) {
    return open.containsKey(partition);
  }

  /** Takes a batch of an open partition, for {@link #next}. */
  void admit(InputBatch fetched) {
    TopicPartition partition = fetched.partition();
    if (plan.isShuffle(partition.topic())) {
      unpacking.add(
          new Unpacker(fetched, Objects.requireNonNull(open.get(partition)), maxPollRecords));
    } else if (ends != null && fetched.next().offset() >= ends.of(partition)) {
      close(List.of(partition));
      admitted.add(fetched.before(ends.of(partition)));
    } else {
      admitted.add(fetched);
    }
  }

  /**
   * Returns a batch that is to be processed, and counts it as waiting. A shuffle is unpacked only
   * as far as there is room, and not while it is held back.
   */
  @Nullable InputBatch next() {
    InputBatch batch = admitted.poll();
    Iterator<Unpacker> waiting = unpacking.iterator();
    while (batch == null && !full() && waiting.hasNext()) {
      Unpacker unpacker = waiting.next();
      if (heldBack.contains(unpacker.partition())) {
        unpacker.compact(); // It has not given its fetch away, or it would have ended.
      } else {
        batch = unpacker.next();
        if (!unpacker.hasNext()) {
          waiting.remove();
        }
      }
    }
    queuedBytes += batch == null ? 0 : batch.bytes();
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
      reader.pause(open.keySet().stream().filter(heldBack::contains).toList());
      reader.resume(wanted());
    }
  }

  private List<TopicPartition> wanted() {
    return open.keySet().stream().filter(partition -> !heldBack.contains(partition)).toList();
  }

  void setFlowing(boolean wanted) {
    if (wanted && !flowing) {
      reader.resume(wanted());
    } else if (!wanted && flowing) {
      reader.pause(open.keySet());
    }
    flowing = wanted;
  }
}
