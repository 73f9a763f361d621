package dev.semel.internal.state;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A durable queue of notes in order of time, and of arrival within one time. It may be far larger
 * than memory.
 *
 * <p>It is a merge of sorted runs. What an epoch adds waits in a heap. At the cut the heap is
 * written as pages, each under the time and serial number of its first entry, so a hundred entries
 * cost one write. A page is opened only when its first entry is the next of all: it is deleted, and
 * its entries join the heap. So an entry that comes and goes within an epoch is never stored, and
 * runs that overlap are merged as their time draws near.
 */
public final class TimerQueue {
  /** What {@link #nextTime} returns when there is nothing. */
  public static final long NEVER = Long.MAX_VALUE;

  private static final int MAX_UPCOMING_PAGES = 64;
  private static final int BYTES_PER_ENTRY = 96;
  static final byte[] COUNTER = {};
  static final byte[] PAGES = {1};
  static final byte[] PASSED = {2};

  /** One note. */
  public static final class Entry implements Comparable<Entry> {
    public final long time;
    public final byte[] key;
    public final byte[] note;
    final long serial;

    /** The one after it in its run of an {@link EntryQueue}. */
    @Nullable Entry next;

    Entry(long time, long serial, byte[] key, byte[] note) {
      this.time = time;
      this.serial = serial;
      this.key = key;
      this.note = note;
    }

    /** Stands for a place in the order. */
    private Entry(long time, long serial) {
      this(time, serial, COUNTER, COUNTER);
    }

    @Override
    public int compareTo(Entry other) {
      return time != other.time
          ? Long.compare(time, other.time)
          : Long.compare(serial, other.serial);
    }
  }

  private static final Entry START = new Entry(Long.MIN_VALUE, 0);
  private static final Entry END = new Entry(NEVER, Long.MAX_VALUE);

  private final int id;
  private final StateCache cache;
  private final ValueCodec codec;
  private EntryQueue heap = new EntryQueue();

  /** The places of all stored pages that come before the horizon. */
  private final TreeSet<Entry> upcoming = new TreeSet<>();

  private Entry horizon = START;

  // The two as of the last savepoint, so that a rollback needs no scan.
  private List<Entry> savedUpcoming = List.of();
  private Entry savedHorizon = START;
  private boolean moved;

  /** Negative until it is read. */
  private long nextSerial = -1;

  /** Whether the counter's cell holds the two numbers below too. They are read with it. */
  private boolean counted;

  private long size;

  /** How many of its entries will do nothing when they are taken. */
  private long cancelled;

  private boolean counterChanged;

  TimerQueue(int id, StateCache cache, ValueCodec codec) {
    this.id = id;
    this.cache = cache;
    this.codec = codec;
  }

  /** The arrays must not change afterwards. */
  public void add(long time, byte[] key, byte[] note) {
    readCounter();
    size++;
    counterChanged = true;
    hold(new Entry(time, nextSerial++, key, note));
  }

  private void readCounter() {
    if (nextSerial >= 0) {
      return;
    }
    byte[] stored = (byte[]) cache.peek(counter());
    ByteBuffer counter = ByteBuffer.wrap(stored == null ? new byte[3 * Long.BYTES] : stored);
    long serial = counter.getLong();
    if (counter.hasRemaining()) {
      size = counter.getLong();
      cancelled = counter.getLong();
    } else if (counted) {
      size = countStored();
      cancelled = 0;
      counterChanged = true;
    }
    nextSerial = serial;
  }

  /** A counter of format 1 has no size. */
  private long countStored() {
    RangeScan scan = new RangeScan(cache, codec, keyOf(START).toArray(), keyOf(END).toArray());
    long count = 0;
    while (scan.advance()) {
      count += TimerPage.read((byte[]) scan.look()).size();
    }
    return count;
  }

  /** Has it keep a {@link #count}. Call it before any other method. */
  public void keepCount() {
    counted = true;
  }

  /** Returns how many entries it has, but for the cancelled ones. */
  public long count() {
    readCounter();
    return Math.max(0, size - cancelled);
  }

  /** Notes that one of its entries will do nothing. */
  public void noteCancelled() {
    changeCancelled(1);
  }

  /** Notes that an entry which was taken had been cancelled. */
  public void noteCancelledTaken() {
    changeCancelled(-1);
  }

