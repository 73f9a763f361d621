package dev.semel.cli;

import dev.semel.SemelException;
import dev.semel.cli.file.Format;
import dev.semel.cli.file.NonData;
import dev.semel.cli.file.ReadOptions;
import dev.semel.cli.text.Printable;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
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
      description = "Such as windows-1252 or UTF-16LE. A byte order mark wins. Default: UTF-8.")
  String encoding = "UTF-8";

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

  @Option(
      names = "--non-data",
      paramLabel = "ACTION",
      description =
          "refuse, skip or keep rows that look like totals, units or remarks. Default: refuse.")
  NonData.Action nonData = NonData.Action.REFUSE;

  @Option(
      names = "--skip-line",
      paramLabel = "N",
      split = ",",
      description = "Leave out the row that starts on this line.")
  Set<Long> skipLines = new HashSet<>();

  @Option(
      names = "--keep-line",
      paramLabel = "N",
      split = ",",
      description = "Load the row that starts on this line, however it looks.")
  Set<Long> keepLines = new HashSet<>();

  ReadOptions toReadOptions() {
    if (!Collections.disjoint(skipLines, keepLines)) {
      throw new SemelException("--skip-line and --keep-line name the same line.");
    }
    if (headerLine != null && headerLine < 1) {
      throw new SemelException("--header-line must be at least 1.");
    }
    return new ReadOptions(
        keyField,
        nullText,
        format,
        charset(encoding),
        delimiter == null ? null : character(delimiter),
        headerLine,
        keepSpaces,
        noQuotes,
        new NonData(nonData, skipLines, keepLines));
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
