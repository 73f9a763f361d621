package dev.semel.internal.store;

import dev.semel.internal.model.Changes;
import java.util.Arrays;

/** Orders changes for a memtable, which takes a key fastest just after its neighbour. */
final class KeyOrder {
  private KeyOrder() {}

  /**
   * Sorts by the first few bytes in which the keys differ, which takes a fraction of the time of a
   * true sort. Changes of one key keep their order.
   */
  static Changes roughly(Changes changes) {
    int size = changes.size();
    if (size < 2) {
      return changes;
    }
    int shared = sharedPrefix(changes);
    long indexMask = 2L * Integer.highestOneBit(size - 1) - 1;
    long[] order = new long[size];
    for (int i = 0; i < size; i++) {
      order[i] = ((bytesAt(changes.key(i), shared) ^ Long.MIN_VALUE) & ~indexMask) | i;
    }
    Arrays.sort(order);
    Changes sorted = new Changes(size);
    for (long place : order) {
      int index = (int) (place & indexMask);
      sorted.add(changes.key(index), changes.value(index));
    }
    return sorted;
  }

  private static int sharedPrefix(Changes changes) {
    byte[] first = changes.key(0);
    int length = first.length;
    for (int i = 1; i < changes.size(); i++) {
      byte[] key = changes.key(i);
      int differs = Arrays.mismatch(first, 0, length, key, 0, Math.min(length, key.length));
      length = differs < 0 ? length : differs;
    }
    return length;
  }

  private static long bytesAt(byte[] key, int from) {
    long bytes = 0;
    for (int at = from; at < from + Long.BYTES; at++) {
      bytes = (bytes << Byte.SIZE) | (at < key.length ? Byte.toUnsignedInt(key[at]) : 0);
    }
    return bytes;
  }
}
