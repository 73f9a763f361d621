package dev.semel.cli.file;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.RecordType;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Splits delimited text into cells with FastCSV, within the limits, and skips blank rows.
 *
 * <p>FastCSV lets a quote that never closes swallow the rest of the file without complaint. So one
 * more line follows the text, and the last cell must be that line and nothing else.
 */
final class CellReader {
  /** Half a surrogate pair, which strictly decoded text never holds by itself. */
  private static final String END = "\uD800";

  /** A noncharacter, since FastCSV cannot do without a quote. */
  private static final char NO_QUOTE = '\uFFFF';

  private final long firstLine;
  private final boolean keepSpaces;
  private final Iterator<Cells> rows;
  private long line;
  private int rowChars;
  private boolean ended;

  CellReader(Reader text, long firstLine, char delimiter, ReadOptions options) {
    this.firstLine = firstLine;
    this.keepSpaces = options.keepSpaces();
    this.rows =
        CsvReader.builder()
            .fieldSeparator(delimiter)
            .quoteCharacter(options.noQuotes() ? NO_QUOTE : '"')
            .commentCharacter('\uFFFE') // Unused, but it must differ from the delimiter.
            // This also picks the parser that keeps a lone CR inside quotes; the other loses cells.
            .trimWhitespacesAroundQuotes(true)
            .allowExtraFields(true)
            .allowMissingFields(true)
            .build(new Collector(), new BoundedText(text))
            .iterator();
  }

  /** Returns the next row that is not blank, or null at the end. */
  @Nullable Cells next() throws IOException {
    while (!ended) {
      Cells row = parse();
      String last = row.values().get(row.size() - 1);
      if (last.endsWith(END)) {
        ended = true;
        if (!last.equals(END)) {
          throw new BadFileException(
              line,
              "a quote opens in this row and never closes. If quotes are plain text in this file,"
                  + " give --no-quotes.");
        }
      } else if (row.width() > 0) {
        return row;
      }
    }
    return null;
  }

  private Cells parse() throws IOException {
    try {
      return rows.next();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (CsvParseException e) {
      if (e.getCause() instanceof BadFileException fault) {
        throw fault;
      }
      if (e.getCause() instanceof CsvParseException) {
        throw new BadFileException(
            line,
            "text follows the closing quote of a cell. Write a quote inside quotes as \"\", or give"
                + " --no-quotes if quotes are plain text in this file.");
      }
      throw e;
    }
  }

  private final class Collector extends CsvCallbackHandler<Cells> {
    private List<String> values = new ArrayList<>();

    @Override
    protected void beginRecord(long startingLine) {
      line = firstLine - 1 + startingLine;
      rowChars = 0;
      values = new ArrayList<>(values.size());
    }

    @Override
    protected void addField(char[] text, int offset, int length, boolean quoted) {
      if (values.size() == Limits.COLUMNS) {
        throw new BadFileException(
            line, "the row is over the limit of %,d columns.".formatted(Limits.COLUMNS));
      }
      String value = new String(text, offset, length);
      values.add(quoted || keepSpaces ? value : value.strip());
    }

    @Override
    protected void setEmpty() {
      values.add("");
    }

    @Override
    protected void setComment(char[] text, int offset, int length) {
      throw new IllegalStateException("Comments are off.");
    }

    @Override
    protected RecordType getRecordType() {
      return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
      return values.size();
    }

    @Override
    protected Cells buildRecord() {
      return new Cells(line, values);
    }
  }

  /** The text and then the last line, cut off when one row takes too much of it. */
  private final class BoundedText extends Reader {
    private final Reader text;
    private final Reader lastLine = new StringReader("\n" + END);

    BoundedText(Reader text) {
      this.text = text;
    }

    @Override
    public int read(char[] target, int offset, int length) throws IOException {
      if (rowChars > Limits.ROW_CHARS) {
        throw new BadFileException(
            line,
            "the row is over the limit of %,d characters. Is a closing quote missing?"
                .formatted(Limits.ROW_CHARS));
      }
      int count = text.read(target, offset, length);
      if (count < 0) {
        return lastLine.read(target, offset, length);
      }
      rowChars += count;
      return count;
    }

    @Override
    public void close() {}
  }
}
