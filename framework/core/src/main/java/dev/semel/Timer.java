package dev.semel;

/** A timer that has come due. See {@link Flow#processWithTimers}. */
public final class Timer<K> {
  private final K key;
  private final long millis;
  private final boolean inEventTime;

  Timer(K key, long millis, boolean inEventTime) {
    this.key = key;
    this.millis = millis;
    this.inEventTime = inEventTime;
  }

  /** Returns the key that it was set for. */
  public K key() {
    return key;
  }

  /** Returns the time that it was set for, in milliseconds since 1970. */
  public long millis() {
    return millis;
  }

  /** Returns false for a timer on the wall clock. */
  public boolean inEventTime() {
    return inEventTime;
  }
}
