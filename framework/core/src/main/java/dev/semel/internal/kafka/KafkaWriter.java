package dev.semel.internal.kafka;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.Outputs;
import dev.semel.internal.model.ProducerNeeds;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** A {@link Writer} on Kafka's producer. */
final class KafkaWriter implements Writer {
  /** The clock costs too much to be read for each record. */
  private static final int PROGRESS_BYTES = 16 << 10;

  /** Hears how one attempt's sends ended, from the producer's own thread. */
  private static final class Sends implements Callback {
    final Set<TopicPartition> partitions = ConcurrentHashMap.newKeySet();
    volatile @Nullable KafkaFault failure;
    volatile OptionalLong progressNanos = OptionalLong.empty();
    private long bytesSinceProgress;

    /** Records are acknowledged a batch at a time, so most have the partition of the last. */
    private int lastPartition = -1;

    private String lastTopic = "";

    @Override
    public void onCompletion(RecordMetadata metadata, @Nullable Exception exception) {
      if (exception != null) {
        if (failure == null) {
          failure = KafkaFault.of("take a record for topic " + metadata.topic(), exception);
        }
        return;
      }
      bytesSinceProgress += 2 + metadata.serializedKeySize() + metadata.serializedValueSize();
      if (bytesSinceProgress >= PROGRESS_BYTES) {
        bytesSinceProgress = 0;
        progressNanos = OptionalLong.of(System.nanoTime());
      }
      if (metadata.partition() != lastPartition || !metadata.topic().equals(lastTopic)) {
        lastPartition = metadata.partition();
        lastTopic = metadata.topic();
        partitions.add(new TopicPartition(lastTopic, lastPartition));
      }
    }
  }

  /** A producer tells its serializers of each metadata response; see {@link TopicWatch}. */
  private static final class Keys extends ByteArraySerializer implements ClusterResourceListener {
    final AtomicBoolean metadataCame = new AtomicBoolean();

    @Override
    public void onUpdate(ClusterResource cluster) {
      metadataCame.set(true);
    }
  }

  private final Keys keys = new Keys();
  private final Function<ProducerNeeds, Map<String, Object>> configs;
  private final TopicWatch watch;
  private final boolean transactional;
  private @Nullable Producer<byte[], byte[]> producer;
  private Sends sends = new Sends();
  private int partitionsWritten;
  private int timeoutFactor = 1;

  /**
   * Set once the signs that came while the epoch at hand was read and processed are being looked
   * into. It waits for the outcome.
   */
  private @Nullable Runnable clearing;

  KafkaWriter(Function<ProducerNeeds, Map<String, Object>> configs, TopicWatch watch) {
    this.configs = configs;
    this.watch = watch;
    this.transactional = configs.apply(ProducerNeeds.NONE).containsKey("transactional.id");
  }

  @Override
  public int open(ProducerNeeds needs) {
    int factor = needs.timeoutFactor();
    try {
      open(configs.apply(needs));
    } catch (KafkaFault e) {
      if (e.kind() != FailureKind.FATAL || factor == 1) {
        throw e;
      }
      // Only a refusal tells the broker's transaction.max.timeout.ms to a client with few rights.
      int known = timeoutFactor < factor ? timeoutFactor : 1;
      return open(needs.withTimeoutFactor(Math.max(known, factor * 3 / 4)));
    }
    timeoutFactor = factor;
    return factor;
  }

  private void open(Map<String, Object> config) {
    close(Duration.ZERO);
    clearing = null;
    sends = new Sends();
    try {
      producer = new KafkaProducer<>(config, keys, new ByteArraySerializer());
    } catch (RuntimeException e) {
      throw KafkaFault.of("create a producer", e);
    }
    if (transactional) {
      call(
          "start a producer with the transactional id " + config.get("transactional.id"),
          Producer::initTransactions);
    }
  }

  @Override
  public void begin() {
    clearOnce();
    call("begin a transaction", Producer::beginTransaction);
  }

