package dev.semel.internal.time;

import dev.semel.internal.operator.Alarms;
import dev.semel.internal.operator.Fold;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.state.Agenda;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tumbling, hopping and calendar windows. A record updates the one frame that holds it, however
 * many windows do; a window merges its frames as it closes, and deletes the oldest.
 *
 * <p>A frame's first record puts the window that ends with it on the agenda. A window that closes
 * puts the next one there if that has records but no frame of its own so far.
 */
final class FrameWindows implements Operator {
  private static final byte[] CARRIED_ON = {1};

  private final WindowStep step;
  private final Fold fold;
  private final int framesPerWindow;
  private final FrameFinder finder;
  private final Wiring wiring;
  private final Cells frames;
  private final Agenda agenda;
  private final @Nullable EarlyUpdates early;

  FrameWindows(WindowStep step, WindowSpec.Framed spec, Wiring wiring) {
    this.step = step;
    this.fold = step.fold();
    this.framesPerWindow = spec.framesPerWindow();
    this.finder = new FrameFinder(spec);
    this.wiring = wiring;
    this.frames = wiring.state().cells(step.accumulators());
    this.agenda =
        wiring
            .shop()
            .alarms
            .create(wiring, Alarms.Domain.EVENT_TIME, step.agenda(), "window", this::close);
    this.early = step.early() ? new EarlyUpdates(wiring) : null;
    wiring.shop().onPartial(step.name(), this::acceptPartial);
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    Object accumulator = open(item);
    frames.set(fold.add(accumulator, value));
  }

  private void acceptPartial(Item item, byte[] partial) {
    Object accumulator = open(item);
    frames.set(fold.merge(accumulator, frames.codec().decode(partial)));
  }

  /** Chooses the item's frame, and returns its accumulator. */
  private Object open(Item item) {
    wiring.enter();
    byte[] key = KeyScope.require(item.sourceKey());
    long start = finder.startOf(item.eventTime());
    if (early != null) {
      noteWindowsOf(early, key, start);
    }
    Object accumulator = frames.at(key, start).get();
    if (accumulator != null) {
      return accumulator;
    }
    agenda.add(finder.endOf(start) - 1, key, Times.NO_NOTE);
    return frames.codec().fresh();
  }

  private void noteWindowsOf(EarlyUpdates updates, byte[] key, long start) {
    long end = finder.endOf(start);
    for (int i = 0; i < framesPerWindow; i++) {
      updates.note(key, end + i * (end - start));
    }
  }

  private void close(long time, byte[] key, byte[] note) {
    long last = finder.startOf(time);
    long end = time + 1;
    if (note.length > 0 && frames.at(key, last).exists()) {
      return; // The frame has come since, with an entry of its own.
    }
    long first = last - (framesPerWindow - 1) * (end - last);
    Object accumulator = Objects.requireNonNull(sum(key, last, end, true));
    frames.at(key, first).set(null);
    if (framesPerWindow > 1
        && anyFrame(key, first, end, end - last)
        && !frames.at(key, end).exists()) {
      agenda.add(time + (end - last), key, CARRIED_ON);
    }
    step.emit(wiring, key, first, end, time, accumulator, true);
  }

  private boolean anyFrame(byte[] key, long after, long end, long length) {
    for (long start = end - length; start > after; start -= length) {
      if (frames.at(key, start).exists()) {
        return true;
      }
    }
    return false;
  }

  /** Returns the window's accumulator, which shares nothing with a frame that lives on. */
  private @Nullable Object sum(byte[] key, long last, long end, boolean closing) {
    if (framesPerWindow == 1) {
      Object only = frames.at(key, last).peek();
      return closing || only == null ? only : frames.codec().decode(frames.codec().encode(only));
    }
    Object sum = null;
    for (int back = framesPerWindow - 1; back >= 0; back--) {
      Object frame = frames.at(key, last - back * (end - last)).peek();
      if (frame != null) {
        sum = fold.merge(sum == null ? frames.codec().fresh() : sum, frame);
      }
    }
    return sum;
  }

  @Override
  public void beforeCut() {
    if (early != null) {
      early.release(this::emitEarly);
    }
  }

  private void emitEarly(byte[] key, long end) {
    // Otherwise its final result is out, or about to be.
    if (!wiring.clock().closed() && end > wiring.clock().watermark()) {
      wiring.enter();
      long last = finder.startOf(end - 1);
      long first = last - (framesPerWindow - 1) * (end - last);
      step.emit(
          wiring,
          key,
          first,
          end,
          end - 1,
          Objects.requireNonNull(sum(key, last, end, false)),
          false);
    }
  }

  @Override
  public void discard() {
    if (early != null) {
      early.discard();
    }
  }
}
