package dev.semel.cli.file;

import dev.semel.SemelException;
import dev.semel.cli.text.FileErrors;
import dev.semel.cli.text.Printable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.zip.ZipException;

/**
 * A CSV, TSV or JSON Lines file, plain or gzip, whose rows can be read more than once. Every
 * failure is a {@link SemelException} that names the file and, where there is one, the line. For
 * one thread.
 */
public final class DataFile implements AutoCloseable {
  private static final Pattern JSON_NAME = Pattern.compile("\\.(jsonl|ndjson|json)(\\.gz)?$");
  private static final Pattern TSV_NAME = Pattern.compile("\\.(tsv|tab)(\\.gz)?$");

  /** An object or an array of them, but not a header such as {@code [id],[name]}. */
  private static final Pattern JSON_START = Pattern.compile("\\s*+(\\[\\s*+)?\\{\\s*+[\"'}]");

  private static final Pattern ZERO_AT_START = Pattern.compile("[^\\r\\n\\x00]*+[\\r\\n]?\\x00");

  private final Path path;
  private final ReadOptions options;
  private final Consumer<String> notes;
  private final Set<String> noted = new HashSet<>();
  private final FileBytes bytes;

  /**
   * Opens {@code path}, where {@code -} is standard input. A pipe is first copied to a temporary
   * file.
   *
   * @param notes told once of each judgement about the file that its owner may want to check
   */
  public DataFile(Path path, ReadOptions options, Consumer<String> notes) {
    this.path = path;
    this.options = options;
    this.notes = notes;
    try {
      this.bytes = FileBytes.open(path);
    } catch (BadFileException e) {
      throw failure(e);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Returns whether {@code path} stands for a stream, which is different each time it is read. */
  public static boolean isPipe(Path path) {
    return FileBytes.isStdin(path) || !Files.isRegularFile(path);
  }

  /** Hands every row to {@code action}, in file order. */
  public void forEach(Consumer<Row> action) {
    try {
      try (Lines text = new Lines(Text.of(bytes.fromStart(), options.encoding()).reader())) {
        RowReader rows = reader(text);
        Row row;
        while ((row = rows.next()) != null) {
          action.accept(row);
        }
      } catch (CharacterCodingException e) {
        try (InputStream again = bytes.fromStart()) {
          throw Text.of(again, options.encoding()).badBytes();
        }
      }
    } catch (BadFileException e) {
      throw failure(e);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private RowReader reader(Lines text) throws IOException {
    String ahead = text.peek();
    if (ahead.isEmpty()) {
      throw new BadFileException("the file is empty.");
    }
    if (ZERO_AT_START.matcher(ahead).lookingAt()) {
      throw new BadFileException(
          1,
          """
          the line holds a zero byte. Either this is not text, or it needs --encoding, such as \
          UTF-16LE.""");
    }
    String name = path.toString().toLowerCase(Locale.ROOT);
    boolean json =
        options.format() == null
            ? JSON_START.matcher(ahead).lookingAt() || JSON_NAME.matcher(name).find()
            : options.format() == Format.JSONL;
    if (json) {
      return new JsonLinesReader(text, options);
    }
    char preferred = TSV_NAME.matcher(name).find() ? '\t' : '\0';
    Sample sample = Layout.detect(text, options, preferred, this::note);
    return new TableReader(text, sample, options, this::note);
  }

  private void note(String remark) {
    if (noted.add(remark)) {
      notes.accept(name() + ": " + remark);
    }
  }

  /** Returns how far the current pass has come, from 0 to 100. */
  public int percentRead() {
    try {
      return bytes.percentRead();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Returns the file's name as a message may show it. */
  public String name() {
    return Printable.shortened(path.toString(), 200);
  }

  /** Returns the exception for a fault that the caller found in the row at {@code line}. */
  public SemelException faultAt(long line, String problem) {
    return new SemelException(name() + ", line " + line + ": " + problem);
  }

  private SemelException failure(BadFileException fault) {
    String problem = String.valueOf(fault.getMessage());
    return fault.line() > 0
        ? faultAt(fault.line(), problem)
        : new SemelException(name() + ": " + problem);
  }

  private SemelException failure(IOException e) {
    String reason = FileErrors.reason(e);
    if (e instanceof EOFException) {
      reason = "the gzip data ends early, so the file is truncated";
    } else if (e instanceof ZipException) {
      reason = "the gzip data is damaged (" + e.getMessage() + ")";
    }
    return new SemelException("Cannot read " + name() + ": " + reason + ".", e);
  }

  @Override
  public void close() {
    try {
      bytes.close();
    } catch (IOException e) {
      throw failure(e);
    }
  }
}
