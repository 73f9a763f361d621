package dev.semel.internal.snapshot;

import dev.semel.internal.model.Fault;
import java.io.IOException;

/** Says why a snapshot cannot be used, as a clause. */
final class Untrusted extends IOException {
  private static final long serialVersionUID = 1L;

  Untrusted(String clause) {
    super(clause);
  }

  /** Returns a clause for any failure. */
  static String reasonOf(Throwable failure) {
    return failure instanceof Untrusted || failure instanceof Fault
        ? String.valueOf(failure.getMessage())
        : failure.toString();
  }
}
