package dev.semel.internal.time;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.operator.Alarms;
import dev.semel.internal.operator.Fold;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.state.Agenda;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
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
            .create(
                wiring,
                Alarms.Domain.EVENT_TIME,
                step.agenda(),
                "window",
                this::close,
                this::detach,
                this::deliver);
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
    if (!superseded(time, key, note)) {
      Object accumulator = Objects.requireNonNull(sum(key, finder.startOf(time), time + 1, true));
      slide(time, key);
      step.emit(wiring, key, firstFrame(time), time + 1, time, accumulator, true);
    }
  }

  /** Returns whether the window's last frame has come since, with an entry of its own. */
  private boolean superseded(long time, byte[] key, byte[] note) {
    return note.length > 0 && frames.at(key, finder.startOf(time)).exists();
  }

  /** Returns the start of the window whose last millisecond is {@code time}. */
  private long firstFrame(long time) {
    return time + 1 - framesPerWindow * (time + 1 - finder.startOf(time));
  }

  private void slide(long time, byte[] key) {
    long end = time + 1;
    long length = end - finder.startOf(time);
    long first = firstFrame(time);
    frames.at(key, first).set(null);
    if (framesPerWindow > 1 && anyFrame(key, first, end, length) && !frames.at(key, end).exists()) {
      agenda.add(time + length, key, CARRIED_ON);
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
    List<byte[]> parts = new ArrayList<>();
    long length = time + 1 - finder.startOf(time);
    for (long start = firstFrame(time); start <= time; start += length) {
      Object frame = frames.at(key, start).peek();
      if (frame != null) {
        parts.add(frames.codec().encode(frame));
      }
    }
    slide(time, key);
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
    step.emit(wiring, key, firstFrame(time), time + 1, time, Objects.requireNonNull(sum), true);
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
      step.emit(
          wiring,
          key,
          firstFrame(end - 1),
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
