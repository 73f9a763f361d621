package dev.semel.bench.streams;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The slices that a task still needs, in its store. It belongs to the task's thread.
 *
 * <p>An entry of the store is a page with the rows of many keys. RocksDB and the changelog then get
 * one write for each page and commit, and a slice is read without a scan, which allows a hash
 * memtable.
 */
final class Slices {
  private static final Bytes INDEX = Bytes.wrap(new byte[] {'i'});

  private final KeyValueStore<Bytes, byte[]> store;
  private final Slicing slicing;

  /** The slices that have rows. The entry {@link #INDEX} holds these and {@link #firstOpen}. */
  private final NavigableSet<Long> live = new TreeSet<>();

  private long firstOpen = Long.MIN_VALUE;

  /** The pages of the slice last written, to save the look-up. Null is a page not yet read. */
  private final byte[] @Nullable [] recent;

  private long recentSlice = Long.MIN_VALUE;

  Slices(KeyValueStore<Bytes, byte[]> store, Slicing slicing) {
    this.store = store;
    this.slicing = slicing;
    recent = new byte[slicing.pages()][];
    byte[] stored = store.get(INDEX);
    if (stored != null) {
      ByteBuffer index = ByteBuffer.wrap(stored);
      firstOpen = index.getLong();
      while (index.hasRemaining()) {
        live.add(index.getLong());
      }
    }
  }

  boolean isOpen(long slice) {
    return slice >= firstOpen;
  }

  byte[] get(long slice, int page) {
    if (slice != recentSlice) {
      return live.contains(slice) ? read(slice, page) : Rows.NONE;
    }
    byte[] rows = recent[page];
    if (rows == null) {
      rows = read(slice, page);
      recent[page] = rows;
    }
    return rows;
  }

  void put(long slice, int page, byte[] rows) {
    if (slice != recentSlice) {
      boolean isNew = live.add(slice);
      if (isNew) {
        saveIndex();
      }
      recentSlice = slice;
      Arrays.fill(recent, isNew ? Rows.NONE : null);
    }
    recent[page] = rows;
    store.put(key(slice, page), rows);
  }

  void append(long slice, int page, byte[] rows) {
    put(slice, page, Rows.concat(get(slice, page), rows));
  }

  /**
   * Closes the slices before {@code end}, oldest first. {@code onClose} gets each that ends a
   * window with rows, and may write to later ones.
   */
  void closeBefore(long end, LongConsumer onClose) {
    while (!live.isEmpty() && Math.max(firstOpen, live.first()) < end) {
      long slice = Math.max(firstOpen, live.first());
      onClose.accept(slice);
      remove(slice - slicing.span() + 1);
      firstOpen = slice + 1;
    }
    firstOpen = Math.max(firstOpen, end);
    saveIndex();
  }

  private void remove(long slice) {
    if (slice == recentSlice) {
      recentSlice = Long.MIN_VALUE;
    }
    if (live.remove(slice)) {
      for (int page = 0; page < slicing.pages(); page++) {
        // Unlike delete, this does not read the old value.
        store.put(key(slice, page), null);
      }
    }
  }

  private byte[] read(long slice, int page) {
    return Objects.requireNonNullElse(store.get(key(slice, page)), Rows.NONE);
  }

  private void saveIndex() {
    ByteBuffer index = ByteBuffer.allocate(Long.BYTES * (1 + live.size())).putLong(firstOpen);
    live.forEach(index::putLong);
    store.put(INDEX, index.array());
  }

  /** The bytes that vary most come first, which shortens the record cache's comparisons. */
  private static Bytes key(long slice, int page) {
    ByteBuffer key = ByteBuffer.allocate(Integer.BYTES + Long.BYTES);
    return Bytes.wrap(
        key.putInt(Integer.reverseBytes(page)).putLong(Long.reverseBytes(slice)).array());
  }
}
