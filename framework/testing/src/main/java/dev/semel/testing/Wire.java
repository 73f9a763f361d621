package dev.semel.testing;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.record.TopicSpec;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/** Takes a test's records to bytes and back, as its producers and consumers would. */
@SuppressWarnings("unchecked") // Simulation's signatures match each Topic's types.
final class Wire {
  private Wire() {}

  static byte @Nullable [] encode(
      Serde<?> serde, String topic, Headers headers, @Nullable Object object) {
    return object == null
        ? null
        : ((Serde<Object>) serde).serializer().serialize(topic, headers, object);
  }

  static <K, V> ConsumerRecord<K, V> decode(TopicSpec topic, InputBatch batch, int index) {
    Headers headers = new RecordHeaders(batch.headers(index));
    byte[] key = batch.key(index);
    byte[] value = batch.value(index);
    return new ConsumerRecord<>(
        topic.name(),
        batch.partition().partition(),
        batch.offset(index),
        batch.timestamp(index),
        TimestampType.CREATE_TIME,
        key == null ? ConsumerRecord.NULL_SIZE : key.length,
        value == null ? ConsumerRecord.NULL_SIZE : value.length,
        key == null
            ? null
            : (K) topic.keys().deserializer().deserialize(topic.name(), headers, key),
        value == null
            ? null
            : (V) topic.values().deserializer().deserialize(topic.name(), headers, value),
        headers,
        Optional.empty());
  }
}
