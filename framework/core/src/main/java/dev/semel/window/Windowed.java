package dev.semel.window;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The result of one key's window. It travels with no headers, with the time of its sending as its
 * timestamp, and with the window's last millisecond as its event time.
 */
public final class Windowed<K, R extends @Nullable Object> {
  private final @Nullable Object key;
  private final long startMillis;
  private final long endMillis;
  private final @Nullable Object value;
  private final boolean isFinal;

  Windowed(
      @Nullable Object key,
      long startMillis,
      long endMillis,
      @Nullable Object value,
      boolean isFinal) {
    this.key = key;
    this.startMillis = startMillis;
    this.endMillis = endMillis;
    this.value = value;
    this.isFinal = isFinal;
  }

  /** Returns the key that the window is of. */
  @SuppressWarnings("unchecked")
  public K key() {
    return (K) requireNonNull(key);
  }

  /** Returns the window's first instant. */
  public Instant start() {
    return Instant.ofEpochMilli(startMillis);
  }

  /**
   * Returns the first instant after the window or, of a session, the last that could have been in
   * it.
   */
  public Instant end() {
    return Instant.ofEpochMilli(endMillis);
  }

  /** Returns the aggregate's result. */
  @SuppressWarnings({"unchecked", "NullAway"}) // Null only if the author's function returns that.
  public R value() {
    return (R) value;
  }

  /** Returns false for an early update. */
  public boolean isFinal() {
    return isFinal;
  }

  /** Names the bounds only, since keys and values may be private. */
  @Override
  public String toString() {
    return "Window from " + start() + " to " + end();
  }
}
