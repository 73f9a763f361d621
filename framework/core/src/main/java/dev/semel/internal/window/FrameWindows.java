package dev.semel.internal.window;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.StepTimers;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.time.Times;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tumbling, hopping and calendar windows. A record updates the one frame that holds it, however
 * many windows do; a window merges its frames as it closes, and deletes the oldest.
 *
 * <p>A frame's first record puts the window that ends with it on the timer queue. A window that
 * closes puts the next one there if that has records but no frame of its own so far. Its note then
 * has a bit for each frame that it has, the oldest lowest, so that the others are not looked for.
 * The benchmark is q5.
 *
 * <p>A record that is late for some of its windows and not for others joins its frame only once the
 * former have closed, which they may not have done yet.
 */
final class FrameWindows implements Operator {
  private static final int MAX_NOTED_FRAMES = 256;

  /** The note of a window whose frames must all be looked for. */
  private static final byte[] CARRIED_ON = {1};

  private final WindowStep step;
  private final Fold fold;
  private final int framesPerWindow;
  private final FrameFinder finder;
  private final OperatorContext context;
  private final Cells frames;
  private final TimerQueue timerQueue;
  private final @Nullable EarlyUpdates early;

  /**
   * Null unless windows overlap. A note is a frame's start and an accumulator to merge into it. An
   * entry without one says that the notes of the windows which close at its time may lack frames.
   */
  private final @Nullable TimerQueue stragglers;

  FrameWindows(WindowStep step, WindowSpec.Framed spec, OperatorContext context) {
    this.step = step;
    this.fold = step.fold();
    this.framesPerWindow = spec.framesPerWindow();
    this.finder = new FrameFinder(spec);
    this.context = context;
    this.frames = context.state().cells(step.accumulators());
    this.timerQueue =
        context
            .task()
            .timers
            .create(
                context,
                TimerService.Domain.EVENT_TIME,
                step.timerQueue(),
                StepTimers.Kind.WINDOW,
                this::close,
                this::detach,
                this::deliver);
    this.stragglers =
        framesPerWindow == 1
            ? null
            : context
                .task()
                .timers
                .create(
                    context,
                    TimerService.Domain.EVENT_TIME,
                    step.stragglers(),
                    StepTimers.Kind.PARTLY_LATE,
                    this::mergeOutOfOrder,
                    (time, key, note) -> note.length == 0 ? null : note,
                    this::mergeOutOfOrder);
    this.early = step.early() ? new EarlyUpdates(context) : null;
    context.onPartial(step.name(), this::acceptPartial);
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    if (isLate(record)) {
      refuse(record, () -> frames.codec().encode(fold.add(frames.codec().fresh(), value)));
      return;
    }
    Object accumulator = open(record);
    frames.set(fold.add(accumulator, value));
  }

  private void acceptPartial(RecordContext record, byte[] partial) {
    if (isLate(record)) {
      refuse(record, () -> partial);
      return;
    }
    Object accumulator = open(record);
    frames.set(fold.merge(accumulator, frames.codec().decode(partial)));
  }

  private boolean isLate(RecordContext record) {
    return record.behind() && finder.endOf(record.eventTime()) <= record.watermark();
  }

  /** Sets a record aside, and keeps it for those of its windows that are still open. */
  private void refuse(RecordContext record, Supplier<byte[]> accumulator) {
    byte[] key = KeyScope.require(record.sourceKey());
    context.refuse(record);
    long start = finder.startOf(record.eventTime());
    long lastEnd = start + framesPerWindow * (finder.endOf(start) - start);
    if (stragglers != null && lastEnd > record.watermark()) {
      byte[] part = accumulator.get();
      stragglers.add(
          finder.startOf(record.watermark()) - 1,
          key,
          ByteBuffer.allocate(Long.BYTES + part.length).putLong(start).put(part).array());
    }
  }

  /** Follows the closing of the last window that such a record is late for. */
  private void mergeOutOfOrder(long time, byte[] key, byte[] note) {
    if (note.length == 0) {
      return;
    }
    ByteBuffer outOfOrder = ByteBuffer.wrap(note);
    long start = outOfOrder.getLong();
    long length = finder.endOf(start) - start;
    long next = time + length;
    if (!frames.has(key, start)) {
      if (framesOf(key, next, Times.NO_NOTE, new BitSet()).isEmpty()) {
        timerQueue.add(next, key, CARRIED_ON);
      }
      requireNonNull(stragglers).add(next, key, Times.NO_NOTE);
    }
    Object accumulator =
        Objects.requireNonNullElseGet(frames.at(key, start).get(), frames.codec()::fresh);
    frames.set(fold.merge(accumulator, frames.codec().decode(PackedBytes.rest(outOfOrder))));
    for (long end = next + 1;
        early != null && end <= start + framesPerWindow * length;
        end += length) {
      early.note(key, end);
    }
  }

