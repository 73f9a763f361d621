package dev.semel.internal.store;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Hashing;
import dev.semel.internal.model.StateIds;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Stored keys and values, packed into a queue of slabs. An entry costs about 20 bytes beyond its
 * own and is no object, so millions of them are nothing to the collector. Not thread-safe.
 *
 * <p>An entry is its size, its key's length and its value's (two bytes each), a status byte, the
 * key and the value. It is overwritten in place if the new value fits, and appended anew if not.
 * Space comes back only when the oldest slab goes, which suits state that expires in the order it
 * came.
 */
final class PackedTable {
  /** Stands for a key that the table does not have, as opposed to one that is deleted. */
  static final byte[] UNKNOWN = {};

  static final int SLAB_BYTES = 32 << 10;
  static final int MAX_ENTRY_BYTES = SLAB_BYTES / 8;
  private static final int ALIGNMENT = 8;
  private static final int SPARE_SLABS = 2;

  /** An address is a slab's number, modulo what is left of 32 bits, and an aligned offset in it. */
  private static final int OFFSET_BITS = Integer.numberOfTrailingZeros(SLAB_BYTES / ALIGNMENT);

  /** Half of what addresses can tell apart. */
  static final long MAX_BYTES = (long) SLAB_BYTES << (31 - OFFSET_BITS);

  private static final int KEY_LENGTH = 2;
  private static final int VALUE_LENGTH = 4;
  private static final int STATUS = 6;
  private static final int HEADER_BYTES = 7;
  private static final byte CLEAN = 0;
  private static final byte DIRTY = 1;
  private static final byte DEAD = 2;

  /** Dirty, and the disk has no value for the key. So a deletion need leave no trace. */
  private static final byte NEW = 3;

