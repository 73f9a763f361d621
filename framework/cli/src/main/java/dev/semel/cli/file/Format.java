package dev.semel.cli.file;

/** The kinds of file that can be read. */
public enum Format {
  CSV,
  TSV,
  JSONL
}
