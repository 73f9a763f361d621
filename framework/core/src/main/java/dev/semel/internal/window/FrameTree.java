package dev.semel.internal.window;

import dev.semel.internal.aggregate.Accumulators;
import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.model.CauseChain;
import dev.semel.internal.model.Fault;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.ValueCodec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/**
 * Sums of frames, so that a window of many costs few merges, with or without an inverse. A node is
 * the sum of 8, 64, 512 or more frames, and starts at a multiple of that. A window is at most 14
 * nodes of each size. Frames go by their numbers here, counted from the start of 1970.
 *
 * <p>A record touches no node. A closing window makes those that it lacks, since their frames are
 * then complete, and each is deleted as the windows leave it. Nodes have no ids, which {@link
 * dev.semel.internal.aggregate.Tallies} counts. A node's cell lies under its size and first frame.
 */
final class FrameTree {
  private static final int BRANCHES = 8;
  private static final int MAX_FRAMES_WITHOUT = 32;

  /** A node with no sum. */
  private enum Blank {
    EMPTY,
    /** Its sum might not fit in a record, so its children stand for it. */
    TOO_LARGE
  }

  private enum Merging {
    NONE,
    STRICT,
    /** The children stand for a node whose merge fails. It fails again in the window's result. */
    WHERE_POSSIBLE
  }

  private final Fold fold;
  private final Accumulators accumulators;
  private final Cells frames;
  private final Cells nodes;
  private final long frameMillis;
  private final int framesPerWindow;
  private final int maxBytes;

  FrameTree(
      WindowStep step,
      WindowSpec.Fixed spec,
      Cells frames,
      Accumulators accumulators,
      OperatorContext context) {
    this.fold = step.fold();
    this.accumulators = accumulators;
    this.frames = frames;
    this.frameMillis = spec.frameMillis();
    this.framesPerWindow = spec.framesPerWindow();
    this.maxBytes = context.state().cache().maxRecordBytes() / 2;
    ValueCodec sums = frames.codec();
    this.nodes =
        context
            .state()
            .cells(
                step.sums(),
                context
                    .task()
                    .pipeline
                    .codecs()
                    .of(
                        step.sums().name(),
                        Serdes.<Object>serdeFrom(
                            (topic, node) -> encode(node, sums),
                            (topic, bytes) -> decode(bytes, sums)),
                        null));
  }

  static boolean pays(WindowSpec.Framed frames) {
    return frames.framesPerWindow() > MAX_FRAMES_WITHOUT;
  }

  private static byte[] encode(Object node, ValueCodec sums) {
    return node == Blank.EMPTY
        ? new byte[0]
        : node == Blank.TOO_LARGE ? new byte[1] : sums.encode(node);
  }

  /**
   * No accumulator's stored form is empty, or begins with a zero. A migration is for single frames,
   * so the children also stand for a sum of an earlier version.
   */
  private static Object decode(byte[] stored, ValueCodec sums) {
    return stored.length == 0
        ? Blank.EMPTY
        : stored[0] == 0 || sums.needsMigration(stored) ? Blank.TOO_LARGE : sums.decode(stored);
  }

  /** For a window that closes. It stores the nodes that it makes. */
  Walk closing(byte[] key) {
    return new Walk(key, Merging.STRICT, null);
  }

  /**
   * For a window that must wait, or has failed. Without nodes it would take all of its frames
   * along.
   */
  Walk detaching(byte[] key) {
    return new Walk(key, Merging.WHERE_POSSIBLE, null);
  }

  /** For windows that are open. It keeps the nodes that it makes to itself. */
  Walk open(byte[] key) {
    return new Walk(key, Merging.STRICT, new HashMap<>());
  }

  /** It makes no node, and so runs none of the author's code. */
  Walk passive(byte[] key) {
    return new Walk(key, Merging.NONE, null);
  }

  private record Place(long size, long first) {}

