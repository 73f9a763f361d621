package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import java.util.List;

/** Drops a record if one with its key and id has passed less than a period from it. */
record DeduplicateStep(int ids, long period) implements Step {
  private String idOf(String name, String value) {
    return "id" + Values.pick(name, value, ids);
  }

  @Override
  public Shape shape(Shape in, Shape other) {
    return in.needKeys();
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return at.guarded(
        at.in()
            .deduplicate(
                at.name, value -> idOf(at.name, at.flaky(value)), Expiry.span(period, at.shape)));
  }

  @Override
  public void accept(Meaning at, Item item) {
    boolean timed = at.shape().timed();
    if (timed && item.time() + period <= item.arrival()) {
      at.refuse();
      return;
    }
    List<String> cell = List.of(item.key(), idOf(at.name, item.value()));
    at.needOrder(cell, item);
    if (at.<Long>list(cell).stream()
        .allMatch(passed -> timed && Math.abs(passed - item.time()) >= period)) {
      at.append(cell, item.time());
      at.emit(item);
    }
  }
}
