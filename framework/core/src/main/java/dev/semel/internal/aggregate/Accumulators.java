package dev.semel.internal.aggregate;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TimerQueue;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Works on the stored accumulators of one step in one task, whose sets and lists may outgrow a
 * record. A {@link Fold} alone sees only what an accumulator holds itself. This moves elements out
 * to {@link Pages} once they are many or large, reads them back, and deletes them. An accumulator
 * that stays small costs none of that.
 */
public final class Accumulators {
  private static final int MAX_OWN_ELEMENTS = 1_024;
  private static final byte[] NO_KEY = {};

  private final Fold fold;
  private final List<Pages> all;
  private final List<Pages> lists;
  final List<Pages> sets;
  private final int largeBytes;

  /** Without transactions, a crash could store an accumulator without its pages. */
  private final boolean movesOut;

  /** Each note is a {@link Pass} that deletes a closed window's ids. */
  private final @Nullable TimerQueue cleanup;

  public Accumulators(Fold fold, String name, boolean inWindows, OperatorContext context) {
    this.fold = fold;
    this.all = fold.parts().stream().map(part -> new Pages(part, name, context)).toList();
    this.lists = all.stream().filter(pages -> pages.part.choice() != null).toList();
    this.sets = all.stream().filter(pages -> pages.part.choice() == null).toList();
    this.largeBytes = context.state().cache().largeBytes();
    this.movesOut = context.state().transactional();
    this.cleanup =
        inWindows && fold.hasSets()
            ? context
                .task()
                .timers
                .create(
                    context,
                    TimerService.Domain.EVENT_TIME,
                    cleanupOf(name),
                    "deletion of a window's ids",
                    this::cleanUp)
            : null;
  }

  /** Returns the states that serve an aggregate's own. */
  public static List<StateSpec> states(Fold fold, String name, boolean inWindows) {
    return fold.parts().isEmpty()
        ? List.of()
        : inWindows && fold.hasSets()
            ? List.of(Pages.state(name), cleanupOf(name))
            : List.of(Pages.state(name));
  }

  /** Returns whether a state is the queue that deletes closed windows' ids. */
  public static boolean isCleanup(StateSpec state) {
    return state.equals(cleanupOf(StateSpec.ownerOf(state.name())));
  }

  private static StateSpec cleanupOf(String name) {
    return TimerService.Domain.EVENT_TIME.timerQueue(name, "cleanup");
  }

  public Object add(Object stored, @Nullable Object value) {
    return settle(fold.add(stored, value));
  }

  /** Merges in an accumulator that has no pages. */
  public Object merge(Object stored, Object partial) {
    return settle(fold.merge(stored, partial));
  }

  /** Merges two stored accumulators, and reads only the smaller of each two sets or lists. */
  public Object unite(Object earlier, Object later) {
    Object into = earlier;
    Object other = later;
    for (Pages pages : all) {
      Bag larger = pages.part.of(into);
      Bag smaller = pages.part.of(other);
      if (smaller.elsewhere > larger.elsewhere) {
        into = pages.part.with(into, smaller);
        smaller = larger;
        other = pages.part.with(other, smaller);
      }
      if (smaller.hasRun()) {
        other = pages.part.with(other, chosen(pages.part, pages.readAll(smaller)));
        pages.delete(smaller);
      }
    }
    return merge(into, other);
  }

  /** Weighs what has just been added against what is in pages. */
  private Object settle(Object stored) {
    for (int i = 0; i < all.size(); i++) {
      Pages pages = all.get(i);
      Bag bag = pages.part.of(stored);
      Choice choice = pages.part.choice();
      if (choice == null) {
        for (Object id : bag.takeUnchecked()) {
          if (pages.has(bag.run, id)) {
            bag.own.remove(id);
          }
        }
      } else if (bag.bar != null
          && bag.barRank >= choice.barRank()
          && choice.judge(bag.list(), bag.bar)) {
        pages.delete(bag);
        bag.forgetRun();
      }
      if (bag.own.size() > MAX_OWN_ELEMENTS && movesOut) {
        moveOut(pages, bag);
      }
    }
    return stored;
  }