  /** Chooses the record's frame, and returns its accumulator. */
  private Object open(RecordContext record) {
    byte[] key = KeyScope.require(record.sourceKey());
    long start = finder.startOf(record.eventTime());
    if (early != null) {
      noteWindowsOf(early, key, start);
    }
    Object accumulator = frames.at(key, start).get();
    if (accumulator != null) {
      return accumulator;
    }
    timerQueue.add(finder.endOf(start) - 1, key, Times.NO_NOTE);
    return frames.codec().fresh();
  }

  private void noteWindowsOf(EarlyUpdates updates, byte[] key, long start) {
    long end = finder.endOf(start);
    for (int i = 0; i < framesPerWindow; i++) {
      updates.note(key, end + i * (end - start));
    }
  }

  private void close(long time, byte[] key, byte[] note) {
    if (!superseded(time, key, note)) {
      BitSet present = new BitSet();
      Object accumulator = sum(framesOf(key, time, note, present), true);
      slide(time, key, present);
      step.emit(context, key, firstFrame(time), time + 1, time, accumulator, true);
    }
  }

  /** Returns whether the window's last frame has come since, with an entry of its own. */
  private boolean superseded(long time, byte[] key, byte[] note) {
    return note.length > 0 && frames.has(key, finder.startOf(time));
  }

  /** Returns the start of the window whose last millisecond is {@code time}. */
  private long firstFrame(long time) {
    return time + 1 - framesPerWindow * (time + 1 - finder.startOf(time));
  }

  /**
   * Returns the accumulators of a window's frames, oldest first, and notes their places in {@code
   * present}.
   */
  private List<Object> framesOf(byte[] key, long time, byte[] note, BitSet present) {
    BitSet known =
        note.length > 0
                && framesPerWindow <= MAX_NOTED_FRAMES
                && (stragglers == null || stragglers.nextTime() > time)
            ? BitSet.valueOf(note)
            : null;
    long length = time + 1 - finder.startOf(time);
    long first = firstFrame(time);
    List<Object> found = new ArrayList<>(2);
    for (int place = 0; place < framesPerWindow; place++) {
      Object frame =
          known == null || known.get(place) ? frames.lookAt(key, first + place * length) : null;
      if (frame != null) {
        found.add(frame);
        present.set(place);
      }
    }
    return found;
  }

  private void slide(long time, byte[] key, BitSet present) {
    if (present.get(0)) {
      frames.at(key, firstFrame(time)).set(null);
    }
    if (present.length() > 1 && !frames.has(key, time + 1)) {
      byte[] note =
          framesPerWindow <= MAX_NOTED_FRAMES
              ? present.get(1, framesPerWindow).toByteArray()
              : CARRIED_ON;
      timerQueue.add(time + (time + 1 - finder.startOf(time)), key, note);
    }
  }

  /**
   * The accumulators of the window's frames, each behind its length, since it may be the merge that
   * fails.
   */
  private byte @Nullable [] detach(long time, byte[] key, byte[] note) {
    if (superseded(time, key, note)) {
      return null;
    }
    BitSet present = new BitSet();
    List<byte[]> parts =
        framesOf(key, time, note, present).stream().map(frames.codec()::encode).toList();
    slide(time, key, present);
    ByteBuffer all = ByteBuffer.allocate(parts.stream().mapToInt(PackedBytes::size).sum());
    parts.forEach(part -> PackedBytes.put(all, part));
    return all.array();
  }

  private void deliver(long time, byte[] key, byte[] detached) {
    Object sum = null;
    for (ByteBuffer parts = ByteBuffer.wrap(detached); parts.hasRemaining(); ) {
      Object frame = frames.codec().decode(Objects.requireNonNull(PackedBytes.getBytes(parts)));
      sum = sum == null ? frame : fold.merge(sum, frame);
    }
    step.emit(context, key, firstFrame(time), time + 1, time, Objects.requireNonNull(sum), true);
  }

  /** Returns the window's accumulator, which shares nothing with a frame that lives on. */
  private Object sum(List<Object> accumulators, boolean closing) {
    if (framesPerWindow == 1) {
      Object only = accumulators.get(0);
      return closing ? only : fold.snapshot(only, frames.codec());
    }
    Object sum = frames.codec().fresh();
    for (Object frame : accumulators) {
      sum = fold.merge(sum, frame);
    }
    return sum;
  }

  @Override
  public void beforeSavepoint() {
    if (early != null) {
      context.task().cause.set(context.horizon().position(), null);
      early.release(this::emitEarly);
    }
  }

  private void emitEarly(byte[] key, long end) {
    // Otherwise its final result is out, or about to be.
    if (!context.horizon().closed() && end > context.horizon().watermark()) {
      step.emit(
          context,
          key,
          firstFrame(end - 1),
          end,
          end - 1,
          sum(framesOf(key, end - 1, Times.NO_NOTE, new BitSet()), false),
          false);
    }
  }

  @Override
  public void rollBack() {
    if (early != null) {
      early.clear();
    }
  }
}
