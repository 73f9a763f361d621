package dev.semel.internal.model;

import org.jspecify.annotations.Nullable;

/**
 * Semel itself cannot take the record at hand: a serde failed on it, or it breaks a limit. The
 * message is a clause that names the cause; the task adds where it happened.
 */
public final class Rejection extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Rejection(String reason) {
    super(reason);
  }

  public Rejection(String reason, Throwable cause) {
    super(reason + ": " + describe(cause), cause);
  }

  private static String describe(Throwable cause) {
    @Nullable String message = cause.getMessage();
    return message == null ? cause.getClass().getName() : message;
  }
}
