package dev.semel.internal.state;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A sorted run of a {@link TimerQueue}'s entries, as it is stored. Each entry is its time less that
 * of the one before, its serial number, and the lengths of its key and note, as zigzag varints;
 * then the key and the note.
 */
final class TimerPage {
  /** A page takes entries up to about this size, and always one. */
  static final int BYTES = 2 << 10;

  private static final int MAX_FRAMING_BYTES = 10 + 10 + 5 + 5;

  private TimerPage() {}

  /** Removes the earliest entries from the queue, and returns their page. */
  static byte[] take(EntryQueue entries) {
    ByteBuffer page = ByteBuffer.allocate(Math.max(BYTES, mostBytes(entries.first())));
    long time = 0;
    while (!entries.isEmpty() && mostBytes(entries.first()) <= page.remaining()) {
      TimerQueue.Entry entry = entries.removeFirst();
      put(entry.time - time, page);
      put(entry.serial, page);
      put(entry.key.length, page);
      put(entry.note.length, page);
      page.put(entry.key).put(entry.note);
      time = entry.time;
    }
    return Arrays.copyOf(page.array(), page.position());
  }

  static int mostBytes(TimerQueue.Entry entry) {
    return MAX_FRAMING_BYTES + entry.key.length + entry.note.length;
  }

  private static void put(long number, ByteBuffer page) {
    long rest = (number << 1) ^ (number >> 63);
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      page.put((byte) (rest | 0x80));
    }
    page.put((byte) rest);
  }

  private static long get(ByteBuffer page) {
    long zigzag = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = page.get();
      zigzag |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
  }

  static List<TimerQueue.Entry> read(byte[] stored) {
    List<TimerQueue.Entry> entries = new ArrayList<>();
    long time = 0;
    for (ByteBuffer page = ByteBuffer.wrap(stored); page.hasRemaining(); ) {
      time += get(page);
      long serial = get(page);
      byte[] key = new byte[(int) get(page)];
      byte[] note = new byte[(int) get(page)];
      page.get(key).get(note);
      entries.add(new TimerQueue.Entry(time, serial, key, note));
    }
    return entries;
  }
}
