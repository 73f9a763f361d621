package dev.semel.internal.table;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.operator.Marks;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.TwoInputOperator;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins two tables by key. A key's cell has both rows. */
public final class KeyJoin implements TwoInputOperator {
  private static final class Pair extends Results.Shown {
    @Nullable Row left;
    @Nullable Row right;

    boolean empty() {
      return left == null && right == null;
    }

    void write(ByteWriter out) {
      Row.write(left, out.putFlag(shown));
      Row.write(right, out);
    }

    static Pair read(ByteReader in) {
      Pair pair = new Pair();
      pair.shown = in.getFlag();
      pair.left = Row.read(in);
      pair.right = Row.read(in);
      return pair;
    }
  }

  private final TableJoin join;
  private final Cells pairs;
  private final RowStore lefts;
  private final RowStore rights;
  private final Marks marks;
  private final Results results;

  public KeyJoin(TableJoin join, OperatorContext context) {
    List<StateSpec> states = states(join);
    this.join = join;
    this.pairs = Layout.cells(states.get(0), Pair::write, Pair::read, context);
    this.lefts = new RowStore(states.get(0), join.left(), context);
    this.rights = new RowStore(states.get(0), join.right(), context);
    this.marks = context.task().marks.ofRows(context, states.get(1), this::compute);
    this.results = new Results(join.keys(), context);
  }

  public static List<StateSpec> states(TableJoin join) {
    return List.of(join.state("key"), Results.marks(join.name()));
  }

  /** Returns the step for the rows of both sides as {@link Side#sender} sends them. */
  public Operator ofMessages() {
    return (record, value) -> {
      ByteReader message = (ByteReader) requireNonNull(value);
      apply(record, message.get() == join.right().number(), Row.read(message));
    };
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    apply(record, false, lefts.encode(value));
  }

  @Override
  public void acceptRight(RecordContext record, @Nullable Object value) {
    apply(record, true, rights.encode(value));
  }

  private void apply(RecordContext record, boolean right, @Nullable Row row) {
    byte[] key = KeyScope.require(record.sourceKey());
    Pair stored = (Pair) pairs.at(key, record.batch(), record.index()).peek();
    Pair pair = stored == null ? new Pair() : stored;
    if (right ? rights.same(key, pair.right, row) : lefts.same(key, pair.left, row)) {
      return;
    }
    pairs.set(pair);
    if (right) {
      pair.right = rights.replace(key, pair.right, row);
    } else {
      pair.left = lefts.replace(key, pair.left, row);
    }
    if (pair.shown || hasResult(pair)) {
      marks.add(key);
    } else if (pair.empty()) {
      pairs.set(null);
    }
  }

  private boolean hasResult(Pair pair) {
    return join.type().hasResult(pair.left != null, pair.right != null);
  }

  private void compute(byte[] key) {
    if (pairs.againAt(key).peek() instanceof Pair pair) {
      Object row =
          hasResult(pair)
              ? join.function().apply(lefts.value(key, pair.left), rights.value(key, pair.right))
              : null;
      results.pass(key, row, pair, pair.empty(), pairs);
    }
  }
}
