package dev.semel.internal.worker;

import dev.semel.internal.lookup.LookupTables;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.task.Task;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The batches that wait for a worker's processing thread, which alone uses this.
 *
 * <p>Those of a task that takes no input for now are put aside. They no longer count toward the
 * bound that pauses all partitions, so the other tasks go on; the task's own pause once enough are.
 * Large batches of many such tasks could fill the heap, so past a total they go on counting.
 */
final class Inbox {
  private static final long MIN_ASIDE_BYTES = 64 << 10;

  /** A batch that is not used up yet. */
  static final class Queued {
    final Task task;
    final InputBatch batch;

    /** For the lookup tables; see {@link LookupTables}. */
    private final long ticket;

    int next;
    private boolean aside;

    private Queued(Task task, InputBatch batch, long ticket) {
      this.task = task;
      this.batch = batch;
      this.ticket = ticket;
    }
  }

  private final LookupTables tables;
  private final LongConsumer onRoom;
  private final long budgetBytes;
  private final long maxAsideBytes;
  private final Deque<Queued> queue = new ArrayDeque<>();
  private final Map<Task, Long> asideBytes = new LinkedHashMap<>();

  private long allAsideBytes;

  /** {@code onRoom} hears of the bytes that no longer count. */
  Inbox(LookupTables tables, long budgetBytes, long maxAsideBytes, LongConsumer onRoom) {
    this.maxAsideBytes = maxAsideBytes;
    this.tables = tables;
    this.budgetBytes = budgetBytes;
    this.onRoom = onRoom;
  }

  /** {@code counted} says whether the poll thread has counted the batch. */
  void add(Task task, InputBatch batch, boolean counted) {
    Queued queued = new Queued(task, batch, task.looksUp() ? tables.draw() : 0);
    queue.addLast(queued);
    if (!counted) {
      markAside(queued);
    }
  }

  /** Returns the batch to work on, if any can be. */
  @Nullable Queued next() {
    for (Queued queued : queue) {
      boolean awaitsTable = queued.task.awaitsTable(queued.batch);
      if (queued.task.accepting() && !awaitsTable) {
        return tables.covers(queued.ticket) ? queued : null;
      }
      // Were it to go on counting, its table could not be fetched. Its partition is paused at once.
      if (!queued.aside && (awaitsTable || allAsideBytes < maxAsideBytes)) {
        markAside(queued);
        onRoom.accept(queued.batch.bytes());
      }
    }
    return null;
  }

  /**
   * Puts the first task's batches last. A consumer gives a whole fetch of one partition before any
   * of the next, whose results would wait for all that. The benchmark is recovery-kept.
   */
  void rotate() {
    Queued first = queue.peekFirst();
    if (first != null) {
      List<Queued> own = queue.stream().filter(queued -> queued.task == first.task).toList();
      queue.removeIf(queued -> queued.task == first.task);
      queue.addAll(own);
    }
  }

  private void markAside(Queued queued) {
    queued.aside = true;
    queued.batch.compact();
    allAsideBytes += queued.batch.bytes();
    asideBytes.merge(queued.task, queued.batch.bytes(), Long::sum);
  }

  boolean isEmpty() {
    return queue.isEmpty();
  }

  void remove(Queued queued) {
    queue.remove(queued);
    if (queued.aside) {
      allAsideBytes -= queued.batch.bytes();
      asideBytes.merge(
          queued.task,
          -queued.batch.bytes(),
          (before, less) -> before + less == 0 ? null : before + less);
    } else {
      onRoom.accept(queued.batch.bytes());
    }
  }

  void removeIf(Predicate<Queued> test) {
    queue.stream().filter(test).toList().forEach(this::remove);
  }

  /** Returns whether a task has its share, of so many tasks, put aside. */
  boolean overflows(Task task, int tasks) {
    return asideBytes.getOrDefault(task, 0L) > Math.max(MIN_ASIDE_BYTES, budgetBytes / tasks)
        || (allAsideBytes >= maxAsideBytes && !task.accepting());
  }
}
