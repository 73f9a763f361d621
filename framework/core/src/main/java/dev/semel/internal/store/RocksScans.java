package dev.semel.internal.store;

import dev.semel.internal.model.Changes;
import java.util.Arrays;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Status;

/**
 * Reads ranges of one database. RocksDB keeps a deletion until a compaction, and an iterator steps
 * over each. So a scan that meets a long run of those notes it in {@link Gaps}, and later ones
 * start beyond it. Thread-safe.
 */
final class RocksScans {
  private static final int FEW_DELETIONS = 32;

  /** Held by a write and by the search for a gap, so that no gap has a key that is on its way. */
  private final Lock changing = new ReentrantLock();

  /** Its own monitor guards it. */
  private final Gaps gaps = new Gaps();

  /** A write to the database, which returns whether it was taken. */
  @FunctionalInterface
  interface Write {
    boolean run() throws RocksDBException;
  }

  /** Runs the write of these changes. No write may go round this. */
  boolean write(Changes changes, Write write) throws RocksDBException {
    changing.lock();
    try {
      synchronized (gaps) {
        for (int i = 0; i < changes.size() && !gaps.isEmpty(); i++) {
          if (changes.value(i) != null) {
            gaps.fill(changes.key(i));
          }
        }
      }
      return write.run();
    } finally {
      changing.unlock();
    }
  }

  /** Reads all from one moment of the database, and so uses no gaps. */
  static Changes peek(RocksDB db, byte[] from, byte[] toExclusive, int limit, long maxBytes)
      throws RocksDBException {
    Changes page = new Changes(16);
    read(db, from, toExclusive, limit, maxBytes, 0, page);
    return page;
  }

  Changes scan(RocksDB db, byte[] from, byte[] toExclusive, int limit) throws RocksDBException {
    Changes page = new Changes(16);
    byte[] at = beyondGap(from);
    while (at != null && !read(db, at, toExclusive, limit, Long.MAX_VALUE, FEW_DELETIONS, page)) {
      Changes next =
          cross(db, page.size() == 0 ? at : Gaps.after(page.key(page.size() - 1)), toExclusive);
      if (next.size() == 0) {
        break;
      }
      page.add(next.key(0), next.value(0));
      at = page.size() == limit ? null : beyondGap(Gaps.after(next.key(0)));
    }
    return page;
  }

  /** Returns the first entry of a range, if there is one, and notes the gap before it. */
  private Changes cross(RocksDB db, byte[] from, byte[] toExclusive) throws RocksDBException {
    Changes found = new Changes(1);
    changing.lock();
    try {
      for (byte[] at = beyondGap(from);
          found.size() == 0 && Arrays.compareUnsigned(at, toExclusive) < 0; ) {
        byte[] bound;
        synchronized (gaps) {
          bound = gaps.nextStart(at, toExclusive);
        }
        read(db, at, bound, 1, Long.MAX_VALUE, 0, found);
        synchronized (gaps) {
          gaps.add(at, found.size() == 0 ? bound : found.key(0));
        }
        at = beyondGap(bound);
      }
    } finally {
      changing.unlock();
    }
    return found;
  }

  private byte[] beyondGap(byte[] key) {
    byte[] end;
    synchronized (gaps) {
      end = gaps.endOf(key);
    }
    return end == null ? key : end;
  }

  /**
   * Adds entries to the page, and returns false if it has given up after so many deletions in a
   * row. With 0 it never does.
   */
  private static boolean read(
      RocksDB db,
      byte[] from,
      byte[] toExclusive,
      int limit,
      long maxBytes,
      int mostDeletions,
      Changes page)
      throws RocksDBException {
    if (Arrays.compareUnsigned(from, toExclusive) >= 0) {
      return true;
    }
    try (Slice bound = new Slice(toExclusive);
        ReadOptions options =
            new ReadOptions()
                .setIterateUpperBound(bound)
                .setMaxSkippableInternalKeys(mostDeletions);
        RocksIterator entries = db.newIterator(options)) {
      for (entries.seek(from); entries.isValid(); entries.next()) {
        page.add(entries.key(), entries.value());
        if (Page.full(page, limit, maxBytes)) {
          return true;
        }
      }
      entries.status();
      return true;
    } catch (RocksDBException e) {
      if (mostDeletions > 0
          && e.getStatus() != null
          && e.getStatus().getCode() == Status.Code.Incomplete) {
        return false;
      }
      throw e;
    }
  }
}
