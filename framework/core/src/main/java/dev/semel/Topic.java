package dev.semel;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.semel.internal.json.JsonSerde;
import dev.semel.internal.key.KeyCodec;
import dev.semel.internal.plan.Names;
import dev.semel.internal.record.TopicSpec;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/** A Kafka topic with the types of its keys and values. Immutable, and cheap to make. */
public final class Topic<K, V extends @Nullable Object> {
  private static final Serde<String> UTF8 = Serdes.String();

  private final TopicSpec spec;

  private Topic(String name, Serde<K> keys, Serde<V> values, boolean utf8Keys) {
    this.spec = new TopicSpec(Names.checkTopic(name), JsonSerde.forKeys(keys), values, utf8Keys);
  }

  /** Returns a topic with UTF-8 string keys and {@linkplain Json JSON} values. */
  public static <V extends @Nullable Object> Topic<String, V> json(String name, Class<V> type) {
    return new Topic<>(name, UTF8, Json.serde(type), true);
  }

  /** As {@link #json(String, Class)}, for a generic type such as {@code List<Order>}. */
  public static <V extends @Nullable Object> Topic<String, V> json(
      String name, TypeReference<V> type) {
    return new Topic<>(name, UTF8, Json.serde(type), true);
  }

  /**
   * Returns a topic with the given serdes. Semel passes them the topic's name and the record's
   * headers, and never a null. It neither configures nor closes them. They must be thread-safe if
   * the process runs several workers.
   */
  public static <K, V extends @Nullable Object> Topic<K, V> of(
      String name, Serde<K> keys, Serde<V> values) {
    return new Topic<>(
        name,
        Objects.requireNonNull(keys, "keys"),
        Objects.requireNonNull(values, "values"),
        KeyCodec.isUtf8(keys));
  }

  /** Returns the topic's name. */
  public String name() {
    return spec.name();
  }

  TopicSpec spec() {
    return spec;
  }

  @Override
  public String toString() {
    return spec.name();
  }
}
