package dev.semel.internal.table;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.operator.Marks;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.TwoInputOperator;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.shuffle.MessageSender;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.steps.RecordFunction;
import dev.semel.internal.tally.Multiset;
import dev.semel.internal.tally.Multisets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Joins each left row to the right one that it refers to. Left rows stay in their task, which asks
 * once for each foreign key and keeps a copy of that right row; see {@link ReferredRows}. So only
 * one task ever writes a result's key, and a changed foreign key has no race.
 *
 * <p>The right input gets the answers. One that is meant for a copy which has since been dropped
 * and asked for again does no harm: it has a version that existed, and a newer one follows it.
 */
public final class ForeignKeyJoin implements TwoInputOperator {
  private static final int ROWS_PER_CURSOR = 512;
  private static final byte[] FROM_THE_START = {};

  private static final class Left extends Results.Shown {
    byte @Nullable [] foreignKey;

    /** Null from its deletion until the tombstone is passed on. */
    @Nullable Row row;

    void write(ByteWriter out) {
      Row.write(row, out.putFlag(shown).putBytes(foreignKey));
    }

    static Left read(ByteReader in) {
      Left left = new Left();
      left.shown = in.getFlag();
      left.foreignKey = in.getBytes();
      left.row = Row.read(in);
      return left;
    }
  }

  static final class Copy {
    /** The keys of the left rows that refer to it. */
    Multiset users = new Multiset();

    boolean answered;
    @Nullable Row row;

    void write(ByteWriter out) {
      users.write(out);
      Row.write(row, out.putFlag(answered));
    }

    static Copy read(ByteReader in) {
      Copy copy = new Copy();
      copy.users = Multiset.read(in);
      copy.answered = in.getFlag();
      copy.row = Row.read(in);
      return copy;
    }
  }

  private final TableJoin join;
  private final RecordFunction<@Nullable Object> foreignKey;
  private final Cells lefts;
  private final RowStore leftRows;
  private final Cells copies;
  private final RowStore rightRows;
  private final Multisets users;
  private final Marks marks;
  private final Marks cursors;
  private final MessageSender asks;
  private final Results results;

  public ForeignKeyJoin(
      TableJoin join,
      RecordFunction<@Nullable Object> foreignKey,
      ShuffleSpec asks,
      OperatorContext context) {
    List<StateSpec> states = states(join);
    this.join = join;
    this.foreignKey = foreignKey;
    this.lefts = Layout.cells(states.get(0), Left::write, Left::read, context);
    this.leftRows = new RowStore(states.get(0), join.left(), context);
    this.copies = Layout.cells(states.get(1), Copy::write, Copy::read, context);
    this.rightRows = new RowStore(states.get(1), join.right(), context);
    this.users = new Multisets(join.name(), context.state().cells(states.get(2)), 0, 0, true);
    this.marks = context.task().marks.ofRows(context, states.get(3), this::compute);
    this.marks.prepareWith(this::readAhead);
    this.cursors = context.task().marks.ofOwnWork(context, states.get(4), this::advance);
    this.asks = new MessageSender(asks, context);
    this.results = new Results(join.keys(), context);
  }

  public static List<StateSpec> states(TableJoin join) {
    return List.of(
        join.state("foreign key"),
        StateSpec.serving(join.name(), "copies", StateKind.BuiltIn.COPIES),
        Multisets.state(join.name()),
        Results.marks(join.name()),
        Marks.state(join.name(), "cursors"));
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    byte[] key = KeyScope.require(record.sourceKey());
    Row row = leftRows.encode(value);
    Object referred = value == null ? null : foreignKey.apply(record, value);
    Headers headers = new RecordHeaders();
    byte[] to = referred == null ? null : asks.keyOf(record.withKey(referred), headers);

    Left stored = (Left) lefts.at(key, record.batch(), record.index()).peek();
    Left left = stored == null ? new Left() : stored;
    boolean moved = !Arrays.equals(left.foreignKey, to);
    if (!moved && leftRows.same(key, left.row, row)) {
      return;
    }
    lefts.set(left);
    left.row = leftRows.replace(key, left.row, row);
    if (moved) {
      leave(left.foreignKey, key);
      left.foreignKey = to;
    }
    if (to == null || !moved || enter(to, headers.toArray(), key)) {
      marks.add(key);
    }
  }

  private void leave(byte @Nullable [] from, byte[] user) {
    if (from == null) {
      return;
    }
    Copy copy = (Copy) requireNonNull(copies.at(from).get());
    users.change(from, copy.users, user, -1, null);
    if (copy.users.size() == 0) {
      rightRows.replace(from, copy.row, null);
      copies.set(null);
      asks.begin().put(ReferredRows.FORGET);
      asks.send(from);
    }
  }

  /** Returns whether the right row is known. If not, its answer will mark the user. */
  private boolean enter(byte[] to, Header[] headers, byte[] user) {
    Copy copy = (Copy) copies.at(to).peek();
    if (copy == null) {
      copy = new Copy();
      asks.begin().put(ReferredRows.ASK);
      asks.send(to, headers);
    }
    copies.set(copy);
    users.change(to, copy.users, user, 1, null);
    return copy.answered;
  }

  @Override
  public void acceptRight(RecordContext record, @Nullable Object value) {
    byte[] key = KeyScope.require(record.sourceKey());
    Row row = Row.read((ByteReader) requireNonNull(value));
    if (!(copies.at(key, record.batch(), record.index()).peek() instanceof Copy copy)
        || (copy.answered && rightRows.same(key, copy.row, row))) {
      return;
    }
    copies.set(copy);
    copy.answered = true;
    copy.row = rightRows.replace(key, copy.row, row);
    if (copy.users.small()) {
      markUsers(key, copy, FROM_THE_START);
    } else {
      addCursor(key, FROM_THE_START);
    }
  }

  private void addCursor(byte[] referred, byte[] from) {
    cursors.add(new ByteWriter().putBytes(referred).putBytes(from).toArray());
  }

  private void advance(byte[] cursor) {
    ByteReader in = new ByteReader(cursor);
    byte[] referred = in.requireBytes();
    if (copies.at(referred).peek() instanceof Copy copy) {
      markUsers(referred, copy, in.requireBytes());
    }
  }

  /** Marks some users from a key on, and leaves a cursor for any others. */
  private void markUsers(byte[] referred, Copy copy, byte[] from) {
    int[] marked = {0};
    users.visit(
        referred,
        copy.users,
        from,
        (user, count, payload) -> {
          if (marked[0]++ == ROWS_PER_CURSOR) {
            addCursor(referred, user);
            return false;
          }
          marks.add(user);
          return true;
        });
  }

  private void readAhead(List<byte[]> keys) {
    int read = lefts.readAhead(keys);
    List<byte[]> referred = new ArrayList<>(read);
    for (byte[] key : keys.subList(0, read)) {
      if (lefts.againAt(key).peek() instanceof Left left && left.foreignKey != null) {
        referred.add(left.foreignKey);
      }
    }
    copies.readAhead(referred);
  }

  private void compute(byte[] key) {
    if (!(lefts.againAt(key).peek() instanceof Left left)) {
      return;
    }
    byte[] to = left.foreignKey;
    Object right = null;
    if (to != null) {
      Copy copy = (Copy) requireNonNull(copies.at(to).peek());
      if (!copy.answered) {
        return;
      }
      right = rightRows.value(to, copy.row);
    }
    Object row =
        join.type().hasResult(left.row != null, right != null)
            ? join.function().apply(leftRows.value(key, left.row), right)
            : null;
    results.pass(key, row, left, left.row == null, lefts);
  }
}
