package dev.semel.internal.state;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.move.Entry;
import dev.semel.internal.move.Move;
import dev.semel.internal.move.Mover;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Moves a {@link TimerQueue}. It sorts an old task's entries through the notes, since any number of
 * its pages may overlap. It gives each entry the next serial number of its new task. So a key's
 * entries keep their order, and what one old task passes to a new one is one sorted run there.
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

  /** The old task whose entries the open pages have. */
  private long routed;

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
      read(entry).forEach(this::note);
    } else if (Arrays.equals(entry.key(), TimerQueue.PASSED)) {
      long passed = ValueCodec.payloadOf(entry.value()).getLong();
      move.heirs().forEach(task -> heirs[task].passed = Math.max(heirs[task].passed, passed));
    }
  }

  private void note(TimerQueue.Entry entry) {
    byte[] place = Entry.slots(move.oldTask(), entry.time ^ Long.MIN_VALUE, entry.serial);
    ByteBuffer value = ByteBuffer.allocate(Integer.BYTES + entry.key.length + entry.note.length);
    move.note(
        new Entry(
            TimerQueue.PAGES,
            place,
            value.putInt(entry.key.length).put(entry.key).put(entry.note).array()));
  }

  private void routeNote(Entry note) {
    ByteBuffer place = ByteBuffer.wrap(note.subkey());
    long oldTask = place.getLong();
    if (oldTask != routed) {
      writePages();
      routed = oldTask;
    }
    ByteBuffer value = ByteBuffer.wrap(note.value());
    byte[] key = new byte[value.getInt()];
    value.get(key);
    route(
        new TimerQueue.Entry(
            place.getLong() ^ Long.MIN_VALUE, place.getLong(), key, PackedBytes.rest(value)));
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

  private void writePages() {
    IntStream.range(0, heirs.length).forEach(this::writePage);
  }

  @Override
  public void finish() {
    move.forEachNote(this::routeNote);
    writePages();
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
