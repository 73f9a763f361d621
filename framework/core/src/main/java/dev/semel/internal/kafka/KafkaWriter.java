package dev.semel.internal.kafka;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.Outputs;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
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
  /** Keeps the first failure of one attempt's sends, which the producer's own thread reports. */
  private static final class Sends implements Callback {
    volatile @Nullable KafkaFault failure;

    @Override
    public void onCompletion(RecordMetadata metadata, @Nullable Exception exception) {
      if (exception != null && failure == null) {
        failure = KafkaFault.of("take a record for topic " + metadata.topic(), exception);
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
  private final Map<String, Object> config;
  private final TopicWatch watch;
  private final boolean transactional;
  private @Nullable Producer<byte[], byte[]> producer;
  private Sends sends = new Sends();

  /** The signs that came while the epoch at hand was read and processed have been looked into. */
  private boolean cleared;

  KafkaWriter(Map<String, Object> config, TopicWatch watch) {
    this.config = config;
    this.watch = watch;
    this.transactional = config.containsKey("transactional.id");
  }

  @Override
  public void open() {
    close(Duration.ZERO);
    cleared = false;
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

  private void clearOnce() {
    if (!cleared) {
      watch.clear();
      cleared = true;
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
    cleared = false;
    // A commit would flush too, but only now is it known whether the records went to a new topic.
    call("acknowledge records", Producer::flush);
    if (keys.metadataCame.getAndSet(false)) {
      watch.doubt();
      watch.clear();
    }
    if (transactional) {
      call("commit a transaction", Producer::commitTransaction);
    } else {
      throwIfSendFailed();
    }
  }

  @Override
  public void abort() {
    cleared = false;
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
