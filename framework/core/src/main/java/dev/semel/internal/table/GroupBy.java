package dev.semel.internal.table;

import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.tally.Measure;
import dev.semel.internal.tally.Multisets;
import dev.semel.internal.tally.Tally;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows by group, as the author described it. {@link Shares} sends the differences, and
 * {@link Groups} applies them.
 *
 * <p>A share, a difference and a total each have one part for every term, behind a flag that says
 * whether it is there.
 *
 * @param shuffle has the groups as its keys
 */
public record GroupBy(String name, ShuffleSpec shuffle, Tally tally) {
  public StateSpec shares() {
    return StateSpec.serving(name, "shares", StateKind.BuiltIn.SHARES);
  }

  public List<StateSpec> groups() {
    return List.of(
        StateSpec.ofBytes(name, new StateKind.Groups(tally.shape())).holding(tally.serdes(name)),
        Multisets.state(name),
        Results.marks(name));
  }

  Measure[] measures(@Nullable Cells multisets, OperatorContext context) {
    Measure[] measures = new Measure[tally.terms().size()];
    Arrays.setAll(
        measures,
        term ->
            tally
                .terms()
                .get(term)
                .measure()
                .apply(new Measure.Site(name, term, multisets, context)));
    return measures;
  }
}
