package dev.semel.internal.plan;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The part of an {@link Outline} that says where the rows of tables come from.
 *
 * @param sources those that are read as tables
 * @param states for each state that must have had every row of some tables, which they are
 */
public record RowsOutline(List<String> sources, Map<String, List<String>> states) {
  static final RowsOutline NONE = new RowsOutline(List.of(), Map.of());

  static RowsOutline of(Plan plan) {
    Map<String, List<String>> states = new TreeMap<>();
    plan.states()
        .values()
        .forEach(state -> states.put(state.name(), plan.lineage().tablesOf(state)));
    states.values().removeIf(List::isEmpty);
    return new RowsOutline(plan.lineage().topics(), states);
  }
}
