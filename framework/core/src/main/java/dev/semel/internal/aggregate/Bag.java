package dev.semel.internal.aggregate;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The accumulator of a set of ids, or of a list of chosen values. A small one holds all its
 * elements. A large one has moved most of them to a <em>run</em> of {@link Pages}.
 */
final class Bag {
  static final long NO_RUN = 0;

  /** The elements that it holds itself. A set's are not in its run, but for {@link #unchecked}. */
  Collection<Object> own;

  long run = NO_RUN;
  int pages;

  /** How many elements the run has. With no run, how many ids are counted and not held. */
  long elsewhere;

  /** A value in a list's run that tells which new ones can still be chosen. */
  @Nullable Object bar;

  /** The {@link Choice#barRank} that the bar was set by. A later version's may be greater. */
  int barRank = 1;

  /** Own ids that the run may have too. There are none between two records. */
  private @Nullable List<Object> unchecked;

  Bag(Collection<Object> own) {
    this.own = own;
  }

  boolean hasRun() {
    return run != NO_RUN;
  }

  List<Object> list() {
    return (List<Object>) own;
  }

  void addId(Object id) {
    if (own.add(id) && hasRun()) {
      if (unchecked == null) {
        unchecked = new ArrayList<>();
      }
      unchecked.add(id);
    }
  }

  List<Object> takeUnchecked() {
    List<Object> taken = unchecked;
    unchecked = null;
    return taken == null ? List.of() : taken;
  }

  long size() {
    return elsewhere + own.size();
  }

  /** Returns itself, unless some of its elements are in pages. */
  Bag requireWhole() {
    if (hasRun()) {
      throw new IllegalStateException("An aggregate's pages have not been read.");
    }
    return this;
  }

  void forgetRun() {
    run = NO_RUN;
    pages = 0;
    elsewhere = 0;
    bar = null;
  }
}
