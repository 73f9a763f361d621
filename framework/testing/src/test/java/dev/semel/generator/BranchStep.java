package dev.semel.generator;

import dev.semel.Flow;

/** Sends half of the values each way. */
record BranchStep() implements Step {
  private static boolean matches(String name, String value) {
    return Values.pick(name, value, 2) == 0;
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    var branches = at.in().branch(value -> matches(at.name, at.checked(value)));
    at.setRest(branches.rest());
    return at.guarded(branches.matching());
  }

  @Override
  public void accept(Meaning at, Item item) {
    if (matches(at.name, at.checked(item.value()))) {
      at.emit(item);
    } else {
      at.emitRest(item);
    }
  }
}
