package dev.semel.internal.operator;

import dev.semel.internal.state.Immutability;
import org.jspecify.annotations.Nullable;

/**
 * A waiter's chance to go on: its retry is due, or its call has ended with a result or a failure.
 */
public record Turn(Waiter waiter, @Nullable Object result, @Nullable Throwable failure) {
  /**
   * Returns whether it can be taken again after a rollback. A later step may have changed the
   * result.
   */
  public boolean repeatable() {
    return result == null || Immutability.holdsFor(result.getClass());
  }
}