  private static final int DELETED = -1;
  private static final byte[] NO_SLAB = {};
  private static final VarHandle SHORTS =
      MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.nativeOrder());

  private final SlotIndex index = new SlotIndex();

  /** Slab N is at N modulo the length, which is a power of two. */
  private byte[][] slabs = {NO_SLAB};

  private long oldestSlab;
  private long endSlab;
  private int freeAt = SLAB_BYTES;

  /** The size of the entries that have a value. */
  private long liveBytes;

  /** Keeps the reads of {@link #warm} from being optimised away. */
  @SuppressWarnings("UnusedVariable")
  private int warmed;

  static boolean fits(byte[] key, byte @Nullable [] value) {
    return needed(key, value) <= MAX_ENTRY_BYTES;
  }

  private static int needed(byte[] key, byte @Nullable [] value) {
    return HEADER_BYTES + key.length + (value == null ? 0 : value.length);
  }

  int entries() {
    return index.size();
  }

  long bytes() {
    return index.bytes() + (endSlab - oldestSlab) * SLAB_BYTES;
  }

  /** Returns whether slabs take over twice what their values need. */
  boolean wasteful() {
    return (endSlab - oldestSlab - SPARE_SLABS) * SLAB_BYTES > 2 * liveBytes;
  }

  long oldestSlab() {
    return oldestSlab;
  }

  /** Returns the number after the newest slab's. */
  long endSlab() {
    return endSlab;
  }

  /**
   * Touches the memory that lookups of these hashes will need. These reads do not depend on each
   * other, so the processor waits for many at once, where lookups would wait for each in turn.
   */
  void warm(int[] hashes, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
      sum += index.likelyAddress(hashes[i]);
    }
    for (int i = 0; i < count; i++) {
      int address = index.likelyAddress(hashes[i]);
      if (address != 0) {
        byte[] slab = slabAt(address);
        sum += slab[offsetOf(address)] + slab[Math.min(SLAB_BYTES - 1, offsetOf(address) + 40)];
      }
    }
    warmed = sum;
  }

  /** Returns the value, null if the key is deleted, or {@link #UNKNOWN}. */
  byte @Nullable [] get(byte[] key, int hash) {
    int slot = find(key, hash);
    return slot == SlotIndex.NONE
        ? UNKNOWN
        : valueAt(slabAt(index.address(slot)), offsetOf(index.address(slot)));
  }

  /**
   * Sets an entry that {@link #fits}, and marks it dirty. A null value marks the key deleted.
   *
   * @param notOnDisk whether the disk is known to lack the key if the table does
   */
  void put(byte[] key, int hash, byte @Nullable [] value, boolean notOnDisk) {
    int needed = needed(key, value);
    int slot = find(key, hash);
    if (slot == SlotIndex.NONE) {
      if (value != null || !notOnDisk) {
        append(key, hash, value, needed, notOnDisk ? NEW : DIRTY);
      }
      return;
    }
    byte[] slab = slabAt(index.address(slot));
    int at = offsetOf(index.address(slot));
    byte status = slab[at + STATUS] == NEW ? NEW : DIRTY;
    if (status == NEW && value == null) {
      kill(slot);
    } else if (needed <= field(slab, at)) {
      liveBytes -= liveBytesAt(slab, at);
      setValue(slab, at, value, status);
    } else {
      kill(slot);
      append(key, hash, value, needed + needed / 4, status); // It may well grow again.
    }
  }

  /** Adds what the disk has for a key, unless the table knows better. It must {@link #fits}. */
  void load(byte[] key, int hash, byte @Nullable [] value) {
    if (find(key, hash) == SlotIndex.NONE) {
      append(key, hash, value, needed(key, value), CLEAN);
    }
  }

  private void append(byte[] key, int hash, byte @Nullable [] value, int needed, byte status) {
    int size = (needed + ALIGNMENT - 1) & -ALIGNMENT;
    if (freeAt + size > SLAB_BYTES) {
      addSlab();
    }
    byte[] slab = slab(endSlab - 1);
    SHORTS.set(slab, freeAt, (short) size);
    SHORTS.set(slab, freeAt + KEY_LENGTH, (short) key.length);
    System.arraycopy(key, 0, slab, freeAt + HEADER_BYTES, key.length);
    setValue(slab, freeAt, value, status);
    index.add(hash, address(endSlab - 1, freeAt));
    freeAt += size;
  }

  /** Forgets a key, dirty or not, and returns whether it had it. */
  boolean remove(byte[] key, int hash) {
    int slot = find(key, hash);
    if (slot != SlotIndex.NONE) {
      kill(slot);
    }
    return slot != SlotIndex.NONE;
  }

  /** Adds a slab's dirty entries of the chosen states to {@code changes}, and marks them clean. */
  void takeDirty(long slabNumber, IntPredicate stateIds, Changes changes) {
    byte[] slab = slab(slabNumber);
    for (int at = ALIGNMENT; hasEntry(slab, at); at += field(slab, at)) {
      if (dirty(slab, at) && stateIds.test(StateIds.of(slab, at + HEADER_BYTES))) {
        slab[at + STATUS] = CLEAN;
        changes.add(keyAt(slab, at), valueAt(slab, at));
      }
    }
  }

  /** Gives a page the entries of a slab that it wants, deleted ones too. */
  void readInto(long slabNumber, Page page) {
    byte[] slab = slab(slabNumber);
    for (int at = ALIGNMENT; hasEntry(slab, at); at += field(slab, at)) {
      if (slab[at + STATUS] != DEAD
          && page.wants(slab, at + HEADER_BYTES, field(slab, at + KEY_LENGTH))) {
        page.put(keyAt(slab, at), valueAt(slab, at));
      }
    }
  }

  /** Hears of a key whose value has left the table. */
  interface Eviction {
    void of(int stateId, int hash);
  }

  /** Forgets the oldest slab's entries, which must all be clean. */
  void dropOldestSlab(Eviction eviction) {
    removeOldestSlab(
        (slab, at) -> eviction.of(StateIds.of(slab, at + HEADER_BYTES), hashAt(slab, at)));
  }

  /** As {@link #dropOldestSlab}, but its values move to the newest. */
  void recycleOldestSlab() {
    removeOldestSlab(
        (slab, at) -> {
          byte[] key = keyAt(slab, at);
          append(key, Hashing.of(key), valueAt(slab, at), field(slab, at), CLEAN);
        });
  }

  private void removeOldestSlab(ObjIntConsumer<byte[]> survivor) {
    byte[] slab = slab(oldestSlab);
    if (oldestSlab + 1 == endSlab) {
      freeAt = SLAB_BYTES;
    }
    for (int at = ALIGNMENT; hasEntry(slab, at); at += field(slab, at)) {
      if (dirty(slab, at)) {
        throw new IllegalStateException("A change was about to be dropped before it was written.");
      }
      if (slab[at + STATUS] == CLEAN) {
        int hash = hashAt(slab, at);
        int slot = index.first(hash);
        while (index.address(slot) != address(oldestSlab, at)) {
          slot = index.next(hash, slot);
        }
        kill(slot);
        if (field(slab, at + VALUE_LENGTH) != DELETED) {
          survivor.accept(slab, at);
        }
      }
    }
    slabs[(int) (oldestSlab++ & (slabs.length - 1))] = NO_SLAB;
  }

  private static boolean dirty(byte[] slab, int at) {
    return slab[at + STATUS] == DIRTY || slab[at + STATUS] == NEW;
  }

  private static int liveBytesAt(byte[] slab, int at) {
    return field(slab, at + VALUE_LENGTH) == DELETED ? 0 : field(slab, at);
  }

  private static int hashAt(byte[] slab, int at) {
    return Hashing.of(slab, at + HEADER_BYTES, field(slab, at + KEY_LENGTH));
  }

  private static byte[] keyAt(byte[] slab, int at) {
    return Arrays.copyOfRange(
        slab, at + HEADER_BYTES, at + HEADER_BYTES + field(slab, at + KEY_LENGTH));
  }

  private int find(byte[] key, int hash) {
    for (int slot = index.first(hash); slot != SlotIndex.NONE; slot = index.next(hash, slot)) {
      byte[] slab = slabAt(index.address(slot));
      int at = offsetOf(index.address(slot));
      int from = at + HEADER_BYTES;
      if (Arrays.equals(slab, from, from + field(slab, at + KEY_LENGTH), key, 0, key.length)) {
        return slot;
      }
    }
    return SlotIndex.NONE;
  }

  private void kill(int slot) {
    byte[] slab = slabAt(index.address(slot));
    int at = offsetOf(index.address(slot));
    liveBytes -= liveBytesAt(slab, at);
    slab[at + STATUS] = DEAD;
    index.remove(slot);
  }

  private void addSlab() {
    if (endSlab - oldestSlab == slabs.length) {
      byte[][] larger = new byte[2 * slabs.length][];
      Arrays.fill(larger, NO_SLAB);
      for (long number = oldestSlab; number < endSlab; number++) {
        larger[(int) (number & (larger.length - 1))] = slab(number);
      }
      slabs = larger;
    }
    slabs[(int) (endSlab++ & (slabs.length - 1))] = new byte[SLAB_BYTES];
    freeAt = ALIGNMENT; // Leaves the address 0 unused.
  }

  private static boolean hasEntry(byte[] slab, int at) {
    return at < SLAB_BYTES && field(slab, at) != 0;
  }

  private void setValue(byte[] slab, int at, byte @Nullable [] value, byte status) {
    slab[at + STATUS] = status;
    liveBytes += value == null ? 0 : field(slab, at);
    SHORTS.set(slab, at + VALUE_LENGTH, (short) (value == null ? DELETED : value.length));
    if (value != null) {
      System.arraycopy(
          value, 0, slab, at + HEADER_BYTES + field(slab, at + KEY_LENGTH), value.length);
    }
  }

  private static byte @Nullable [] valueAt(byte[] slab, int at) {
    int length = field(slab, at + VALUE_LENGTH);
    int from = at + HEADER_BYTES + field(slab, at + KEY_LENGTH);
    return length == DELETED ? null : Arrays.copyOfRange(slab, from, from + length);
  }

  private static int field(byte[] slab, int at) {
    return (short) SHORTS.get(slab, at);
  }

  private static int address(long slabNumber, int offset) {
    return ((int) slabNumber << OFFSET_BITS) | (offset / ALIGNMENT);
  }

  private static int offsetOf(int address) {
    return (address & ((1 << OFFSET_BITS) - 1)) * ALIGNMENT;
  }

  private byte[] slabAt(int address) {
    return slab(address >>> OFFSET_BITS);
  }

  private byte[] slab(long number) {
    return slabs[(int) (number & (slabs.length - 1))];
  }
}
