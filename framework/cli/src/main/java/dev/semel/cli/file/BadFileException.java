package dev.semel.cli.file;

/** A fault in a file's content. {@link DataFile} adds the file's name and hands it to the user. */
final class BadFileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final long line;

  /** A fault of the file as a whole. */
  BadFileException(String problem) {
    this(0, problem);
  }

  BadFileException(long line, String problem) {
    super(problem);
    this.line = line;
  }

  /** Returns the line from 1, or 0 for the whole file. */
  long line() {
    return line;
  }
}
