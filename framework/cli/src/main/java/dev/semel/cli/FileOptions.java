package dev.semel.cli;

import dev.semel.SemelException;
import dev.semel.cli.file.Format;
import dev.semel.cli.file.ReadOptions;
import dev.semel.cli.text.Printable;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how to read a file. */
final class FileOptions {
  @Option(names = "--key", paramLabel = "FIELD", description = "The field to use as the key.")
  @Nullable String keyField;

  @Option(
      names = "--null",
      paramLabel = "TEXT",
      description = "A value that means null, such as NA.")
  @Nullable String nullText;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "csv, tsv or jsonl. Default: detected.")
  @Nullable Format format;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Such as windows-1252 or Shift_JIS. Default: UTF-8 or UTF-16, detected.")
  @Nullable String encoding;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      description = "One character, or 'tab'. Default: detected among , ; | and tab.")
  @Nullable String delimiter;

  @Option(
      names = "--header-line",
      paramLabel = "N",
      description = "The line that names the columns, from 1. Default: detected.")
  @Nullable Integer headerLine;

  @Option(names = "--keep-spaces", description = "Keep the spaces around unquoted cells.")
  boolean keepSpaces;

  @Option(names = "--no-quotes", description = "Read \" as a character like any other.")
  boolean noQuotes;

  ReadOptions toReadOptions() {
    if (headerLine != null && headerLine < 1) {
      throw new SemelException("--header-line must be at least 1.");
    }
    return new ReadOptions(
        keyField,
        nullText,
        format,
        encoding == null ? null : charset(encoding),
        delimiter == null ? null : character(delimiter),
        headerLine,
        keepSpaces,
        noQuotes);
  }

  private static Charset charset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new SemelException(
          "There is no encoding named %s. Common ones are UTF-8, windows-1252, GB18030 and Shift_JIS."
              .formatted(Printable.quoted(name)),
          e);
    }
  }

  private static Character character(String text) {
    if (text.equalsIgnoreCase("tab") || text.equals("\\t")) {
      return '\t';
    }
    if (text.length() != 1 || "\"\r\n".contains(text)) {
      throw new SemelException(
          "--delimiter takes 'tab' or one character other than a quote or a line break, not %s."
              .formatted(Printable.quoted(text)));
    }
    return text.charAt(0);
  }
}
