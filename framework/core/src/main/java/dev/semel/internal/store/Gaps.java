package dev.semel.internal.store;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Ranges of keys that a scan has found to hold only deletions, so that the next can jump over them.
 * Its memory is bounded: it forgets the ranges that no scan has used lately. Not thread-safe.
 */
public final class Gaps {
  private static final int MAX_BYTES = 512 << 10;
  private static final int BYTES_PER_GAP = 96;

  private static final class Gap {
    final byte[] end;
    boolean used;

    Gap(byte[] end, boolean used) {
      this.end = end;
      this.used = used;
    }
  }

  /** By their first keys. No two overlap or touch. */
  private final TreeMap<byte[], Gap> gaps = new TreeMap<>(Arrays::compareUnsigned);

  private long bytes;

  /** Returns the least key above this one. */
  public static byte[] after(byte[] key) {
    return Arrays.copyOf(key, key.length + 1);
  }

  /** Returns the first key beyond the gap that this one is in, or null if it is in none. */
  public byte @Nullable [] endOf(byte[] key) {
    Map.Entry<byte[], Gap> gap = holding(key);
    if (gap == null) {
      return null;
    }
    gap.getValue().used = true;
    return gap.getValue().end;
  }

  /** Returns where the next gap begins, or {@code bound} if that is sooner. */
  byte[] nextStart(byte[] key, byte[] bound) {
    byte[] next = gaps.higherKey(key);
    return next == null || Arrays.compareUnsigned(next, bound) > 0 ? bound : next;
  }

  /** Notes that a range has no entry. */
  public void add(byte[] from, byte[] toExclusive) {
    byte[] start = from;
    byte[] end = toExclusive;
    for (Map.Entry<byte[], Gap> met = gaps.floorEntry(end);
        met != null && Arrays.compareUnsigned(met.getValue().end, start) >= 0;
        met = gaps.floorEntry(end)) {
      start = Arrays.compareUnsigned(met.getKey(), start) < 0 ? met.getKey() : start;
      end = Arrays.compareUnsigned(met.getValue().end, end) > 0 ? met.getValue().end : end;
      remove(met.getKey(), met.getValue());
    }
    put(start, end, true);
  }

  /** Notes that a key has an entry, or soon will. */
  public void fill(byte[] key) {
    Map.Entry<byte[], Gap> met = holding(key);
    if (met != null) {
      Gap gap = met.getValue();
      remove(met.getKey(), gap);
      put(met.getKey(), key, gap.used);
      put(after(key), gap.end, false);
    }
  }

  public boolean isEmpty() {
    return gaps.isEmpty();
  }

  public void clear() {
    gaps.clear();
    bytes = 0;
  }

  private Map.@Nullable Entry<byte[], Gap> holding(byte[] key) {
    Map.Entry<byte[], Gap> gap = gaps.floorEntry(key);
    return gap != null && Arrays.compareUnsigned(key, gap.getValue().end) < 0 ? gap : null;
  }

  private void put(byte[] from, byte[] toExclusive, boolean used) {
    if (Arrays.compareUnsigned(from, toExclusive) < 0) {
      if (bytes > MAX_BYTES) {
        forgetHalf();
      }
      gaps.put(from, new Gap(toExclusive, used));
      bytes += BYTES_PER_GAP + from.length + toExclusive.length;
    }
  }

  private void remove(byte[] from, Gap gap) {
    gaps.remove(from);
    bytes -= BYTES_PER_GAP + from.length + gap.end.length;
  }

  private void forgetHalf() {
    while (bytes > MAX_BYTES / 2) {
      for (Map.Entry<byte[], Gap> one = gaps.firstEntry();
          one != null && bytes > MAX_BYTES / 2;
          one = gaps.higherEntry(one.getKey())) {
        if (!one.getValue().used) {
          remove(one.getKey(), one.getValue());
        }
        one.getValue().used = false;
      }
    }
  }
}
