package dev.semel.internal.kafka;

import dev.semel.internal.settings.ClientSettings;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the decoded bytes of one consumer's polls. Kafka bounds only their records, and the bytes
 * of a fetch while they are compressed.
 *
 * <p>A deserializer is the only code of ours that runs during a poll. If it throws, the consumer
 * returns the records so far, and offers the same record to it again in the next poll.
 */
final class BoundedPolls {
  private final long maxBytes;
  private long bytes;
  private boolean cutShort;

  /** {@code config} is a consumer's, from {@link ClientSettings}. */
  BoundedPolls(Map<String, Object> config) {
    maxBytes = (Long) Objects.requireNonNull(config.get(ClientSettings.MAX_POLL_BYTES));
  }

  /** Returns the consumer's value deserializer. */
  ByteBufferDeserializer deserializer() {
    return new Meter();
  }

  ConsumerRecords<ByteBuffer, ByteBuffer> poll(
      Consumer<ByteBuffer, ByteBuffer> consumer, Duration timeout) {
    bytes = 0;
    cutShort = false;
    return consumer.poll(timeout);
  }

  /** Returns whether the last poll left a record behind. */
  boolean cutShort() {
    return cutShort;
  }

  private final class Meter extends ByteBufferDeserializer {
    @Override
    public @Nullable ByteBuffer deserialize(
        String topic, Headers headers, @Nullable ByteBuffer value) {
      if (bytes >= maxBytes) {
        cutShort = true;
        throw new SerializationException(toString());
      }
      bytes += value == null ? 0 : value.remaining();
      for (Header header : headers) {
        byte[] content = header.value();
        bytes += content == null ? 0 : content.length;
      }
      return super.deserialize(topic, headers, value);
    }

    /** The consumer logs this as an error, whatever the exception. */
    @Override
    public String toString() {
      return "(Nothing has failed: Semel ends a poll at " + maxBytes + " decoded bytes.)";
    }
  }
}
