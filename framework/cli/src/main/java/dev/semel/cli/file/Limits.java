package dev.semel.cli.file;

/** What bounds the memory that any file can take. docs/commands.md states the same figures. */
final class Limits {
  static final int ROW_CHARS = 8_000_000;
  static final int COLUMNS = 16_384;
  static final int JSON_DEPTH = 200;

  private Limits() {}
}
