package dev.semel.bench;

/** A run could not be completed. The message says why, and where to look. */
final class BenchException extends Exception {
  BenchException(String message) {
    super(message);
  }

  BenchException(String message, Throwable cause) {
    super(message + " " + cause, cause);
  }
}
