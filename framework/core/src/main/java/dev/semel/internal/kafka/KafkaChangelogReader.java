package dev.semel.internal.kafka;

import dev.semel.SemelException;
import dev.semel.internal.model.InputBatch;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;

/** A {@link ChangelogReader} on Kafka's consumer, which it creates when first needed. */
final class KafkaChangelogReader implements ChangelogReader {
  private final Map<String, Object> config;
  private final WhenGone whenGone;
  private final BoundedPolls polls;
  private final Set<TopicPartition> reading = new HashSet<>();
  private @Nullable Consumer<ByteBuffer, ByteBuffer> consumer;

  /** Makes the error for an offset that has left its log. */
  interface WhenGone {
    SemelException of(TopicPartition partition, long offset, Throwable cause);
  }

  KafkaChangelogReader(Map<String, Object> config, WhenGone whenGone) {
    this.whenGone = whenGone;
    this.config = config;
    this.polls = new BoundedPolls(config);
  }

  @Override
  public void start(TopicPartition changelog, long offset) {
    reading.add(changelog);
    consumer().assign(reading);
    consumer().seek(changelog, offset);
  }

  @Override
  public void stop(TopicPartition changelog) {
    if (reading.remove(changelog)) {
      consumer().assign(reading);
    }
  }

  @Override
  public List<InputBatch> poll(Duration timeout) {
    try {
      return Polling.batches(polls.poll(consumer(), timeout), false);
    } catch (OffsetOutOfRangeException e) {
      var gone = e.offsetOutOfRangePartitions().entrySet().iterator().next();
      throw whenGone.of(gone.getKey(), gone.getValue(), e);
    } catch (KafkaException e) {
      throw KafkaFault.of("read " + reading, e);
    }
  }

  private Consumer<ByteBuffer, ByteBuffer> consumer() {
    if (consumer == null) {
      try {
        consumer = new KafkaConsumer<>(config, new ByteBufferDeserializer(), polls.deserializer());
      } catch (KafkaException e) {
        throw KafkaFault.of("create a consumer", e);
      }
    }
    return consumer;
  }

  @Override
  public void close() {
    if (consumer != null) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }
}
