package dev.semel.internal.state;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Rejection;
import org.jspecify.annotations.Nullable;

/** The record whose key a task's states answer for, while a stateful step runs. */
public final class KeyScope {
  private final StateCache cache;
  private byte @Nullable [] key;
  private @Nullable InputBatch batch;
  private int index;
  private int depth;
  private long serial;

  KeyScope(StateCache cache) {
    this.cache = cache;
  }

  /**
   * Opens the scope for the record at {@code index} of {@code batch}, which a firing has none of.
   * Scopes nest when one stateful step emits to another; the key is then the same, since no
   * stateful step follows a new key.
   */
  public void enter(byte @Nullable [] key, @Nullable InputBatch batch, int index) {
    byte[] given = require(key);
    if (depth++ == 0) {
      this.key = given;
      this.batch = batch;
      this.index = index;
      serial++;
    }
  }

  public static byte[] require(byte @Nullable [] key) {
    if (key == null) {
      throw new Rejection("the record has no key, and state is kept per key");
    }
    return key;
  }

  public void exit() {
    if (--depth == 0) {
      key = null;
      cache.stepEnded();
    }
  }

  /** Closes the scopes that a failure left open. */
  public void reset() {
    depth = 0;
    key = null;
  }

  byte[] key() {
    if (key == null) {
      throw new IllegalStateException("State was used outside the call that it was given to.");
    }
    return key;
  }

  /** Differs from record to record, so that a state can tell that its last cell still applies. */
  long serial() {
    return serial;
  }

  @Nullable InputBatch batch() {
    return batch;
  }

  int index() {
    return index;
  }
}
