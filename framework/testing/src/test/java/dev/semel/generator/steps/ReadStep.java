package dev.semel.generator.steps;

import static java.time.Duration.ofMillis;

import dev.semel.Flow;
import dev.semel.Topic;
import dev.semel.generator.Item;
import dev.semel.generator.Log;
import dev.semel.generator.Meaning;
import dev.semel.generator.Node;
import dev.semel.generator.Sent;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import dev.semel.window.EventTime;

/** Reads the topic of its name. {@link Log} has what that does to time. */
public record ReadStep(Clock clock, long disorder) implements Step {
  public enum Clock {
    NONE,
    FIELD,
    TIMESTAMP
  }

  public boolean timed() {
    return clock != Clock.NONE;
  }

  /** Returns whether the function for the time always throws. */
  public boolean hasNoTime(Node node, String value) {
    return clock == Clock.FIELD && value != null && node.trouble().isBad(node.name(), value);
  }

  @Override
  public int inputs() {
    return 0;
  }

  @Override
  public Shape shape(Shape in, Shape other) {
    return timed() ? in.with(Shape.Trait.TIMED) : in;
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    Topic<String, String> topic = Values.topic(at.name);
    EventTime<String> time =
        clock == Clock.FIELD
            ? EventTime.of(value -> Values.EPOCH + Sent.timeOf(at.checked(value)))
            : EventTime.ofTimestamps();
    return at.guarded(
        timed()
            ? at.pipeline.read(topic, time.disorder(ofMillis(disorder)))
            : at.pipeline.read(topic));
  }

  @Override
  public void accept(Meaning at, Item item) {
    if (clock == Clock.FIELD && item.value() != null) {

      at.checked(item.value());
    }
    at.emit(item);
  }
}
