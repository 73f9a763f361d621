package dev.semel.internal.window;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.aggregate.Accumulators;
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
import java.util.BitSet;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tumbling, hopping and calendar windows. A record updates the one frame that holds it, however
 * many windows do; {@link Frames} adds them up as a window closes, and deletes the oldest.
 *
 * <p>A frame's first record puts the window that ends with it on the timer queue. A window that
 * closes puts the next one there if that has records but no frame of its own so far. Its note then
 * has a bit for each frame that it has, the oldest lowest, so that the others are not looked for.
 * In a window of many frames, the note says only that it has some. The benchmark is q5.
 *
 * <p>A record that is late for some of its windows and not for others joins its frame only once the
 * former have closed, which they may not have done yet.
 */
final class FrameWindows implements Operator {
  /** The note of a window whose frames must all be looked for. */
  private static final byte[] CARRIED_ON = {1};

  private final WindowStep step;
  private final Fold fold;
  private final int framesPerWindow;
  private final FrameFinder finder;
  private final OperatorContext context;
  private final Cells frames;
  private final Accumulators accumulators;
  private final Frames windows;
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
                    this::mergeAgain);
    this.accumulators = new Accumulators(fold, step.name(), true, context);
    this.windows = new Frames(step, spec, frames, accumulators, context);
    context.state().whenLarge(step.accumulators(), (key, frame) -> accumulators.shrink(frame));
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
    frames.set(accumulators.add(accumulator, value));
  }

  private void acceptPartial(RecordContext record, byte[] partial) {
    if (isLate(record)) {
      refuse(record, () -> partial);
      return;
    }
    Object accumulator = open(record);
    frames.set(accumulators.merge(accumulator, frames.codec().decode(partial)));
  }

  private boolean isLate(RecordContext record) {
    return record.behind() && finder.endOf(record.eventTime()) <= record.watermark();
  }

  /** Sets a record aside, and keeps it for those of its windows that are still open. */
  private void refuse(RecordContext record, Supplier<byte[]> accumulator) {
    byte[] key = KeyScope.require(record.sourceKey());
    context.refuse(record);
    keepForOpenWindows(key, finder.startOf(record.eventTime()), record.watermark(), accumulator);
  }

  private void keepForOpenWindows(
      byte[] key, long start, long watermark, Supplier<byte[]> accumulator) {
    long lastEnd = start + framesPerWindow * (finder.endOf(start) - start);
    if (stragglers != null && lastEnd > watermark) {
      byte[] part = accumulator.get();
      stragglers.add(
          finder.startOf(watermark) - 1,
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
      if (windows.isEmpty(key, next)) {
        timerQueue.add(next, key, CARRIED_ON);
      }
      requireNonNull(stragglers).add(next, key, Times.NO_NOTE);
    }
    windows.join(key, start, frames.codec().decode(PackedBytes.rest(outOfOrder)));
    if (early != null) {
      early.note(key, start);
    }
  }

  /** A retry has held later windows back. A dead letter has not, and is late for those too. */
  private void mergeAgain(long time, byte[] key, byte[] note) {
    RecordContext record = context.made(step.keys(), key, time);
    if (record.behind()) {
      ByteBuffer outOfOrder = ByteBuffer.wrap(note);
      keepForOpenWindows(
          key, outOfOrder.getLong(), record.watermark(), () -> PackedBytes.rest(outOfOrder));
    } else {
      mergeOutOfOrder(time, key, note);
    }
  }

  /** Chooses the record's frame, and returns its accumulator. */
  private Object open(RecordContext record) {
    byte[] key = KeyScope.require(record.sourceKey());
    long start = finder.startOf(record.eventTime());
    if (early != null) {
      early.note(key, start);
    }
    Object accumulator = frames.at(key, start).get();
    if (accumulator != null) {
      return accumulator;
    }
    timerQueue.add(finder.endOf(start) - 1, key, Times.NO_NOTE);
    return frames.codec().fresh();
  }

  private void close(long time, byte[] key, byte[] note) {
    Frames.Closing closing = read(time, key, note, true);
    if (closing != null) {
      Object accumulator = windows.sumOf(closing);
      slide(time, key, closing);
      step.emit(context, key, windows.startOf(time), time + 1, time, accumulator, true);
    }
  }

  /** Returns null if this entry gives no result. */
  private Frames.@Nullable Closing read(long time, byte[] key, byte[] note, boolean merging) {
    if (note.length > 0 && frames.has(key, finder.startOf(time))) {
      return null; // The window's last frame has come since, with an entry of its own.
    }
    boolean noted = note.length > 0 && (stragglers == null || stragglers.nextTime() > time);
    Frames.Closing closing = windows.close(key, time, noted ? BitSet.valueOf(note) : null, merging);
    if (closing == null) {
      timerQueue.add(time, key, note);
    }
    return closing;
  }

  private void slide(long time, byte[] key, Frames.Closing closing) {
    windows.leave(key, time, closing);
    if (!closing.rest().isEmpty() && !frames.has(key, time + 1)) {
      timerQueue.add(time + windows.lengthOf(time), key, closing.rest().toByteArray());
    }
  }

  private byte @Nullable [] detach(long time, byte[] key, byte[] note) {
    Frames.Closing closing = read(time, key, note, false);
    if (closing == null) {
      return null;
    }
    byte[] parts = windows.adder.detach(closing.parts(), closing.counts());
    slide(time, key, closing);
    return parts;
  }

  private void deliver(long time, byte[] key, byte[] detached) {
    step.emit(
        context,
        key,
        windows.startOf(time),
        time + 1,
        time,
        windows.adder.sumOfDetached(detached),
        true);
  }

  @Override
  public void beforeSavepoint() {
    if (early != null) {
      context.task().cause.set(context.horizon().position(), null);
      early.release(this::emitEarly);
    }
  }

  /** Gives one result for each open window that has any of these frames. */
  private void emitEarly(byte[] key, long[] starts) {
    LongFunction<Object> sums = windows.openWindows(key, finder.endOf(starts[0]) - starts[0]);
    // The final results of the windows up to there are out, or about to be.
    long done = context.horizon().closed() ? Long.MAX_VALUE : context.horizon().watermark();
    for (long start : starts) {
      long length = finder.endOf(start) - start;
      long lastEnd = start + framesPerWindow * length;
      if (lastEnd > done) {
        long end = done < start ? start + length : done - (done - start) % length + length;
        for (; end <= lastEnd; end += length) {
          step.emit(
              context, key, windows.startOf(end - 1), end, end - 1, sums.apply(end - 1), false);
        }
        done = lastEnd;
      }
    }
  }

  @Override
  public void rollBack() {
    if (early != null) {
      early.clear();
    }
  }
}
