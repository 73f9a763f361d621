package dev.semel.generator;

import dev.semel.Flow;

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
