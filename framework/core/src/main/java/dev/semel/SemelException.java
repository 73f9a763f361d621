package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * A pipeline was refused, could not start, or stopped. The message says what happened, where, and
 * what to do; it is written to be shown as it is.
 */
public sealed class SemelException extends RuntimeException
    permits BadRecordException, StateUnavailableException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception with no cause. */
  public SemelException(String message) {
    super(message);
  }

  /** Creates an exception that keeps its cause. */
  public SemelException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