  /** Moves the bulky parts out of an accumulator that is large, and returns whether it had any. */
  public boolean shrink(Object stored) {
    boolean any = false;
    for (Pages pages : all) {
      Bag bag = pages.part.of(stored);
      if (movesOut
          && bag.size() > 1
          && pages.codec().encode(bag.own).length > largeBytes / (2 * all.size())
          && !bag.own.isEmpty()) {
        moveOut(pages, bag);
        any = true;
      }
    }
    return any;
  }

  private static void moveOut(Pages pages, Bag bag) {
    Choice choice = pages.part.choice();
    if (choice != null) {
      if (choice.tooMany(bag.size())) {
        Bag kept = chosen(pages.part, pages.readAll(bag));
        pages.delete(bag);
        bag.forgetRun();
        bag.own = kept.own;
      }
      Object bar = choice.barOf(bag.list());
      if (bar != null) {
        bag.bar = bar;
        bag.barRank = choice.barRank();
      }
    }
    pages.moveOut(bag);
  }

  static Bag chosen(Part part, List<Object> elements) {
    if (part.choice() != null) {
      part.choice().choose(elements);
    }
    return new Bag(elements);
  }

  /**
   * Returns an accumulator that can be finished, with its lists read in. It shares objects with the
   * stored one, so no one may change it.
   */
  public Object whole(Object stored) {
    Object whole = stored;
    for (int i = 0; i < lists.size(); i++) {
      Pages pages = lists.get(i);
      Bag bag = pages.part.of(stored);
      if (bag.hasRun()) {
        whole = pages.part.with(whole, chosen(pages.part, pages.readAll(bag)));
      }
    }
    return whole;
  }

  /**
   * Returns an accumulator that needs no pages, and runs none of the author's code. It is to be
   * encoded, and made whole by {@link #reattach}.
   */
  public Object detach(Object stored) {
    Object detached = stored;
    for (Pages pages : all) {
      Bag bag = pages.part.of(stored);
      if (bag.hasRun()) {
        detached =
            pages.part.with(
                detached,
                pages.part.choice() == null ? counting(bag.size()) : new Bag(pages.readAll(bag)));
      }
    }
    return detached;
  }

  public Object reattach(Object detached) {
    for (Pages pages : lists) {
      requireNonNull(pages.part.choice()).choose(pages.part.of(detached).list());
    }
    return detached;
  }

  /** Returns whether any of its ids are in pages. */
  public boolean hasPagedIds(Object stored) {
    for (int i = 0; i < sets.size(); i++) {
      if (sets.get(i).part.of(stored).hasRun()) {
        return true;
      }
    }
    return false;
  }

  /** Returns an accumulator with no ids, which shares the rest with the given one. */
  public Object withoutIds(Object accumulator) {
    return sets.isEmpty() ? accumulator : withCounts(accumulator, new long[sets.size()]);
  }

  /** Likewise, with a count in place of each set. */
  public Object withCounts(Object accumulator, long[] counts) {
    Object counted = accumulator;
    for (int set = 0; set < counts.length; set++) {
      counted = sets.get(set).part.with(counted, counting(counts[set]));
    }
    return counted;
  }

  private static Bag counting(long ids) {
    Bag bag = new Bag(new LinkedHashSet<>());
    bag.elsewhere = ids;
    return bag;
  }

  /** Deletes the pages of a window that closes at this time. The accumulator stays as it is. */
  public void release(Object stored, long time) {
    for (int i = 0; i < lists.size(); i++) {
      lists.get(i).delete(lists.get(i).part.of(stored));
    }
    for (int set = 0; set < sets.size(); set++) {
      Bag bag = sets.get(set).part.of(stored);
      if (bag.hasRun()) {
        putOff(Pass.over(set, bag, Bag.NO_RUN, true), time);
      }
    }
  }

  void putOff(Pass pass, long time) {
    requireNonNull(cleanup).add(time, NO_KEY, pass.put(ByteBuffer.allocate(Pass.BYTES)).array());
  }

  private void cleanUp(long time, byte[] key, byte[] note) {
    Pass pass = Pass.get(ByteBuffer.wrap(note));
    pass.take(sets.get(pass.set()));
    Pass rest = pass.next();
    if (rest != null) {
      putOff(rest, time);
    }
  }
}
