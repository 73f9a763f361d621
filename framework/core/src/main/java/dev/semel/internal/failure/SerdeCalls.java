package dev.semel.internal.failure;

import java.util.Optional;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * Calls an author's serde, and waits out an {@link Outage}. Without headers, it calls the method
 * that takes none.
 */
public final class SerdeCalls {
  private SerdeCalls() {}

  public static byte @Nullable [] serialize(
      Serializer<Object> serializer, String topic, @Nullable Headers headers, Object object) {
    try {
      return write(serializer, topic, headers, object);
    } catch (RuntimeException e) {
      return Outage.retry(
              topic, e, () -> Optional.ofNullable(write(serializer, topic, headers, object)))
          .orElse(null);
    }
  }

  public static @Nullable Object deserialize(
      Deserializer<?> deserializer, String topic, @Nullable Headers headers, byte[] bytes) {
    try {
      return read(deserializer, topic, headers, bytes);
    } catch (RuntimeException e) {
      return Outage.retry(
              topic, e, () -> Optional.ofNullable(read(deserializer, topic, headers, bytes)))
          .orElse(null);
    }
  }

  private static byte @Nullable [] write(
      Serializer<Object> serializer, String topic, @Nullable Headers headers, Object object) {
    return headers == null
        ? serializer.serialize(topic, object)
        : serializer.serialize(topic, headers, object);
  }

  private static @Nullable Object read(
      Deserializer<?> deserializer, String topic, @Nullable Headers headers, byte[] bytes) {
    return headers == null
        ? deserializer.deserialize(topic, bytes)
        : deserializer.deserialize(topic, headers, bytes);
  }
}
