package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Step;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;

/** Sends half of the values each way. */
public record BranchStep() implements Step {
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
