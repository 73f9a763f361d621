package dev.semel;

/** A query cannot be answered now, because a task is restoring or moving. Ask again. */
public final class StateUnavailableException extends SemelException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception that says which task it is. */
  public StateUnavailableException(String message) {
    super(message);
  }
}
