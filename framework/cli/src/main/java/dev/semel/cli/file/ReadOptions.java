package dev.semel.cli.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * How to read a file. A null format, delimiter or header line is taken from the content.
 *
 * @param keyField the field that holds each row's key, or null for no keys
 * @param nullText a value that stands for null
 * @param encoding that of a file with no byte order mark
 * @param headerLine the header's line, from 1
 * @param keepSpaces whether spaces around an unquoted cell belong to it
 * @param noQuotes whether {@code "} is a character like any other
 */
public record ReadOptions(
    @Nullable String keyField,
    @Nullable String nullText,
    @Nullable Format format,
    Charset encoding,
    @Nullable Character delimiter,
    @Nullable Integer headerLine,
    boolean keepSpaces,
    boolean noQuotes,
    NonData nonData) {

  /** Returns options that leave the file's layout to be detected. */
  public static ReadOptions of(@Nullable String keyField, @Nullable String nullText) {
    return new ReadOptions(
        keyField, nullText, null, UTF_8, null, null, false, false, NonData.REFUSED);
  }
}