  private void changeCancelled(int by) {
    readCounter();
    cancelled = Math.max(0, cancelled + by); // Format 1 noted none.
    counterChanged = true;
  }

  private void hold(Entry entry) {
    heap.add(entry);
    cache.charge(BYTES_PER_ENTRY + entry.key.length + entry.note.length);
  }

  public long nextTime() {
    return Math.min(heap.isEmpty() ? NEVER : heap.first().time, nextPage().time);
  }

  /** Removes the earliest entry, which there must be. */
  public Entry take() {
    if (counted) {
      readCounter();
      size--;
      counterChanged = true;
    }
    Entry page = nextPage();
    if (heap.isEmpty() || page.compareTo(heap.first()) < 0) {
      moved = true;
      upcoming.remove(page);
      Cell cell = cache.load(keyOf(page), codec);
      TimerPage.read((byte[]) Objects.requireNonNull(cache.peek(cell))).forEach(this::hold);
      cache.writeScannable(cell, null);
    }
    return heap.removeFirst();
  }

  private Entry nextPage() {
    if (upcoming.isEmpty() && horizon.time != NEVER) {
      lookAhead();
    }
    return upcoming.isEmpty() ? END : upcoming.first();
  }

  /** Starts at the horizon, and so never walks over the deletions of the pages before it. */
  private void lookAhead() {
    RangeScan scan = new RangeScan(cache, codec, keyOf(horizon).toArray(), keyOf(END).toArray());
    moved = true;
    horizon = END;
    while (horizon.time == NEVER && scan.advance()) {
      ByteBuffer key = ByteBuffer.wrap(scan.key()).position(scan.key().length - 2 * Long.BYTES);
      scan.cell(); // Keeps it at hand, unless the cache needs the room.
      expect(new Entry(key.getLong() ^ Long.MIN_VALUE, key.getLong()));
    }
  }

  private void expect(Entry page) {
    if (page.compareTo(horizon) < 0) {
      moved = true;
      upcoming.add(page);
      if (upcoming.size() > MAX_UPCOMING_PAGES) {
        horizon = Objects.requireNonNull(upcoming.pollLast());
      }
    }
  }

  /** Returns the last watermark that was noted, or the least long. */
  public long passed() {
    byte[] stored = (byte[]) cache.peek(passedCell());
    return stored == null ? Long.MIN_VALUE : ByteBuffer.wrap(stored).getLong();
  }

  /** Notes a watermark that its step has acted on. */
  public void notePassed(long watermark) {
    if (watermark > passed()) {
      cache.write(passedCell(), ByteBuffer.allocate(Long.BYTES).putLong(watermark).array());
    }
  }

  private Cell passedCell() {
    return cache.load(cache.key().of(id, PASSED), codec);
  }

  /** Turns all that is held into changes of the open epoch. */
  public void store() {
    if (counterChanged) {
      counterChanged = false;
      ByteBuffer counter = ByteBuffer.allocate((counted ? 3 : 1) * Long.BYTES).putLong(nextSerial);
      cache.write(
          counter(), (counted ? counter.putLong(size).putLong(cancelled) : counter).array());
    }
    if (heap.isEmpty()) {
      return;
    }
    while (!heap.isEmpty()) {
      Entry place = new Entry(heap.first().time, heap.first().serial);
      // If a page had this place, it was opened: its cell is still cached, or it is deleted.
      cache.writeScannable(cache.known(keyOf(place), codec, null), TimerPage.take(heap));
      expect(place);
    }
    heap = new EntryQueue();
  }

  /** Follows a {@link #store} once its cells are safe from a rollback. */
  public void saved() {
    if (moved) {
      moved = false;
      savedUpcoming = List.copyOf(upcoming);
      savedHorizon = horizon;
    }
  }

  /** Returns to the last savepoint, as its cells do. */
  public void rollBack() {
    heap = new EntryQueue();
    if (moved) {
      moved = false;
      upcoming.clear();
      upcoming.addAll(savedUpcoming);
      horizon = savedHorizon;
    }
    nextSerial = -1;
    counterChanged = false;
  }

  private Cell counter() {
    return cache.load(cache.key().of(id, COUNTER), codec);
  }

  private StoredKey keyOf(Entry place) {
    return cache.key().of(id, PAGES).append(place.time ^ Long.MIN_VALUE).append(place.serial);
  }
}
