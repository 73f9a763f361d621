package dev.semel.internal.steps;

import dev.semel.internal.operator.Destination;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import java.util.function.Function;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Encodes records for the topic that each one is given. */
public final class Sink implements Operator {
  private final Function<@Nullable Object, TopicSpec> chooser;
  private final Destination destination;

  public Sink(Function<@Nullable Object, TopicSpec> chooser, OperatorContext context) {
    this.chooser = chooser;
    this.destination = context.destination();
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    TopicSpec topic = chooser.apply(value);
    Headers headers = TopicSpec.editable(record.headers());
    byte[] keyBytes = record.keyFor(topic, headers);
    byte[] valueBytes = topic.encodeValue(headers, value);
    destination.write(topic.name(), record.timestamp(), keyBytes, valueBytes, headers.toArray());
  }
}
