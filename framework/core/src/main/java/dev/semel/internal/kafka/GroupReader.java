package dev.semel.internal.kafka;

import dev.semel.internal.assignment.Standbys;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** A worker's {@code read_committed} consumer, the same under both group protocols. One thread. */
public interface GroupReader {
  /** Hears of changes of ownership, from inside {@link #poll} and {@link #close}. */
  interface Listener {
    /** The partitions are ours, paused, and must be given a position before they resume. */
    void assigned(Collection<TopicPartition> partitions);

    /** The partitions are leaving. {@link #group} can commit them until this returns. */
    void revoked(Collection<TopicPartition> partitions);

    /** The partitions may have had another owner already, and must not be committed. */
    void lost(Collection<TopicPartition> partitions);

    /** These replace the worker's earlier standbys. Only the classic protocol gives any. */
    void standbys(Standbys standbys);
  }

  void subscribe(Collection<String> topics, Listener listener);

  List<InputBatch> poll(Duration timeout);

  /** Returns group metadata that goes with the partitions that the listener has heard of. */
  ConsumerGroupMetadata group();

  /** Returns how many heartbeats the group's coordinator has answered. */
  long answeredHeartbeats();

  void seek(TopicPartition partition, Position position);

  void pause(Collection<TopicPartition> partitions);

  void resume(Collection<TopicPartition> partitions);

  /** Has the group place its tasks anew, under the classic protocol. */
  void requestRebalance(String reason);

  /** Commits offsets outside any transaction. */
  void commit(Map<TopicPartition, OffsetAndMetadata> offsets);

  /** Leaves the group. */
  void close(Duration timeout);
}
