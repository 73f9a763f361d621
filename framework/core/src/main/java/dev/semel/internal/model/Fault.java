package dev.semel.internal.model;

import org.jspecify.annotations.Nullable;

/**
 * A failure of Kafka or of the store. It may pass through user code on its way up, but it is never
 * the fault of the record at hand.
 */
public abstract class Fault extends RuntimeException {
  private static final long serialVersionUID = 1L;

  protected Fault(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
