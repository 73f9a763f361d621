package dev.semel.internal.store;

/**
 * A hash table from 32-bit hashes to 32-bit addresses, in one array and with linear probing. Equal
 * hashes may repeat; the caller tells them apart by what lies at each address.
 */
final class SlotIndex {
  static final int NONE = -1;

  private static final int MIN_SLOTS = 256;

  /** A hash above an address. 0 is an empty slot, so no address may be 0. */
  private long[] slots = new long[MIN_SLOTS];

  private int size;

  int size() {
    return size;
  }

  long bytes() {
    return (long) Long.BYTES * slots.length;
  }

  /** Returns the first slot that has this hash, or {@link #NONE}. */
  int first(int hash) {
    return probe(hash, hash);
  }

  /** Returns the next slot after {@code slot} that has this hash, or {@link #NONE}. */
  int next(int hash, int slot) {
    return probe(hash, slot + 1);
  }

  private int probe(int hash, int from) {
    int mask = slots.length - 1;
    for (int slot = from & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
      if (hashOf(slots[slot]) == hash) {
        return slot;
      }
    }
    return NONE;
  }

  int address(int slot) {
    return (int) slots[slot];
  }

  /** Returns the address in the slot where a search for this hash begins, or 0. */
  int likelyAddress(int hash) {
    return (int) slots[hash & (slots.length - 1)];
  }

  void add(int hash, int address) {
    if (++size > slots.length / 4 * 3) {
      resize(2 * slots.length);
    }
    insert(((long) hash << 32) | Integer.toUnsignedLong(address));
  }

  private void insert(long entry) {
    int mask = slots.length - 1;
    int slot = hashOf(entry) & mask;
    while (slots[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    slots[slot] = entry;
  }

  /** Empties a slot, and closes the gap so that no search ends there too early. */
  void remove(int slot) {
    int mask = slots.length - 1;
    int gap = slot;
    for (int at = (gap + 1) & mask; slots[at] != 0; at = (at + 1) & mask) {
      if (((at - hashOf(slots[at])) & mask) >= ((at - gap) & mask)) {
        slots[gap] = slots[at];
        gap = at;
      }
    }
    slots[gap] = 0;
    if (--size < slots.length / 8 && slots.length > MIN_SLOTS) {
      resize(slots.length / 2);
    }
  }

  private void resize(int length) {
    long[] old = slots;
    slots = new long[length];
    for (long entry : old) {
      if (entry != 0) {
        insert(entry);
      }
    }
  }

  private static int hashOf(long entry) {
    return (int) (entry >>> 32);
  }
}
