package dev.semel.internal.operator;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Rejection;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** Decodes one topic's records and starts them through the steps. */
public final class Source {
  private final TopicSpec topic;
  private final Deserializer<?> keys;
  private final Deserializer<?> values;
  private final int step;
  private final Cursor cursor;
  private final Operator next;

  public Source(TopicSpec topic, Wiring wiring) {
    this.topic = topic;
    this.keys = topic.keys().deserializer();
    this.values = topic.values().deserializer();
    this.step = wiring.step();
    this.cursor = wiring.cursor();
    this.next = wiring.next();
  }

  public void feed(InputBatch batch, int index) {
    cursor.enter(step);
    Header[] headers = batch.headers(index);
    boolean utf8 = topic.utf8Keys();
    // The serde gets a copy of its own: a byte[] key would otherwise let user code rename state.
    Object key = utf8 ? null : decode("key", keys, headers, batch.key(index));
    Object value = decode("value", values, headers, batch.value(index));
    next.accept(
        new Item(batch, index, batch.key(index), utf8, key, batch.timestamp(index), headers),
        value);
  }

  private @Nullable Object decode(
      String part, Deserializer<?> deserializer, Header[] headers, byte @Nullable [] bytes) {
    if (bytes == null) {
      return null;
    }
    try {
      return deserializer.deserialize(topic.name(), Sink.editable(headers), bytes);
    } catch (RuntimeException e) {
      throw new Rejection("its " + part + " cannot be decoded", e);
    }
  }
}
