package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Step;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;

/** Drops a quarter of the values. */
record FilterStep() implements Step {
  private static boolean passes(String name, String value) {
    return Values.pick(name, value, 4) > 0;
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return at.guarded(at.in().filter(value -> passes(at.name, at.checked(value))));
  }

  @Override
  public void accept(Meaning at, Item item) {
    if (passes(at.name, at.checked(item.value()))) {
      at.emit(item);
    }
  }
}
