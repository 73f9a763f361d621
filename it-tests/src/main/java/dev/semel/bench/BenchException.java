package dev.semel.bench;

/** A run could not be completed. The message says why, and where to look. */
public final class BenchException extends Exception {
  public BenchException(String message) {
    super(message);
  }

  public BenchException(String message, Throwable cause) {
    super(message + " " + cause, cause);
  }
}
