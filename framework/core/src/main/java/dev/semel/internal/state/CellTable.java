package dev.semel.internal.state;

import java.util.ArrayDeque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A hash table of cells that can be searched without building a key object, and that evicts first
 * in, first out, with a second chance for cells that were used again.
 */
final class CellTable {
  /** After this many pinned cells in a row, the rest are most likely pinned too. */
  private static final int MAX_PINNED_IN_A_ROW = 256;

  private final ArrayDeque<Cell> oldestFirst = new ArrayDeque<>();
  private @Nullable Cell[] buckets = new Cell[64];
  private long bytes;

  @Nullable Cell find(StoredKey key, int hash) {
    Cell cell = buckets[hash & (buckets.length - 1)];
    while (cell != null && (cell.hash != hash || !key.matches(cell.key))) {
      cell = cell.next;
    }
    return cell;
  }

  void add(Cell cell) {
    if (oldestFirst.size() >= buckets.length / 2) {
      buckets = new Cell[2 * buckets.length];
      oldestFirst.forEach(this::link);
    }
    link(cell);
    oldestFirst.addLast(cell);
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

  long bytes() {
    return bytes;
  }

  /** Evicts cells that are not pinned until at most {@code targetBytes} remain, if it can. */
  void shrinkTo(long targetBytes, Predicate<Cell> pinned) {
    int pinnedInARow = 0;
    while (bytes > targetBytes && pinnedInARow < MAX_PINNED_IN_A_ROW && !oldestFirst.isEmpty()) {
      Cell cell = oldestFirst.removeFirst();
      if (pinned.test(cell)) {
        pinnedInARow++;
        oldestFirst.addLast(cell);
      } else if (cell.uses > 1) {
        cell.uses = 1;
        oldestFirst.addLast(cell);
      } else {
        pinnedInARow = 0;
        unlink(cell);
        bytes -= cell.weight();
      }
    }
  }

  private void unlink(Cell cell) {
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
