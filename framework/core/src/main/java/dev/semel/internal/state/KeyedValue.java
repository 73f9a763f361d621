package dev.semel.internal.state;

import org.jspecify.annotations.Nullable;

/** One value per key: a single cell with an empty subkey. */
public final class KeyedValue {
  private final StateCache cache;
  private final KeyScope scope;
  private final ValueCodec codec;
  private final Object initial;
  private final ReadAhead ahead;

  private @Nullable Cell current;
  private long currentSerial;

  KeyedValue(int id, StateCache cache, KeyScope scope, ValueCodec codec, Object initial) {
    this.cache = cache;
    this.scope = scope;
    this.codec = codec;
    this.initial = initial;
    this.ahead = new ReadAhead(id, cache, codec);
  }

  public Object get() {
    Cell cell = cell();
    Object value = cache.read(cell);
    if (value != null) {
      return value;
    }
    if (!codec.mayChangeInPlace(initial)) {
      return initial;
    }
    Object copy = codec.fresh();
    cache.write(cell, copy);
    cell.initialCopy = true;
    return copy;
  }

  public boolean isSet() {
    Cell cell = cell();
    return cell.initialCopy ? cache.encode(cell) != null : cell.exists();
  }

  /** Sets the value; null deletes it. */
  public void set(@Nullable Object value) {
    cache.write(cell(), value);
  }

  private Cell cell() {
    byte[] key = scope.key();
    Cell cell = current;
    if (cell == null || currentSerial != scope.serial()) {
      cell = ahead.load(key, scope.batch(), scope.index());
      current = cell;
      currentSerial = scope.serial();
    }
    return cell;
  }
}