  @Override
  public void beginWithOffsets(
      Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
    clearOnce();
    call(
        "add offsets to a transaction",
        producer -> {
          producer.beginTransaction();
          producer.sendOffsetsToTransaction(offsets, group);
        });
  }

  @Override
  public void send(Outputs outputs) {
    clearOnce();
    call(
        "send records",
        producer ->
            outputs.forEach(
                (topic, partition, timestamp, key, value, headers) ->
                    send(
                        producer,
                        new ProducerRecord<>(
                            topic,
                            partition == Outputs.ANY_PARTITION ? null : partition,
                            timestamp < 0 ? null : timestamp,
                            key,
                            value,
                            headers.length == 0 ? null : Arrays.asList(headers)),
                        sends)));
  }

  @Override
  public Receipt send(TopicPartition changelog, Changes changes) {
    clearOnce();
    AtomicLong next = new AtomicLong(-1);
    Sends attempt = sends;
    Callback last =
        (metadata, exception) -> {
          attempt.onCompletion(metadata, exception);
          if (exception == null && metadata.hasOffset()) {
            next.set(metadata.offset() + 1);
          }
        };
    Integer partition = changelog.partition();
    call(
        "send changes to " + changelog.topic(),
        producer -> {
          for (int i = 0; i < changes.size(); i++) {
            send(
                producer,
                new ProducerRecord<>(
                    changelog.topic(), partition, changes.key(i), changes.value(i)),
                i == changes.size() - 1 ? last : attempt);
          }
        });
    return () -> next.get() < 0 ? OptionalLong.empty() : OptionalLong.of(next.get());
  }

  @Override
  public void checkTopics() {
    clearOnce();
    Objects.requireNonNull(clearing).run();
  }

  private void clearOnce() {
    if (clearing == null && transactional) {
      clearing = watch.beginClearing();
    } else if (clearing == null) {
      watch.clear();
      clearing = () -> {};
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of the result.
  private void send(
      Producer<byte[], byte[]> producer, ProducerRecord<byte[], byte[]> record, Callback callback) {
    producer.send(record, callback);
    throwIfSendFailed(); // Or each further record might wait out the same timeout.
  }

  @Override
  public void commit() {
    Runnable begun = clearing;
    clearing = null;
    // A commit would flush too, but only now is it known whether the records went to a new topic.
    call("acknowledge records", Producer::flush);
    if (begun != null) {
      begun.run();
    }
    if (keys.metadataCame.getAndSet(false)) {
      watch.doubt();
      watch.clear();
    }
    if (transactional) {
      call("commit a transaction", Producer::commitTransaction);
    } else {
      throwIfSendFailed();
    }
    partitionsWritten = sends.partitions.size();
    sends = new Sends();
  }

  @Override
  public int partitionsWritten() {
    return partitionsWritten;
  }

  @Override
  public boolean progressedWithin(long nanos) {
    return sends.progressNanos.stream().anyMatch(last -> System.nanoTime() - last <= nanos);
  }

  @Override
  public void abort() {
    clearing = null;
    sends = new Sends(); // The abort fails the records that are not sent yet.
    call("abort a transaction", Producer::abortTransaction);
  }

  private void throwIfSendFailed() {
    KafkaFault failure = sends.failure;
    if (failure != null) {
      throw failure;
    }
  }

  private void call(String action, Consumer<Producer<byte[], byte[]>> call) {
    try {
      call.accept(Objects.requireNonNull(producer));
    } catch (KafkaFault e) {
      throw e;
    } catch (RuntimeException e) {
      // A refused record names its topic, and the call that it dooms does not.
      KafkaFault refused = sends.failure;
      throw refused != null && refused.kind() == FailureKind.FATAL
          ? refused
          : KafkaFault.of(action, e);
    }
  }

  @Override
  public void close(Duration timeout) {
    Producer<byte[], byte[]> old = producer;
    producer = null;
    if (old != null) {
      old.close(timeout);
    }
  }
}