  /** Reads one key's frames and nodes. */
  final class Walk {
    private final byte[] key;
    private final Merging merging;
    private final @Nullable Map<Place, Object> kept;

    private Walk(byte[] key, Merging merging, @Nullable Map<Place, Object> kept) {
      this.key = key;
      this.merging = merging;
      this.kept = kept;
    }

    /** Returns accumulators that add up to these frames, oldest first. No one may change them. */
    List<Object> partsOf(long first, long endExclusive) {
      List<Object> parts = new ArrayList<>();
      for (long at = first; at < endExclusive; ) {
        long size = 1;
        while (at % (size * BRANCHES) == 0 && at + size * BRANCHES <= endExclusive) {
          size *= BRANCHES;
        }
        collect(size, at, parts);
        at += size;
      }
      return parts;
    }

    private void collect(long size, long first, List<Object> parts) {
      Object node = size == 1 ? frames.lookAt(key, first * frameMillis) : find(size, first);
      if (node != null && !(node instanceof Blank)) {
        parts.add(node);
      } else if (size > 1 && node != Blank.EMPTY) {
        List<Object> children = new ArrayList<>();
        for (long child = first; child < first + size; child += size / BRANCHES) {
          collect(size / BRANCHES, child, children);
        }
        Object made =
            node == null && merging != Merging.NONE ? make(size, first, children) : Blank.TOO_LARGE;
        parts.addAll(made instanceof Blank ? children : List.of(made));
      }
    }

    private @Nullable Object find(long size, long first) {
      Object node = kept == null ? null : kept.get(new Place(size, first));
      return node != null ? node : nodes.at(key, size, first).peek();
    }

    private Object make(long size, long first, List<Object> children) {
      Object node = children.isEmpty() ? Blank.EMPTY : sumOf(children);
      if (kept != null) {
        kept.put(new Place(size, first), node);
        return node;
      }
      if (children.isEmpty()) {
        // They are needed again only as the windows leave, and are cheap to make then.
        deleteAll(key, size / BRANCHES, first, first + size);
      }
      nodes.at(key, size, first).set(node);
      return node;
    }

    private Object sumOf(List<Object> children) {
      try {
        Object sum = frames.codec().fresh();
        for (Object child : children) {
          sum = fold.merge(sum, accumulators.withoutIds(accumulators.whole(child)));
        }
        return kept == null && frames.codec().encode(sum).length > maxBytes ? Blank.TOO_LARGE : sum;
      } catch (Exception e) {
        if (merging == Merging.STRICT
            || CauseChain.find(Fault.class, e) != null
            || CauseChain.find(Error.class, e) != null) {
          throw e;
        }
        return Blank.TOO_LARGE;
      }
    }
  }

  /**
   * Follows the closing of the window that begins with this frame.
   *
   * @param more whether the next window has any of its frames
   */
  void leave(byte[] key, long first, boolean more) {
    for (long size = BRANCHES; size <= framesPerWindow; size *= BRANCHES) {
      deleteAll(key, size, first, more ? first + 1 : first + framesPerWindow);
    }
  }

  /** Deletes the nodes that begin with the first of so many frames. */
  void dropFirst(byte[] key, long first, long frames) {
    for (long size = BRANCHES; size <= frames; size *= BRANCHES) {
      deleteAll(key, size, first, first + 1);
    }
  }

  /** Follows a change to a frame that was complete. */
  void changed(byte[] key, long frame) {
    for (long size = BRANCHES; size <= framesPerWindow; size *= BRANCHES) {
      deleteAll(key, size, frame - size + 1, frame + 1);
    }
  }

  /** Deletes the nodes of one size that begin in a range of frames. */
  private void deleteAll(byte[] key, long size, long from, long toExclusive) {
    for (long at = from + Math.floorMod(-from, size); size > 1 && at < toExclusive; at += size) {
      if (nodes.has(key, size, at)) {
        nodes.at(key, size, at).set(null);
      }
    }
  }
}
