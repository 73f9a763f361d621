package dev.semel.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.key.KeyIndex;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TimerQueue;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The keys whose results one step has yet to compute. A key that is marked again before its turn
 * has one turn. What is left at a savepoint is stored.
 */
public final class Marks {
  private static final byte[] NO_NOTE = {};
  private static final int KEYS_TO_PREPARE = 256;
  private static final String KIND = "row of";

  /** A mark that has failed is only its key, so whenever it goes on, its result is the latest. */
  private final class Recomputation extends Segment {
    Recomputation(String state, OperatorContext context) {
      super(KIND, state, context);
    }

    @Override
    protected void resume(PendingRecord pendingRecord, long position) {
      compute(requireNonNull(pendingRecord.key()));
    }

    @Override
    public boolean covers(byte @Nullable [] key) {
      return context.pendingRecords().has(this, key);
    }

    /** The change that mends it must not wait behind it. */
    @Override
    protected boolean ownOrder() {
      return true;
    }
  }

  final OperatorContext context;

  /** Null if computing runs none of the author's code. */
  final @Nullable Segment segment;

  private final TimerQueue stored;
  private final Consumer<byte[]> computation;
  private final KeyIndex held = new KeyIndex();
  private @Nullable Consumer<List<byte[]>> preparation;
  private int preparedUpTo;
  private int taken;

  /** How many of the last that are held have been stored for the coming savepoint. */
  private int storing;

  /** Keys that are known to be stored. None of those has been taken since the first was noted. */
  private final KeyIndex queued = new KeyIndex();

  Marks(OperatorContext context, StateSpec state, boolean results, Consumer<byte[]> computation) {
    this.context = context;
    this.stored = context.state().timerQueue(state);
    this.computation = computation;
    this.segment =
        results
            ? context.task().register(new Recomputation(StateSpec.ownerOf(state.name()), context))
            : null;
  }

  public static StateSpec state(String name, String role) {
    return StateSpec.serving(name, role, StateKind.BuiltIn.MARKS);
  }

  /** The array must not change afterwards. */
  public void add(byte[] key) {
    if (queued.size() == 0 || !queued.contains(key)) {
      held.add(key, taken);
    }
  }

  /** Sets who hears of some keys just before their turns, and so can read their state at once. */
  public void prepareWith(Consumer<List<byte[]>> reader) {
    preparation = reader;
  }

  boolean any() {
    return taken < held.size() || stored.nextTime() != TimerQueue.NEVER;
  }

  /** Removes the oldest mark, which there must be. */
  byte[] take() {
    if (stored.nextTime() == TimerQueue.NEVER) {
      if (preparation != null && taken >= preparedUpTo) {
        preparedUpTo = Math.min(held.size(), taken + KEYS_TO_PREPARE);
        preparation.accept(IntStream.range(taken, preparedUpTo).mapToObj(held::key).toList());
      }
      return held.key(taken++);
    }
    queued.clear();
    return stored.take().key;
  }

  void compute(byte[] key) {
    context.task().cause.set(Segment.NO_HOLD, null);
    computation.accept(key);
  }

  void store() {
    storing += held.size() - taken;
    while (taken < held.size()) {
      stored.add(0, held.key(taken++), NO_NOTE);
    }
    stored.store();
  }

  void saved() {
    stored.saved();
    for (int number = held.size() - storing; number < held.size(); number++) {
      queued.add(held.key(number));
    }
    forget();
  }

  void rollBack() {
    stored.rollBack();
    forget();
  }

  private void forget() {
    held.clear();
    taken = 0;
    storing = 0;
    preparedUpTo = 0;
  }
}
