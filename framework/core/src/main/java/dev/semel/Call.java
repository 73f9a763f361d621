package dev.semel;

import dev.semel.internal.async.Attempt;
import org.jspecify.annotations.Nullable;

/** A record as an async step gets it. Its key and value are its own, and any thread may use it. */
public final class Call<K, V extends @Nullable Object> {
  private final Attempt attempt;
  private final Message<K, V> message;

  Call(Attempt attempt) {
    this.attempt = attempt;
    this.message = new Message<>(attempt.record(), KeyedSteps.<V>typed(attempt.value()));
  }

  /** Returns the value. It is null only for a tombstone, or if an earlier step returned null. */
  public V value() {
    return message.value();
  }

  /** Returns the whole record. */
  public Message<K, V> message() {
    return message;
  }

  /**
   * Returns a UUID that is the same whenever this call is repeated, after a crash, in a retry or in
   * a redrive, and differs from that of every other call. A system that ignores a request whose key
   * it has seen has each effect once.
   */
  public String idempotencyKey() {
    return attempt.idempotencyKey();
  }

  /** Returns 1, and one more for each retry. */
  public int attempt() {
    return attempt.number();
  }
}
