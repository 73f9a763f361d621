package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;

/** Gives each record one of so many keys. */
record KeyByStep(int keys) implements Step {
  private String keyOf(String name, String value) {
    return "k" + Values.pick(name, value, keys);
  }

  @Override
  public Shape shape(Shape in, Shape other) {
    return in.without(Shape.Trait.KEYED);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return at.guarded(at.in().keyBy(value -> keyOf(at.name, at.checked(value))));
  }

  @Override
  public void accept(Meaning at, Item item) {
    at.emit(item.withKey(keyOf(at.name, at.checked(item.value()))));
  }
}
