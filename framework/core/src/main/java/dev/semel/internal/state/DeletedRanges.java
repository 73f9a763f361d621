package dev.semel.internal.state;

import dev.semel.internal.model.Changes.Range;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ranges that a task has deleted, and whose keys its store may still have. */
final class DeletedRanges {
  private record Sealed(long epoch, int ranges) {}

  /** Oldest first: those of sealed epochs, the saved ones, and those since the last savepoint. */
  private final List<Range> all = new ArrayList<>();

  private final List<Sealed> sealed = new ArrayList<>();
  private int saved;
  private int unsaved;

  void add(Range range) {
    all.add(range);
    unsaved++;
  }

  /** Returns the end of a range that has the key, or null if none has. */
  byte @Nullable [] endOf(byte[] key) {
    return endAmongLast(all.size(), key);
  }

  boolean deletedSinceSavepoint(byte[] key) {
    return endAmongLast(unsaved, key) != null;
  }

  private byte @Nullable [] endAmongLast(int count, byte[] key) {
    for (int i = all.size() - count; i < all.size(); i++) {
      if (all.get(i).contains(key)) {
        return all.get(i).toExclusive();
      }
    }
    return null;
  }

  void save() {
    saved += unsaved;
    unsaved = 0;
  }

  /** Returns the ranges that are no longer deleted. */
  List<Range> rollBack() {
    List<Range> undone = List.copyOf(last(unsaved));
    last(unsaved).clear();
    unsaved = 0;
    return undone;
  }

  /** Follows a {@link #save}, and returns the epoch's ranges. */
  List<Range> seal(long epoch) {
    List<Range> own = List.copyOf(last(saved));
    if (saved > 0) {
      sealed.add(new Sealed(epoch, saved));
    }
    saved = 0;
    return own;
  }

  private List<Range> last(int count) {
    return all.subList(all.size() - count, all.size());
  }

  void applied(long epoch) {
    while (!sealed.isEmpty() && sealed.get(0).epoch <= epoch) {
      all.subList(0, sealed.remove(0).ranges).clear();
    }
  }
}
