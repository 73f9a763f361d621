package dev.semel.internal.state;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.move.Entry;
import dev.semel.internal.move.Move;
import dev.semel.internal.move.Mover;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Moves a {@link TimerQueue}. It merges an old task's pages as the queue would, and gives each
 * entry the next serial number of its new task. So a key's entries keep their order, and what one
 * old task passes to a new one is one sorted run there.
 */
public final class TimerQueueMover implements Mover {
  private static final class Heir {
    final EntryQueue page = new EntryQueue();
    int pageBytes;
    long size;
    long passed = Long.MIN_VALUE;
  }

  private final Move move;
  private final @Nullable IntToLongFunction live;
  private final Heir[] heirs;
  private final Queue<TimerQueue.Entry> merging = new PriorityQueue<>();

  /** {@code live} gives the entries of a new task that are not cancelled, if any can be. */
  public TimerQueueMover(Move move, @Nullable IntToLongFunction live) {
    this.move = move;
    this.live = live;
    this.heirs = new Heir[move.tasks()];
    Arrays.setAll(heirs, task -> new Heir());
  }

  /** Returns whether an entry of a timer queue's state has any of the queue's own entries. */
  public static boolean isPage(Entry entry) {
    return Arrays.equals(entry.key(), TimerQueue.PAGES);
  }

  private static List<TimerQueue.Entry> read(Entry page) {
    return TimerPage.read(PackedBytes.rest(ValueCodec.payloadOf(page.value())));
  }

  @Override
  public void move(Entry entry) {
    if (isPage(entry)) {
      List<TimerQueue.Entry> page = read(entry);
      while (!merging.isEmpty() && merging.element().compareTo(page.get(0)) < 0) {
        route(merging.remove());
      }
      merging.addAll(page);
    } else if (Arrays.equals(entry.key(), TimerQueue.PASSED)) {
      long passed = ValueCodec.payloadOf(entry.value()).getLong();
      move.heirs().forEach(task -> heirs[task].passed = Math.max(heirs[task].passed, passed));
    }
  }

  private void route(TimerQueue.Entry entry) {
    int task = move.taskOf(entry.key);
    Heir heir = heirs[task];
    if (heir.pageBytes + TimerPage.mostBytes(entry) > TimerPage.BYTES) {
      writePage(task);
    }
    heir.page.add(new TimerQueue.Entry(entry.time, heir.size++, entry.key, entry.note));
    heir.pageBytes += TimerPage.mostBytes(entry);
  }

  private void writePage(int task) {
    EntryQueue page = heirs[task].page;
    while (!page.isEmpty()) {
      byte[] place = Entry.slots(page.first().time ^ Long.MIN_VALUE, page.first().serial);
      move.put(task, new Entry(TimerQueue.PAGES, place, ValueCodec.stored(TimerPage.take(page))));
    }
    heirs[task].pageBytes = 0;
  }

  @Override
  public void endOfTask() {
    while (!merging.isEmpty()) {
      route(merging.remove());
    }
    move.heirs().forEach(this::writePage);
  }

  @Override
  public void finish() {
    for (int task = 0; task < heirs.length; task++) {
      Heir heir = heirs[task];
      if (heir.size > 0) {
        long cancelled = live == null ? 0 : heir.size - live.applyAsLong(task);
        put(task, TimerQueue.COUNTER, heir.size, heir.size, cancelled);
      }
      if (heir.passed != Long.MIN_VALUE) {
        put(task, TimerQueue.PASSED, heir.passed);
      }
    }
  }

  private void put(int task, byte[] key, long... numbers) {
    move.put(task, new Entry(key, Entry.NONE, ValueCodec.stored(Entry.slots(numbers))));
  }

  @Override
  public void describe(Entry entry, Contents contents) {
    if (isPage(entry)) {
      read(entry).forEach(one -> contents.add(one.key, Entry.slots(one.time), one.note));
    }
  }
}
