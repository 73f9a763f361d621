package dev.semel.internal.operator;

import java.util.function.Function;
import org.apache.kafka.common.header.Headers;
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
    Headers headers = TopicSpec.editable(item.headers());
    byte[] keyBytes = item.keyFor(topic, headers);
    byte[] valueBytes = topic.encodeValue(headers, value);
    destination.write(topic.name(), item.timestamp(), keyBytes, valueBytes, headers.toArray());
  }
}
