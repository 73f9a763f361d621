package dev.semel.internal.operator;

import dev.semel.internal.model.Rejection;
import java.util.function.Function;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** Encodes records for the topic that each one is given. */
public final class Sink implements Operator {
  private final Function<@Nullable Object, TopicSpec> chooser;
  private final int step;
  private final Cursor cursor;
  private final Destination destination;

  public Sink(Function<@Nullable Object, TopicSpec> chooser, Wiring wiring) {
    this.chooser = chooser;
    this.step = wiring.step();
    this.cursor = wiring.cursor();
    this.destination = wiring.destination();
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    cursor.enter(step);
    TopicSpec topic = chooser.apply(value);
    Headers headers = editable(item.headers());
    byte[] keyBytes =
        topic.utf8Keys() && item.hasUtf8SourceKey()
            ? item.sourceKey()
            : encode("key", topic.name(), topic.keys(), headers, item.key());
    byte[] valueBytes = encode("value", topic.name(), topic.values(), headers, value);
    destination.write(topic.name(), item.timestamp(), keyBytes, valueBytes, headers.toArray());
  }

  /** Returns a copy for a serde, which may add headers of its own. */
  static Headers editable(Header[] headers) {
    return headers.length == 0 ? new RecordHeaders() : new RecordHeaders(headers);
  }

  @SuppressWarnings("unchecked") // Flow's signatures match a topic's types to the record's.
  private static byte @Nullable [] encode(
      String part, String topic, Serde<?> serde, Headers headers, @Nullable Object object) {
    if (object == null) {
      return null;
    }
    try {
      return ((Serializer<Object>) serde.serializer()).serialize(topic, headers, object);
    } catch (RuntimeException e) {
      throw new Rejection("the " + part + " for topic " + topic + " cannot be encoded", e);
    }
  }
}
