package dev.semel.internal.window;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.aggregate.Accumulators;
import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.aggregate.HeapTally;
import dev.semel.internal.aggregate.Tallies;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.state.Cells;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Makes windows of the stored frames. A window goes by its last millisecond.
 *
 * <p>A window of few frames merges them all. One of many merges the nodes of a {@link FrameTree}.
 * Sets of ids are merged only if they are small and few, and are otherwise counted by {@link
 * Tallies}.
 */
final class Frames {
  /**
   * A window that is about to close.
   *
   * @param parts accumulators that add up to it, oldest first
   * @param first its first frame, if it has one
   * @param rest has a bit for each further frame, the oldest lowest, or just one if they are many
   * @param counts the size of each of its sets of ids, if the parts are not to be asked
   */
  @SuppressWarnings("ArrayRecordComponent") // No one compares them.
  record Closing(
      List<Object> parts, @Nullable Object first, BitSet rest, long @Nullable [] counts) {}

  private final Fold fold;
  final Parts adder;
  private final Accumulators accumulators;
  private final Cells cells;
  private final FrameFinder finder;
  private final int framesPerWindow;
  private final @Nullable FrameTree tree;
  private final @Nullable Tallies tallies;

  Frames(
      WindowStep step,
      WindowSpec.Framed spec,
      Cells cells,
      Accumulators accumulators,
      OperatorContext context) {
    this.fold = step.fold();
    this.accumulators = accumulators;
    this.cells = cells;
    this.adder = new Parts(fold, accumulators, cells.codec());
    this.finder = new FrameFinder(spec);
    this.framesPerWindow = spec.framesPerWindow();
    this.tree =
        FrameTree.pays(spec)
            ? new FrameTree(step, (WindowSpec.Fixed) spec, cells, accumulators, context)
            : null;
    this.tallies =
        framesPerWindow > 1 && fold.hasSets()
            ? new Tallies(accumulators, context.state().cells(step.sums()))
            : null;
  }

  long startOf(long window) {
    return window + 1 - framesPerWindow * lengthOf(window);
  }

  /** Returns the length of its frames. */
  long lengthOf(long window) {
    return window + 1 - finder.startOf(window);
  }

  /**
   * Reads a window that is due. Returns null if that has only got further, and must be called
   * again.
   *
   * @param known the places that may have a frame, or null for all
   * @param merging whether the author's code may run
   */
  @Nullable Closing close(byte[] key, long window, @Nullable BitSet known, boolean merging) {
    BitSet present = new BitSet();
    List<Object> parts = tree == null ? framesOf(key, window, known, present) : List.of();
    long[] counts = null;
    if (tallies != null && (needsTally(parts) || tallies.has(key))) {
      counts =
          tallies.advance(
              key,
              window,
              cells.lookAt(key, finder.startOf(window)),
              () -> framesOf(key, window, null, new BitSet()));
      if (counts == null) {
        return null;
      }
    }
    // Only now, since a policy can take a failed merge only from the call that gives the window.
    if (tree != null) {
      long first = startOf(window) / lengthOf(window);
      FrameTree.Walk walk = merging ? tree.closing(key) : tree.detaching(key);
      parts = walk.partsOf(first, first + 1);
      present.set(0, !parts.isEmpty());
      present.set(1, parts.addAll(walk.partsOf(first + 1, first + framesPerWindow)));
    }
    return new Closing(
        parts, present.get(0) ? parts.get(0) : null, present.get(1, framesPerWindow), counts);
  }

  private boolean needsTally(List<Object> parts) {
    return tree != null || parts.stream().anyMatch(accumulators::hasPagedIds);
  }

  /** Returns a window's frames, oldest first, and notes their places in {@code present}. */
  private List<Object> framesOf(byte[] key, long window, @Nullable BitSet known, BitSet present) {
    long length = lengthOf(window);
    long first = startOf(window);
    List<Object> found = new ArrayList<>(2);
    for (int place = 0; place < framesPerWindow; place++) {
      Object frame =
          known == null || known.get(place) ? cells.lookAt(key, first + place * length) : null;
      if (frame != null) {
        found.add(frame);
        present.set(place);
      }
    }
    return found;
  }

  /** Returns the window's accumulator, which shares nothing with a frame that lives on. */
  Object sumOf(Closing closing) {
    return framesPerWindow == 1
        ? accumulators.whole(closing.parts.get(0))
        : adder.sum(closing.parts, closing.counts);
  }

  /** Deletes what no later window needs. */
  void leave(byte[] key, long window, Closing closing) {
    boolean more = !closing.rest.isEmpty();
    Object first = closing.first;
    if (first != null) {
      if (closing.counts != null) {
        requireNonNull(tallies).leave(key, first, more);
      }
      accumulators.release(closing.counts == null ? first : accumulators.withoutIds(first), window);
      cells.at(key, startOf(window)).set(null);
    }
    if (tree != null) {
      tree.leave(key, startOf(window) / lengthOf(window), more);
    }
  }

  /** Returns whether a window that is open has no frame. */
  boolean isEmpty(byte[] key, long window) {
    if (tree == null) {
      return framesOf(key, window, null, new BitSet()).isEmpty();
    }
    long first = startOf(window) / lengthOf(window);
    return tree.passive(key).partsOf(first, first + framesPerWindow).isEmpty();
  }

  /** Merges an accumulator into a frame of which some windows have closed. */
  void join(byte[] key, long start, Object straggler) {
    Object stored = cells.at(key, start).get();
    Object frame = stored != null ? stored : cells.codec().fresh();
    if (tallies != null) {
      tallies.join(key, frame, straggler);
    }
    if (tree != null) {
      tree.changed(key, start / (finder.endOf(start) - start));
    }
    cells.set(accumulators.merge(frame, straggler));
  }

  /**
   * Returns what gives the accumulators of one key's open windows, which share nothing with their
   * frames. It must be asked in order of time, and only until a frame changes.
   */
  LongFunction<Object> openWindows(byte[] key, long frameMillis) {
    if (framesPerWindow == 1) {
      return window ->
          fold.snapshot(
              accumulators.whole(requireNonNull(cells.lookAt(key, startOf(window)))),
              cells.codec());
    }
    FrameTree.Walk walk = tree == null ? null : tree.open(key);
    HeapTally ids =
        tallies == null
            ? null
            : new HeapTally(accumulators, frame -> cells.lookAt(key, frame * frameMillis));
    return window -> {
      long first = startOf(window) / frameMillis;
      long end = first + framesPerWindow;
      List<Object> parts =
          walk == null ? framesOf(key, window, null, new BitSet()) : walk.partsOf(first, end);
      return adder.sum(parts, ids != null && needsTally(parts) ? ids.countsOf(first, end) : null);
    };
  }
}
