package dev.semel.internal.aggregate;

import dev.semel.internal.state.Cells;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts the different ids in a key's hopping window as it slides. For each id, a tally has the
 * number of the window's frames that hold it. So an id costs work when its frame enters and when
 * that leaves, and none for the windows between.
 *
 * <p>A key's cell has the time of the last window whose frames have entered; each set's tally and
 * its number of ids; and the {@link Pass}es that must end before those numbers are right.
 */
public final class Tallies {
  private final class Window {
    long time;
    final long[] tallies = new long[sets.size()];
    final long[] counts = new long[sets.size()];
    final Deque<Pass> passes = new ArrayDeque<>();
  }

  private final Accumulators accumulators;
  private final List<Pages> sets;
  private final Cells cells;

  public Tallies(Accumulators accumulators, Cells cells) {
    this.accumulators = accumulators;
    this.sets = accumulators.sets;
    this.cells = cells;
  }

  public boolean has(byte[] key) {
    return cells.at(key).exists();
  }

  /**
   * Moves on toward the window that closes at this time. Returns its number of ids in each set, or
   * null if it must be called again. Once a key has tallies, no window of it may be left out.
   *
   * @param last its last frame, if it has one
   * @param frames all its frames, which a key with no tallies needs
   */
  public long @Nullable [] advance(
      byte[] key, long time, @Nullable Object last, Supplier<List<Object>> frames) {
    Window window = read(key);
    if (window == null) {
      window = new Window();
      for (int set = 0; set < sets.size(); set++) {
        window.tallies[set] = sets.get(set).newRun();
      }
      for (Object frame : frames.get()) {
        move(window, frame, false);
      }
    } else if (window.time < time && last != null) {
      move(window, last, false);
    }
    window.time = time;
    Pass pass = window.passes.pollFirst();
    if (pass != null) {
      window.counts[pass.set()] += pass.take(sets.get(pass.set()));
      Pass rest = pass.next();
      if (rest != null) {
        window.passes.addFirst(rest);
      }
    }
    write(key, window);
    return pass == null ? window.counts : null;
  }

  /**
   * Follows a window's closing. It takes out the first frame, and deletes the pages of its ids.
   *
   * @param more whether the window had any other frame
   */
  public void leave(byte[] key, Object first, boolean more) {
    Window window = Objects.requireNonNull(read(key));
    move(window, first, true);
    if (more) {
      write(key, window);
    } else {
      window.passes.forEach(pass -> accumulators.putOff(pass, window.time));
      cells.at(key).set(null);
    }
  }

  /** Precedes the merge of a straggler into a frame that has entered, if the key has tallies. */
  public void join(byte[] key, Object frame, Object straggler) {
    Window window = read(key);
    if (window != null) {
      for (int set = 0; set < sets.size(); set++) {
        Pages pages = sets.get(set);
        Bag bag = pages.part.of(frame);
        List<Object> fresh =
            pages.part.of(straggler).own.stream()
                .filter(id -> !bag.own.contains(id) && !(bag.hasRun() && pages.has(bag.run, id)))
                .toList();
        window.counts[set] += pages.count(window.tallies[set], fresh, 1);
      }
      write(key, window);
    }
  }

  private void move(Window window, Object frame, boolean leaving) {
    for (int set = 0; set < sets.size(); set++) {
      Bag bag = sets.get(set).part.of(frame);
      window.counts[set] += sets.get(set).count(window.tallies[set], bag.own, leaving ? -1 : 1);
      if (bag.hasRun()) {
        window.passes.addLast(Pass.over(set, bag, window.tallies[set], leaving));
      }
    }
  }

  private @Nullable Window read(byte[] key) {
    byte[] stored = cells.at(key).bytes();
    if (stored == null) {
      return null;
    }
    ByteBuffer bytes = ByteBuffer.wrap(stored);
    Window window = new Window();
    window.time = bytes.getLong();
    for (int set = 0; set < sets.size(); set++) {
      window.tallies[set] = bytes.getLong();
      window.counts[set] = bytes.getLong();
    }
    while (bytes.hasRemaining()) {
      window.passes.addLast(Pass.get(bytes));
    }
    return window;
  }

  /** Changes the tallies and runs of a key's cell in place. */
  static void renumber(ByteBuffer cell, int sets, LongUnaryOperator runs) {
    int passesAt = (1 + 2 * sets) * Long.BYTES;
    for (int at = Long.BYTES; at < passesAt; at += 2 * Long.BYTES) {
      Pages.renumber(cell, at, runs);
    }
    for (int at = passesAt; at < cell.limit(); at += Pass.BYTES) {
      Pass.get(cell.position(at)).renumbered(runs).put(cell.position(at));
    }
  }

  private void write(byte[] key, Window window) {
    ByteBuffer bytes =
        ByteBuffer.allocate((1 + 2 * sets.size()) * Long.BYTES + window.passes.size() * Pass.BYTES)
            .putLong(window.time);
    for (int set = 0; set < sets.size(); set++) {
      bytes.putLong(window.tallies[set]).putLong(window.counts[set]);
    }
    window.passes.forEach(pass -> pass.put(bytes));
    cells.at(key).set(bytes.array());
  }
}
