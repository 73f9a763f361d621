package dev.semel.internal.model;

import org.jspecify.annotations.Nullable;

/**
 * Semel itself cannot take the record at hand: a serde failed on it, or it breaks a limit. The
 * message is a clause that names the cause; the task adds where it happened.
 */
public final class Rejection extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What a pipeline's policies may do about it. */
  public enum Scope {
    ANY_POLICY,
    /** Another try would end the same way. */
    NO_RETRY,
    /** The record only met what is wrong with stored state, so the pipeline must stop. */
    NO_POLICY,
    /** The pipeline's code is wrong, so it must stop, and no record is to blame. */
    MISTAKE
  }

  private Scope scope = Scope.ANY_POLICY;

  /** Returns the cause for a misuse of the API, which every record would meet alike. */
  public static Rejection ofMistake() {
    return new Rejection("No policy applies to a mistake in the pipeline's code")
        .within(Scope.MISTAKE);
  }

  public Rejection within(Scope narrower) {
    scope = narrower;
    return this;
  }

  public Scope scope() {
    return scope;
  }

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
