package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Wiring;

/** As {@link MapStep}, by {@code mapBatch}. */
record BatchStep() implements Step {
  @Override
  public Shape shape(Shape in, Shape other) {
    return in.with(Shape.Trait.BATCHED);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return at.guarded(
        at.in()
            .mapBatch(
                batch ->
                    batch.stream()
                        .map(one -> MapStep.map(at.name, at.checked(one.value())))
                        .toList()));
  }

  @Override
  public void accept(Meaning at, Item item) {
    new MapStep().accept(at, item);
  }
}
