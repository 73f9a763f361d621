package dev.semel.internal.key;

import dev.semel.internal.model.Hashing;
import java.util.Arrays;

/**
 * Numbers keys from 0, in the order in which they first come. It is a hash table of plain arrays,
 * since a map's nodes were a sixth of the benchmark aggregate-10k.
 */
public final class KeyIndex {
  private static final int MIN_KEYS = 16;

  /** A key's hash above its number, counted from 1. Probed linearly. */
  private long[] slots = new long[2 * MIN_KEYS];

  private byte[][] keys = new byte[MIN_KEYS][];
  private int size;

  /** Returns the key's number. The array must not change afterwards. */
  public int add(byte[] key) {
    return add(key, 0);
  }

  /** As the other, but a key whose number is below {@code least} gets a new one. */
  public int add(byte[] key, int least) {
    if (size == keys.length) {
      grow();
    }
    int hash = Hashing.of(key);
    int slot = slotOf(key, hash);
    int number = (int) slots[slot] - 1;
    if (number >= least) {
      return number;
    }
    keys[size] = key;
    slots[slot] = ((long) hash << 32) | ++size;
    return size - 1;
  }

  public boolean contains(byte[] key) {
    return slots[slotOf(key, Hashing.of(key))] != 0;
  }

  /** Returns the key's slot, or the free one that it would take. */
  private int slotOf(byte[] key, int hash) {
    int slot = hash & (slots.length - 1);
    for (long held; (held = slots[slot]) != 0; slot = (slot + 1) & (slots.length - 1)) {
      if ((int) (held >>> 32) == hash && Arrays.equals(keys[(int) held - 1], key)) {
        break;
      }
    }
    return slot;
  }

  private void grow() {
    keys = Arrays.copyOf(keys, 2 * size);
    long[] old = slots;
    slots = new long[2 * old.length];
    for (long held : old) {
      if (held != 0) {
        int slot = (int) (held >>> 32) & (slots.length - 1);
        while (slots[slot] != 0) {
          slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = held;
      }
    }
  }

  public byte[] key(int number) {
    return keys[number];
  }

  public int size() {
    return size;
  }

  /** Returns a length for arrays that go by these numbers. */
  public int capacity() {
    return keys.length;
  }

  /**
   * Takes new arrays of about the same size: they are young, so that stores into them cost little.
   */
  public void clear() {
    if (size > 0) {
      int capacity = Math.max(MIN_KEYS, 2 * Integer.highestOneBit(size));
      slots = new long[2 * capacity];
      keys = new byte[capacity][];
      size = 0;
    }
  }
}
