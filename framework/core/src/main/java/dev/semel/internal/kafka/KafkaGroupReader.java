package dev.semel.internal.kafka;

import dev.semel.SemelException;
import dev.semel.internal.assignment.Standbys;
import dev.semel.internal.assignment.SubscriptionData;
import dev.semel.internal.assignment.TaskAssignor;
import dev.semel.internal.http.Listener;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Identity;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InvalidSessionTimeoutException;
import org.apache.kafka.common.errors.UnreleasedInstanceIdException;
import org.jspecify.annotations.Nullable;

/** A {@link GroupReader} on Kafka's consumer. */
final class KafkaGroupReader implements GroupReader {
  private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(5);

  private static final int LARGE_BATCH_BYTES = 64 << 10;

  private final Identity worker;
  private final TopicWatch watch;
  private final boolean classic;
  private final int maxPollRecords;
  private final BoundedPolls polls;
  private final Consumer<ByteBuffer, ByteBuffer> consumer;

  private final Metric heartbeats;

  /** The partitions that the listener takes for ours. */
  private final Set<TopicPartition> owned = new HashSet<>();

  /** Those that flow, and had more in their logs when they were last polled. */
  private final Set<TopicPartition> backlogged = new HashSet<>();

  /** Classic only: the metadata of the last rebalance that the listener has heard of. */
  private ConsumerGroupMetadata announced;

  private Standbys standbys = Standbys.NONE;

  /** The reason for a rebalance that the next poll asks for. */
  private @Nullable String rebalanceReason;

  KafkaGroupReader(
      ClientSettings settings,
      Identity worker,
      Supplier<SubscriptionData> subscription,
      TopicWatch watch) {
    this.watch = watch;
    this.worker = worker;
    this.classic = settings.classicProtocol();
    this.maxPollRecords = settings.maxPollRecords();
    Map<String, Object> config = settings.groupConsumer(worker);
    if (classic) {
      config.put("partition.assignment.strategy", List.of(TaskAssignor.class));
      config.put(
          TaskAssignor.LINK,
          new TaskAssignor.Link(
              subscription,
              given -> standbys = given,
              () -> requestRebalance("took over a predecessor's assignment")));
    }
    this.polls = new BoundedPolls(config);
    this.consumer = new KafkaConsumer<>(config, watch.keyDeserializer(), polls.deserializer());
    this.announced = consumer.groupMetadata();
    this.heartbeats =
        consumer.metrics().values().stream()
            .filter(metric -> metric.metricName().name().equals("heartbeat-total"))
            .findAny()
            .orElseThrow();
  }

