package dev.semel.internal.steps;

import dev.semel.internal.model.Hashing;
import dev.semel.internal.operator.BufferLimiter;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.Sharing;
import dev.semel.internal.record.RecordContext;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Holds each key's latest record until the cut. A record without a key passes at once. It is a hash
 * table of plain arrays, since a map's nodes were a sixth of the benchmark aggregate-10k.
 */
public final class LatestPerKey implements Operator {
  private static final int MIN_KEYS = 16;

  private final Operator next;
  private final BufferLimiter.Limit limit;

  /** A key's hash above its place in the arrays below, counted from 1. Probed linearly. */
  private long[] slots = new long[2 * MIN_KEYS];

  // In the order in which the keys first came.
  private byte[][] keys = new byte[MIN_KEYS][];
  private RecordContext[] records = new RecordContext[MIN_KEYS];
  private @Nullable Object[] values = new Object[MIN_KEYS];
  private int size;

  public LatestPerKey(OperatorContext context) {
    this.next = context.next();
    this.limit = context.limiter().new Limit(true);
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    byte[] key = record.sourceKey();
    if (key == null) {
      next.accept(record, value);
      return;
    }
    int place = placeOf(key);
    records[place] = record;
    values[place] = value;
  }

  private int placeOf(byte[] key) {
    if (size == keys.length) {
      grow();
    }
    int hash = Hashing.of(key);
    int slot = hash & (slots.length - 1);
    for (long held; (held = slots[slot]) != 0; slot = (slot + 1) & (slots.length - 1)) {
      if ((int) (held >>> 32) == hash && Arrays.equals(keys[(int) held - 1], key)) {
        return (int) held - 1;
      }
    }
    keys[size] = key;
    slots[slot] = ((long) hash << 32) | ++size;
    limit.holds(size);
    return size - 1;
  }

  private void grow() {
    keys = Arrays.copyOf(keys, 2 * size);
    records = Arrays.copyOf(records, 2 * size);
    values = Arrays.copyOf(values, 2 * size);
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

  @Override
  public void beforeSavepoint() {
    if (size > 0) {
      limit.release(size, this::releaseAll);
      clear();
    }
  }

  private void releaseAll() {
    for (int place = 0; place < size; place++) {
      Object value = values[place];
      next.accept(
          records[place], value instanceof Sharing.Deferred deferred ? deferred.get() : value);
    }
  }

  @Override
  public void rollBack() {
    clear();
  }

  /** Takes new arrays of the same size: they are young, so that stores into them cost little. */
  private void clear() {
    if (size > 0) {
      int capacity = Math.max(MIN_KEYS, 2 * Integer.highestOneBit(size));
      slots = new long[2 * capacity];
      keys = new byte[capacity][];
      records = new RecordContext[capacity];
      values = new Object[capacity];
      size = 0;
    }
  }
}
