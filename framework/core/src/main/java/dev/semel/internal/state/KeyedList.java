package dev.semel.internal.state;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/**
 * One list per key. The cell with the empty subkey holds the range of slots in use, and each
 * element has a cell whose subkey is its slot. An empty list has no cells.
 */
public final class KeyedList {
  /** Stored as two big-endian longs. */
  private record Slots(long first, long endExclusive) {
    static final Slots NONE = new Slots(0, 0);
    static final Serde<Slots> SERDE =
        Serdes.serdeFrom(
            (topic, slots) ->
                ByteBuffer.allocate(16).putLong(slots.first).putLong(slots.endExclusive).array(),
            (topic, bytes) -> {
              ByteBuffer buffer = ByteBuffer.wrap(bytes);
              return new Slots(buffer.getLong(), buffer.getLong());
            });

    int size() {
      return Math.toIntExact(endExclusive - first);
    }
  }

  private final int id;
  private final StateCache cache;
  private final KeyScope scope;
  private final ValueCodec elements;
  private final ValueCodec slotsCodec;

  KeyedList(int id, StateCache cache, KeyScope scope, ValueCodec elements, String state) {
    this.id = id;
    this.cache = cache;
    this.scope = scope;
    this.elements = elements;
    this.slotsCodec = new ValueCodec(state, "", Slots.SERDE, null, 1, Map.of());
  }

  public int size() {
    return slots().size();
  }

  public void add(Object element) {
    Slots slots = slots();
    // A slot past the end is never stored, so there is nothing to read.
    cache.write(cache.known(key(slots.endExclusive), elements, null), element);
    setSlots(slots.first, slots.endExclusive + 1);
    cache.noteAddition();
  }

  public Object get(int index) {
    return read(slotOf(index));
  }

  public void set(int index, Object element) {
    cache.write(cache.load(key(slotOf(index)), elements), element);
  }

  public Object removeFirst() {
    Slots slots = slots();
    if (slots.size() == 0) {
      throw new NoSuchElementException("The list is empty.");
    }
    Object element = read(slots.first);
    cache.write(cache.load(key(slots.first), elements), null);
    setSlots(slots.first + 1, slots.endExclusive);
    return element;
  }

  public void clear() {
    Slots slots = slots();
    long ceiling = cache.ceilingOfDeletions();
    long slot = slots.first;
    while (slot < slots.endExclusive && cache.bytes() <= ceiling) {
      cache.write(loadAhead(slot++, slots), null);
    }
    if (slot < slots.endExclusive) {
      cache.deleteRange(key(slot).toArray(), key(slots.endExclusive).toArray());
    }
    setSlots(0, 0);
  }

  /** Returns the elements from first to last. Elements may be added or removed meanwhile. */
  public Iterator<Object> iterator() {
    long serial = scope.serial();
    return new Iterator<>() {
      private long slot;

      @Override
      public boolean hasNext() {
        if (serial != scope.serial()) {
          throw new IllegalStateException("A list's iterator was kept beyond its record.");
        }
        Slots slots = slots();
        slot = Math.max(slot, slots.first);
        return slot < slots.endExclusive;
      }

      @Override
      public Object next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return Objects.requireNonNull(cache.read(loadAhead(slot++, slots())));
      }
    };
  }

  /** Loads a slot, and on a miss those after it too. */
  private Cell loadAhead(long slot, Slots slots) {
    if (cache.cached(key(slot)) == null) {
      List<Cell> unfilled = new ArrayList<>();
      for (long s = slot; s < Math.min(slots.endExclusive, slot + elements.readAhead()); s++) {
        cache.reserve(key(s), elements, unfilled);
      }
      cache.fill(unfilled);
    }
    return cache.load(key(slot), elements);
  }

  private long slotOf(int index) {
    Slots slots = slots();
    return slots.first + Objects.checkIndex(index, slots.size());
  }

  private Object read(long slot) {
    return Objects.requireNonNull(cache.read(cache.load(key(slot), elements)));
  }

  private StoredKey key(long slot) {
    return cache.key().of(id, scope.key()).append(slot);
  }

  private Cell slotsCell() {
    return cache.load(cache.key().of(id, scope.key()), slotsCodec);
  }

  private Slots slots() {
    @Nullable Object slots = cache.read(slotsCell());
    return slots == null ? Slots.NONE : (Slots) slots;
  }

  private void setSlots(long first, long endExclusive) {
    cache.write(slotsCell(), first == endExclusive ? null : new Slots(first, endExclusive));
  }
}
