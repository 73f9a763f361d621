package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import java.util.List;

/** Passes on each key's result so far. */
record AggregateStep(Fold fold) implements Step {
  @Override
  public Shape shape(Shape in, Shape other) {
    return in.needKeys();
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return at.guarded(
        at.in()
            .aggregate(
                at.name, fold.aggregate(at::checked).map(result -> Values.of(at.name, result))));
  }

  @Override
  public void accept(Meaning at, Item item) {
    at.needOrder(item.key(), item);
    List<String> values = at.append(item.key(), at.checked(item.value()));
    at.emit(item.withValue(Values.of(at.name, fold.of(values))));
  }
}
