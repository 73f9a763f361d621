package dev.semel.internal.table;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.operator.Marks;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.shuffle.MessageSender;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The right side of a {@link ForeignKeyJoin}. It has each right row, and the left tasks that have
 * asked for it. It answers each of those at once, and again after every change.
 */
public final class ReferredRows implements Operator {
  /** These begin the messages of left tasks. The others have a row; see {@link Side#number}. */
  static final int ASK = 2;

  static final int FORGET = 3;

  /** A large row goes to its subscribers in several units of work. */
  private static final int BYTES_PER_MARK = 256 << 10;

  static final class Referred {
    BitSet subscribers = new BitSet(0);
    @Nullable Row row;

    void write(ByteWriter out) {
      Row.write(row, out.putBytes(subscribers.toByteArray()));
    }

    static Referred read(ByteReader in) {
      Referred referred = new Referred();
      referred.subscribers = BitSet.valueOf(in.requireBytes());
      referred.row = Row.read(in);
      return referred;
    }
  }

  private final Cells cells;
  private final RowStore rows;
  private final Marks marks;
  private final MessageSender answers;

  public ReferredRows(Side side, ShuffleSpec answers, OperatorContext context) {
    List<StateSpec> states = states(side);
    this.cells = Layout.cells(states.get(0), Referred::write, Referred::read, context);
    this.rows = new RowStore(states.get(0), side, context);
    this.marks = context.task().marks.ofOwnWork(context, states.get(1), this::answerSome);
    this.answers = new MessageSender(answers, context);
  }

  public static List<StateSpec> states(Side side) {
    return List.of(
        StateSpec.serving(side.join(), "right", StateKind.BuiltIn.REFERRED_ROWS)
            .holding(Map.of(side.codecName(), side.rows())),
        Marks.state(side.join(), "changed"));
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    ByteReader message = (ByteReader) requireNonNull(value);
    byte[] key = KeyScope.require(record.sourceKey());
    Referred stored = (Referred) cells.at(key, record.batch(), record.index()).peek();
    Referred referred = stored == null ? new Referred() : stored;
    int kind = message.get();
    if (kind == ASK || kind == FORGET) {
      cells.set(referred);
      referred.subscribers.set(record.lane(), kind == ASK);
      if (kind == ASK) {
        Row.write(rows.whole(key, referred.row), answers.begin());
        answers.reply(record.lane(), key);
      }
    } else {
      change(key, referred, Row.read(message));
    }
    if (referred.row == null && referred.subscribers.isEmpty()) {
      cells.set(null);
    }
  }

  private void change(byte[] key, Referred referred, @Nullable Row row) {
    if (!rows.same(key, referred.row, row)) {
      cells.set(referred);
      referred.row = rows.replace(key, referred.row, row);
      if (!referred.subscribers.isEmpty()) {
        mark(key, 0);
      }
    }
  }

  private void mark(byte[] key, int fromTask) {
    marks.add(new ByteWriter().putNumber(fromTask).putBytes(key).toArray());
  }

  private void answerSome(byte[] mark) {
    ByteReader in = new ByteReader(mark);
    int from = in.getInt();
    byte[] key = in.requireBytes();
    if (cells.againAt(key).peek() instanceof Referred referred) {
      ByteWriter answer = answers.begin();
      Row.write(rows.whole(key, referred.row), answer);
      int task = referred.subscribers.nextSetBit(from);
      for (long bytes = 0; task >= 0 && bytes < BYTES_PER_MARK; bytes += answer.length()) {
        answers.reply(task, key);
        task = referred.subscribers.nextSetBit(task + 1);
      }
      if (task >= 0) {
        mark(key, task);
      }
    }
  }
}
