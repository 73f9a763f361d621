package dev.semel.internal.window;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.aggregate.Accumulators;
import dev.semel.internal.aggregate.Tallies;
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
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sliding windows. A key's records of one millisecond make a frame, which waits under its time.
 * When that is due, the frame gets the key's next number and joins its queue, and it leaves that a
 * window's size later. The queue is the window, and a {@link FrameTree} over the numbers adds it
 * up.
 *
 * <p>The key's cell with no subkey has the queue's range of numbers.
 */
final class SlidingWindows implements Operator {
  private static final long WAITING = 0;

  private record Range(long first, long end) {}

  /** As {@link Frames.Closing}. */
  @SuppressWarnings("ArrayRecordComponent") // No one compares them.
  private record Closing(List<Object> parts, long @Nullable [] counts) {}

  private final WindowStep step;
  private final long size;
  private final OperatorContext context;
  private final Cells frames;
  private final Cells ranges;
  private final TimerQueue departures;
  private final TimerQueue windows;
  private final Accumulators accumulators;
  private final Parts adder;
  private final FrameTree tree;
  private final @Nullable Tallies tallies;

  SlidingWindows(WindowStep step, long size, OperatorContext context) {
    this.step = step;
    this.size = size;
    this.context = context;
    this.frames =
        context.state().cells(step.accumulators(), step.fold().codec(context, step.name()));
    this.ranges = context.state().cells(step.accumulators());
    TimerService timers = context.task().timers;
    TimerService.Domain time = TimerService.Domain.EVENT_TIME;
    // Made first, so that a frame has left before the window of that time closes.
    this.departures =
        timers.create(context, time, step.departures(), "end of a record's windows", this::depart);
    this.windows =
        timers.create(
            context,
            time,
            step.timerQueue(),
            StepTimers.Kind.WINDOW,
            this::close,
            this::detach,
            this::deliver);
    this.accumulators = new Accumulators(step.fold(), step.name(), true, context);
    this.adder = new Parts(step.fold(), accumulators, frames.codec());
    this.tree =
        new FrameTree(
            step, new WindowSpec.Fixed(1, Integer.MAX_VALUE), frames, accumulators, context);
    this.tallies =
        step.fold().hasSets()
            ? new Tallies(accumulators, context.state().cells(step.sums()))
            : null;
    context.state().whenLarge(step.accumulators(), (key, frame) -> accumulators.shrink(frame));
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    if (record.behind()) {
      context.refuse(record);
      return;
    }
    byte[] key = KeyScope.require(record.sourceKey());
    Object frame = frames.at(key, record.eventTime(), WAITING).get();
    if (frame == null) {
      windows.add(record.eventTime(), key, Times.NO_NOTE);
    }
    frames.set(accumulators.add(frame == null ? frames.codec().fresh() : frame, value));
  }

  private Range rangeOf(byte[] key) {
    ByteBuffer range =
        ByteBuffer.wrap(requireNonNullElse(ranges.at(key).bytes(), new byte[2 * Long.BYTES]));
    return new Range(range.getLong(), range.getLong());
  }

  private Range setRange(byte[] key, long first, long end) {
    ranges
        .at(key)
        .set(
            first == end
                ? null
                : ByteBuffer.allocate(2 * Long.BYTES).putLong(first).putLong(end).array());
    return new Range(first, end);
  }

  private void depart(long time, byte[] key, byte[] note) {
    Range range = rangeOf(key);
    boolean more = range.first + 1 < range.end;
    Object frame = requireNonNull(frames.at(key, range.first).peek());
    frames.set(null);
    if (tallies != null) {
      tallies.leave(key, frame, more);
    }
    accumulators.release(accumulators.withoutIds(frame), time);
    tree.dropFirst(key, range.first, range.end - range.first);
    setRange(key, range.first + 1, range.end);
    if (more && !frames.has(key, time, WAITING)) {
      windows.add(time, key, Times.NO_NOTE);
    }
  }

  /** Lets in the frame of this time, if there is one. Returns null if the entry must come again. */
  private @Nullable Closing read(long time, byte[] key, FrameTree.Walk walk) {
    Range range = rangeOf(key);
    Object entering = frames.at(key, time, WAITING).peek();
    if (entering != null) {
      frames.set(null);
      frames.at(key, range.end).set(entering);
      range = setRange(key, range.first, range.end + 1);
      departures.add(time + size, key, Times.NO_NOTE);
    }
    long[] counts = null;
    if (tallies != null) {
      counts = tallies.advance(key, time, entering, () -> List.of(requireNonNull(entering)));
      if (counts == null) {
        windows.add(time, key, Times.NO_NOTE);
        return null;
      }
    }
    return new Closing(walk.partsOf(range.first, range.end), counts);
  }

  private void close(long time, byte[] key, byte[] note) {
    Closing closing = read(time, key, tree.closing(key));
    if (closing != null) {
      emit(time, key, adder.sum(closing.parts, closing.counts));
    }
  }

  private byte @Nullable [] detach(long time, byte[] key, byte[] note) {
    Closing closing = read(time, key, tree.detaching(key));
    return closing == null ? null : adder.detach(closing.parts, closing.counts);
  }

  private void deliver(long time, byte[] key, byte[] detached) {
    emit(time, key, adder.sumOfDetached(detached));
  }

  private void emit(long time, byte[] key, Object accumulator) {
    step.emit(context, key, time + 1 - size, time + 1, time, accumulator, true);
  }
}
