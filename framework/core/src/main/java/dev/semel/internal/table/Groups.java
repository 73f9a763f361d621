package dev.semel.internal.table;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.operator.Marks;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.tally.Measure;
import dev.semel.internal.tally.Multisets;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The second half of a {@link GroupBy}. A row has one sender and a group one receiver, and their
 * messages keep their order. So no share is taken out before it was put in.
 */
public final class Groups implements Operator {
  private static final class Group extends Results.Shown {
    final @Nullable Object[] totals;
    long rows;

    Group(int terms) {
      this.totals = new Object[terms];
    }
  }

  private final GroupBy step;
  private final Measure[] measures;
  private final Cells groups;
  private final Marks marks;
  private final Results results;

  public Groups(GroupBy step, OperatorContext context) {
    List<StateSpec> states = step.groups();
    this.step = step;
    this.measures = step.measures(context.state().cells(states.get(1)), context);
    this.groups = Layout.cells(states.get(0), this::write, this::read, context);
    this.marks = context.task().marks.ofRows(context, states.get(2), this::compute);
    this.results = new Results(step.shuffle().topic(), context);
  }

  private void write(Group group, ByteWriter out) {
    out.putFlag(group.shown).putNumber(group.rows);
    for (int term = 0; term < measures.length; term++) {
      Object total = group.totals[term];
      out.putFlag(total != null);
      if (total != null) {
        measures[term].writeTotal(total, out);
      }
    }
  }

  private Group read(ByteReader in) {
    Group group = new Group(measures.length);
    group.shown = in.getFlag();
    group.rows = in.getNumber();
    Arrays.setAll(group.totals, term -> in.getFlag() ? measures[term].readTotal(in) : null);
    return group;
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    ByteReader difference = (ByteReader) requireNonNull(value);
    byte[] key = KeyScope.require(record.sourceKey());
    Group stored = (Group) groups.at(key, record.batch(), record.index()).peek();
    Group group = stored == null ? new Group(measures.length) : stored;
    groups.set(group);
    group.rows += difference.getNumber();
    if (group.rows < 0) {
      throw new Multisets.Corrupt(step.name());
    }
    for (int term = 0; term < measures.length; term++) {
      if (difference.getFlag()) {
        group.totals[term] = measures[term].apply(group.totals[term], difference, key);
      }
    }
    marks.add(key);
  }

  private void compute(byte[] key) {
    if (groups.againAt(key).peek() instanceof Group group) {
      results.pass(key, group.rows == 0 ? null : rowOf(key, group), group, group.rows == 0, groups);
    }
  }

  private @Nullable Object rowOf(byte[] key, Group group) {
    @Nullable Object[] terms = new Object[measures.length];
    Arrays.setAll(terms, term -> measures[term].result(group.totals[term], key));
    return step.tally().finisher().apply(Arrays.asList(terms));
  }
}
