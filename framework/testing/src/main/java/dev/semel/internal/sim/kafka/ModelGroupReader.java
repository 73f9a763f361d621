package dev.semel.internal.sim.kafka;

import dev.semel.SemelException;
import dev.semel.internal.assignment.Standbys;
import dev.semel.internal.assignment.SubscriptionData;
import dev.semel.internal.http.Listener;
import dev.semel.internal.kafka.GroupReader;
import dev.semel.internal.kafka.OffsetErrors;
import dev.semel.internal.kafka.PositionGone;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.settings.Identity;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A worker's consumer of the model. */
final class ModelGroupReader implements GroupReader {
  private final ModelClients clients;
  private final Group group;
  private final Identity worker;
  private final Supplier<SubscriptionData> preference;
  private final Fetcher fetcher;
  private Member.@Nullable Consumer consumer;
  private @Nullable Member member;

  ModelGroupReader(ModelClients clients, Identity worker, Supplier<SubscriptionData> preference) {
    this.clients = clients;
    this.group = clients.kafka().group;
    this.worker = worker;
    this.preference = preference;
    this.fetcher =
        new Fetcher(
            clients.kafka(),
            clients.settings().maxPollRecords(),
            (partition, offset) ->
                new PositionGone(
                    partition,
                    OffsetErrors.inputGone(
                        worker.pipeline(), partition, offset, "it was deleted", null)));
  }

  @Override
  public void subscribe(Collection<String> topics, Listener listener) {
    Listener tracking =
        new Listener() {
          @Override
          public void assigned(Collection<TopicPartition> partitions) {
            partitions.forEach(fetcher::add);
            listener.assigned(partitions);
          }

          @Override
          public void revoked(Collection<TopicPartition> partitions) {
            clients.hazards().pass("before it hands over " + partitions);
            listener.revoked(partitions);
            clients.hazards().pass("after it has handed over " + partitions);
            partitions.forEach(fetcher::remove);
          }

          @Override
          public void lost(Collection<TopicPartition> partitions) {
            partitions.forEach(fetcher::remove);
            listener.lost(partitions);
          }

          @Override
          public void standbys(Standbys standbys) {
            listener.standbys(standbys);
          }
        };
    consumer =
        new Member.Consumer(
            worker.groupInstanceId(), clients.process(), List.copyOf(topics), preference, tracking);
  }

  @Override
  public List<InputBatch> poll(Duration timeout) {
    if (clients.process().deaf()) {
      return fetcher.poll(timeout);
    }
    if (member != null && member.standing == Member.Standing.SUPERSEDED) {
      throw new SemelException("Another process runs as " + worker.groupInstanceId() + ".");
    }
    if (member != null && member.standing == Member.Standing.REMOVED) {
      member.loseAll();
      member = null;
    }
    if (member == null) {
      member = group.join(Objects.requireNonNull(consumer));
    }
    group.poll(member);
    return fetcher.poll(timeout);
  }

  @Override
  @SuppressWarnings("removal") // Only a consumer should make one, and this stands in for it.
  public ConsumerGroupMetadata group() {
    boolean joined = member != null && member.generation >= 0;
    return new ConsumerGroupMetadata(
        worker.pipeline(),
        member == null ? -1 : member.generation,
        member != null && joined ? member.id : "",
        Optional.of(worker.groupInstanceId()));
  }

  @Override
  public void seek(TopicPartition partition, Position position) {
    fetcher.seek(partition, position.offset());
  }

  @Override
  public void pause(Collection<TopicPartition> partitions) {
    fetcher.setPaused(partitions, true);
  }

  @Override
  public void resume(Collection<TopicPartition> partitions) {
    fetcher.setPaused(partitions, false);
  }

  /** Only health goes by them, which the simulator leaves out. */
  @Override
  public long answeredHeartbeats() {
    return 0;
  }

  @Override
  public void requestRebalance(String reason) {
    if (member != null) {
      member.wantsRebalance = true;
    }
  }

  @Override
  public void commit(Map<TopicPartition, OffsetAndMetadata> offsets) {
    clients.hazards().pass("before it commits offsets");
    group.checkCommit(group(), offsets.keySet());
    clients.kafka().offsets.commit(offsets);
    clients.hazards().pass("after it has committed offsets");
  }

  @Override
  public void close(Duration timeout) {
    if (member != null) {
      group.remove(member, "leaves");
    }
  }
}
