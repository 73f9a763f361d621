package dev.semel.internal.state;

import dev.semel.internal.model.Changes;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A hash table of cells that can be searched without building a key object.
 *
 * <p>A new cell is on probation, in a queue that is kept short. Only one that is used again there
 * joins the residents, which leave first in, first out, with a second chance. So keys that seldom
 * return die young, and cost the collector little; the benchmark is aggregate-2m.
 */
final class CellTable {
  /** After this many pinned cells in a row, the rest are most likely pinned too. */
  private static final int MAX_PINNED_IN_A_ROW = 256;

  private static final int PROBATION_CELLS = 1_024;

  private static final int CACHED_CELLS = 1_024;

  private final ArrayDeque<Cell> probation = new ArrayDeque<>();
  private final ArrayDeque<Cell> residents = new ArrayDeque<>();
  private @Nullable Cell[] buckets = new Cell[64];
  private long bytes;

  /** How many cells have been deleted since the residents were last cleared of those. */
  private int emptied;

  /** Keeps the reads of {@link #warm} from being optimised away. */
  @SuppressWarnings("UnusedVariable")
  private int warmed;

  @Nullable Cell find(StoredKey key, int hash) {
    Cell cell = buckets[hash & (buckets.length - 1)];
    while (cell != null && (cell.hash != hash || !key.matches(cell.key))) {
      cell = cell.next;
    }
    return cell;
  }

  /** Returns whether it is too large to stay in the processor's cache. */
  boolean large() {
    return probation.size() + residents.size() > CACHED_CELLS;
  }

  /**
   * Touches the memory that lookups of these hashes will need. The reads of each loop do not depend
   * on each other, so the processor waits for many at once. The benchmark is ledger.
   */
  void warm(int[] hashes, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
      Cell cell = buckets[hashes[i] & (buckets.length - 1)];
      sum += cell == null ? 0 : cell.hash;
    }
    for (int i = 0; i < count; i++) {
      Cell cell = buckets[hashes[i] & (buckets.length - 1)];
      if (cell != null) {
        sum += cell.key.length + (cell.value instanceof byte[] ? 1 : 0) + cell.uses;
      }
    }
    warmed = sum;
  }

  void add(Cell cell) {
    if (probation.size() + residents.size() >= buckets.length / 4) {
      buckets = new Cell[2 * buckets.length];
      probation.forEach(this::link);
      residents.forEach(this::link);
    }
    link(cell);
    probation.addLast(cell);
    bytes += cell.weight();
  }

  private void link(Cell cell) {
    int bucket = cell.hash & (buckets.length - 1);
    cell.next = buckets[bucket];
    buckets[bucket] = cell;
  }

  void setStored(Cell cell, byte @Nullable [] stored) {
    bytes -= cell.weight();
    cell.stored = stored;
    bytes += cell.weight();
  }

  /** Leaves each cell with its bytes alone. Only when all are saved. */
  void forgetObjects() {
    probation.forEach(cell -> cell.value = null);
    residents.forEach(cell -> cell.value = null);
  }

  /** Looks at every cell. */
  List<Cell> within(Changes.Range range) {
    return Stream.concat(probation.stream(), residents.stream())
        .filter(cell -> range.contains(cell.key))
        .toList();
  }

  void noteEmptied() {
    emptied++;
  }

  long bytes() {
    return bytes;
  }

  /** Evicts cells that are not pinned, until at most {@code targetBytes} remain if it can. */
  void shrinkTo(long targetBytes, Predicate<Cell> pinned) {
    if (emptied > PROBATION_CELLS + residents.size() / 2) {
      evictEmptyResidents(pinned);
    }
    while (probation.size() > PROBATION_CELLS || (bytes > targetBytes && !probation.isEmpty())) {
      Cell cell = probation.getFirst();
      if (cell.uses > 1 && (cell.stored != null || pinned.test(cell))) {
        cell.uses = 1;
        residents.addLast(cell);
      } else if (pinned.test(cell) && bytes > targetBytes) {
        residents.addLast(cell); // Or it would shield the cells behind it that were only read.
      } else if (pinned.test(cell)) {
        break; // Most of those behind it are pinned too, since epochs are applied in order.
      } else {
        evict(cell);
      }
      probation.removeFirst();
    }
    int pinnedInARow = 0;
    while (bytes > targetBytes && pinnedInARow < MAX_PINNED_IN_A_ROW && !residents.isEmpty()) {
      Cell cell = residents.removeFirst();
      if (pinned.test(cell)) {
        pinnedInARow++;
        residents.addLast(cell);
      } else if (cell.uses > 1) {
        cell.uses = 1;
        residents.addLast(cell);
      } else {
        pinnedInARow = 0;
        evict(cell);
      }
    }
  }

  /**
   * A deleted key seldom returns. Left alone, windows would fill the table with those. The
   * benchmark is q5.
   */
  private void evictEmptyResidents(Predicate<Cell> pinned) {
    emptied = 0;
    for (int left = residents.size(); left > 0; left--) {
      Cell cell = residents.removeFirst();
      if (cell.stored == null && !pinned.test(cell)) {
        evict(cell);
      } else {
        residents.addLast(cell);
      }
    }
  }

  private void evict(Cell cell) {
    bytes -= cell.weight();
    int bucket = cell.hash & (buckets.length - 1);
    Cell before = buckets[bucket];
    if (before == cell) {
      buckets[bucket] = cell.next;
    } else {
      while (before != null && before.next != cell) {
        before = before.next;
      }
      if (before != null) {
        before.next = cell.next;
      }
    }
    // A dead cell in the old heap would otherwise keep its young neighbours alive.
    cell.next = null;
  }
}
