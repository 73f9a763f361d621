package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.Topic;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Step;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import dev.semel.testing.Simulation;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Joins to a table in which one row was replaced, one deleted, and one never written. */
record LookupStep(boolean left) implements Step {
  private static final Map<String, String> ROWS = Map.of("r0", "new", "r1", "one", "r2", "two");

  private static Topic<String, String> table(String name) {
    return Values.topic(name + "-table");
  }

  private static String rowKey(String name, String value) {
    return "r" + Values.pick(name, value, 5);
  }

  @Override
  public void prepare(String name, Simulation simulation) {
    simulation.send(table(name), "r0", "old").send(table(name), "r3", "gone");
    new TreeMap<>(ROWS).forEach((key, row) -> simulation.send(table(name), key, row));
    simulation.send(table(name), "r3", null);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    Function<String, String> key = value -> rowKey(at.name, value);
    BiFunction<String, String, String> join =
        (value, row) -> at.checked(Values.of(at.name, value, row));
    return at.guarded(
        left
            ? at.in().leftLookup(table(at.name), key, join)
            : at.in().lookup(table(at.name), key, join));
  }

  @Override
  public void accept(Meaning at, Item item) {
    String row = ROWS.get(rowKey(at.name, item.value()));
    if (left || row != null) {
      at.emit(item.withValue(at.checked(Values.of(at.name, item.value(), row))));
    }
  }
}
