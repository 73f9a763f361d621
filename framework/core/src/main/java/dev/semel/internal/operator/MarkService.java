package dev.semel.internal.operator;

import dev.semel.internal.key.Texts;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.SavepointParticipant;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.StateSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Marks} of one task. A step of a table applies each change to its state at once, and
 * marks the key. The task computes the marked rows just before the cut, each as a unit of work of
 * its own. So many changes of a key give one result, and a result that fails undoes no change.
 */
public final class MarkService implements SavepointParticipant {
  /**
   * Earlier steps first, since their results mark more. Own work is last, which bounds the rest.
   */
  private final List<Marks> all = new ArrayList<>();

  private byte[] lastKey = {};

  MarkService() {}

  /** Returns the marks of a step's rows. {@code computation} passes on the row of a key. */
  public Marks ofRows(OperatorContext context, StateSpec state, Consumer<byte[]> computation) {
    return add(new Marks(context, state, true, computation));
  }

  /** Returns marks that run none of the author's code, such as cursors, which mark many rows. */
  public Marks ofOwnWork(OperatorContext context, StateSpec state, Consumer<byte[]> work) {
    return add(new Marks(context, state, false, work));
  }

  private Marks add(Marks marks) {
    all.add(marks);
    all.sort(
        Comparator.comparing((Marks one) -> one.segment == null)
            .thenComparingInt(one -> one.context.step()));
    return marks;
  }

  /** Returns whether any step of the task has marks at times. */
  public boolean inUse() {
    return !all.isEmpty();
  }

  public boolean any() {
    return next() != null;
  }

  private @Nullable Marks next() {
    for (int i = 0; i < all.size(); i++) {
      if (all.get(i).any()) {
        return all.get(i);
      }
    }
    return null;
  }

  /** Computes the next mark, if there is one. */
  public void computeNext() {
    Marks marks = next();
    if (marks != null) {
      marks.context.enter();
      lastKey = marks.take();
      marks.compute(lastKey);
    }
  }

  /** Takes the next mark in place of computing it. Returns null if it cannot wait. */
  public @Nullable Waiter detachNext() {
    Marks marks = next();
    Segment segment = marks == null ? null : marks.segment;
    if (marks == null || segment == null) {
      return null;
    }
    PendingRecord key =
        new PendingRecord(
            segment.name,
            marks.take(),
            null,
            RecordContext.NO_HEADERS,
            RecordContext.NO_TIMESTAMP,
            TimeStatus.NO_TIME,
            marks.context.task().id.partition(),
            null,
            "",
            false,
            null,
            PendingRecord.PRESENT);
    return new Waiter(segment, key, Segment.NO_HOLD);
  }

  /** Names what was computed last, as the subject of a sentence. */
  public String describeLast() {
    return "The row of the key " + Texts.printable(lastKey);
  }

  @Override
  public void beforeSavepoint() {
    all.forEach(Marks::store);
  }

  @Override
  public void saved() {
    all.forEach(Marks::saved);
  }

  @Override
  public void rollBack() {
    all.forEach(Marks::rollBack);
  }
}