  @Override
  public void subscribe(Collection<String> topics, Listener listener) {
    consumer.subscribe(
        topics,
        new ConsumerRebalanceListener() {
          @Override
          public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            noteGeneration(listener);
            owned.removeAll(partitions);
            listener.revoked(partitions);
          }

          @Override
          public void onPartitionsLost(Collection<TopicPartition> partitions) {
            owned.removeAll(partitions);
            listener.lost(partitions);
          }

          @Override
          public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            noteGeneration(listener);
            Set<TopicPartition> added = new HashSet<>(classic ? consumer.assignment() : partitions);
            added.removeAll(owned);
            owned.addAll(added);
            consumer.pause(added);
            // Any position keeps the consumer from looking for one, which could block or throw.
            added.forEach(partition -> consumer.seek(partition, 0));
            listener.assigned(added);
            listener.standbys(standbys);
          }
        });
  }

  /**
   * A static member that misses a generation stays in a classic group, and may later be told
   * nothing of the owner that its partitions had meanwhile. So after a skipped generation every
   * partition counts as lost, and those that we still have as newly assigned.
   */
  private void noteGeneration(Listener listener) {
    if (!classic) {
      return;
    }
    ConsumerGroupMetadata now = consumer.groupMetadata();
    boolean unbroken =
        now.memberId().equals(announced.memberId())
            && now.generationId() >= announced.generationId()
            && now.generationId() <= announced.generationId() + 1;
    if (!unbroken && !owned.isEmpty()) {
      List<TopicPartition> lost = List.copyOf(owned);
      owned.clear();
      listener.lost(lost);
    }
    announced = now;
  }

  @Override
  public List<InputBatch> poll(Duration timeout) {
    if (rebalanceReason != null) {
      consumer.enforceRebalance(rebalanceReason);
      rebalanceReason = null;
    }
    try {
      ConsumerRecords<ByteBuffer, ByteBuffer> polled = polls.poll(consumer, timeout);
      return Polling.batches(
          polled, noteBacklogs(polled) || polls.cutShort() || polled.count() >= maxPollRecords);
    } catch (OffsetOutOfRangeException e) {
      watch.clear(); // A recreated topic has another remedy.
      var gone = e.offsetOutOfRangePartitions().entrySet().iterator().next();
      String detail =
          e instanceof LogTruncationException
              ? "the log was truncated"
              : "records were deleted before they were read, or the log was truncated";
      SemelException report =
          OffsetErrors.inputGone(worker.pipeline(), gone.getKey(), gone.getValue(), detail, e);
      throw e instanceof LogTruncationException ? report : new PositionGone(gone.getKey(), report);
    } catch (KafkaException e) {
      throw explain(e);
    }
  }

  /**
   * Returns whether the broker is known to have more for some partition. A poll that is not full
   * does not show that it has none: large records fill a fetch first. The benchmark is q8.
   */
  private boolean noteBacklogs(ConsumerRecords<ByteBuffer, ByteBuffer> polled) {
    if (polled.isEmpty()) {
      backlogged.clear();
    }
    backlogged.retainAll(owned);
    for (TopicPartition partition : polled.nextOffsets().keySet()) {
      // Under the consumer protocol, asking takes a trip to another thread.
      if ((backlogged.contains(partition) || isLarge(polled.records(partition)))
          && lags(partition)) {
        backlogged.add(partition);
      } else {
        backlogged.remove(partition);
      }
    }
    return !backlogged.isEmpty();
  }

  /** It must not throw, or the records that were polled would be passed over. */
  private boolean lags(TopicPartition partition) {
    try {
      return consumer.currentLag(partition).orElse(0) > 0;
    } catch (KafkaException | IllegalStateException e) {
      return false; // The next poll meets whatever lasts.
    }
  }

  private static boolean isLarge(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
    return !records.isEmpty()
        && (long) records.size() * records.get(0).serializedValueSize() >= LARGE_BATCH_BYTES;
  }

  private RuntimeException explain(KafkaException e) {
    if (KafkaFault.causedBy(
        e, FencedInstanceIdException.class, UnreleasedInstanceIdException.class)) {
      return new SemelException(
          ("Another process runs the pipeline %s as instance %s, so this one stops. Either both set"
                  + " that group.instance.id, or one's state directory is a copy of the other's;"
                  + " delete the file 'identity' from a copy.")
              .formatted(worker.pipeline(), worker.groupInstanceId()),
          e);
    }
    if (KafkaFault.causedBy(e, InvalidSessionTimeoutException.class)) {
      return new SemelException(
          "The setting session.timeout.ms is outside the broker's group.min.session.timeout.ms and"
              + " group.max.session.timeout.ms.",
          e);
    }
    return KafkaFault.of("read for the group " + worker.pipeline(), e);
  }

  @Override
  public ConsumerGroupMetadata group() {
    return classic ? announced : consumer.groupMetadata();
  }

  @Override
  public long answeredHeartbeats() {
    return ((Number) heartbeats.metricValue()).longValue();
  }

  @Override
  public void seek(TopicPartition partition, Position position) {
    consumer.seek(partition, position.with(""));
  }

  @Override
  public void pause(Collection<TopicPartition> partitions) {
    partitions.forEach(backlogged::remove);
    consumer.pause(partitions);
  }

  @Override
  public void resume(Collection<TopicPartition> partitions) {
    consumer.resume(partitions);
  }

  @Override
  public void requestRebalance(String reason) {
    rebalanceReason = reason;
  }

  @Override
  public void commit(Map<TopicPartition, OffsetAndMetadata> offsets) {
    try {
      consumer.commitSync(offsets, COMMIT_TIMEOUT);
    } catch (KafkaException e) {
      throw KafkaFault.of("commit offsets", e);
    }
  }

  @Override
  public void close(Duration timeout) {
    consumer.close(
        CloseOptions.timeout(timeout)
            .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
  }
}
