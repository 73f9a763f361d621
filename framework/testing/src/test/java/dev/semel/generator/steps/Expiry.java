package dev.semel.generator.steps;

import static java.time.Duration.ofMillis;

import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Wiring;
import dev.semel.state.State;
import java.time.Duration;
import java.util.List;

/** After how long a step's state expires, or 0 for never. */
public record Expiry(long millis) {
  /** On a flow without event time it is by the wall clock, which never moves this far. */
  static Duration span(long millis, Shape shape) {
    return shape.timed() ? ofMillis(millis) : Duration.ofDays(1);
  }

  <H> State<H> of(State<H> state, Wiring at) {
    return millis == 0 ? state : state.expiringAfter(span(millis, at.shape));
  }

  /** Notes a use of the cell of an item's key, and clears it first if it has expired. */
  void use(Meaning at, Item item) {
    if (millis > 0 && at.shape().timed()) {
      List<String> cell = List.of("deadline", item.key());
      long deadline = at.get(cell, Long.MIN_VALUE);
      if (item.arrival() >= deadline) {
        at.set(item.key(), null);
      }
      at.set(cell, Math.max(deadline, item.arrival() + millis));
    }
  }

  @Override
  public String toString() {
    return millis == 0 ? "never" : String.valueOf(millis);
  }
}
