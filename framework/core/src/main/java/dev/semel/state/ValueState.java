package dev.semel.state;

import dev.semel.internal.state.KeyedValue;
import java.util.Objects;

/**
 * The value of the current record's key. Valid only during the call that it was given to, and on
 * that thread. However often it is set, it is encoded and logged once per commit.
 */
public final class ValueState<T> {
  private final KeyedValue value;

  ValueState(KeyedValue value) {
    this.value = value;
  }

  /** Returns the value, or the state's initial value if it is not set. Never null. */
  @SuppressWarnings("unchecked")
  public T get() {
    return (T) value.get();
  }

  /** Returns whether the key has a value of its own. */
  public boolean isSet() {
    return value.isSet();
  }

  /** Sets the value, which must not be null. */
  public void set(T newValue) {
    value.set(Objects.requireNonNull(newValue, "State cannot be set to null; use clear()"));
  }

  /** Deletes the value, here and from the changelog. */
  public void clear() {
    value.set(null);
  }
}
