package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Step;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;

/** Makes a new value of each, and leaves a tombstone one. */
record MapStep() implements Step {
  static String map(String name, String value) {
    return value == null ? null : Values.of(name, value);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return at.guarded(at.in().map(value -> map(at.name, at.checked(value))));
  }

  @Override
  public void accept(Meaning at, Item item) {
    at.emit(item.withValue(map(at.name, at.checked(item.value()))));
  }
}
