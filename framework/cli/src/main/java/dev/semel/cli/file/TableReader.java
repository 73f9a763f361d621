package dev.semel.cli.file;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.semel.cli.text.Printable;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes a JSON object of each row of a CSV or TSV file. */
final class TableReader implements RowReader {
  private static final JsonStringEncoder JSON = JsonStringEncoder.getInstance();

  private final char delimiter;
  private final DataRows rows;
  private final Header header;
  private final int width;
  private final int keyColumn;
  private final @Nullable String nullText;
  private final Consumer<String> notes;

  /** For each column its name in JSON with the colon, or nothing if it has no name. */
  private final List<String> labels;

  /** Whether only the first column lacks a name, as pandas and R leave that of the row labels. */
  private final boolean hasRowLabels;

  private final StringBuilder json = new StringBuilder();
  private int firstRowSize = -1;

  TableReader(Lines text, Sample sample, ReadOptions options, Consumer<String> notes)
      throws IOException {
    this.delimiter = sample.delimiter();
    this.nullText = options.nullText();
    this.notes = notes;

    CellReader cells = new CellReader(text, text.nextLine(), delimiter, options);
    Cells first = cells.next();
    if (first == null) {
      throw new BadFileException(
          options.headerLine() == null
              ? "the file has no header."
              : "the file has no header at line " + options.headerLine() + " or below.");
    }
    header = Header.of(first);
    width = header.width();
    keyColumn = options.keyField() == null ? -1 : header.keyColumn(options.keyField());
    labels = header.names().stream().map(TableReader::label).toList();
    hasRowLabels = labels.subList(0, width).lastIndexOf("") == 0;
    rows = new DataRows(cells, header, sample.rows(), options, notes);
  }

  private static String label(String name) {
    return name.isEmpty() ? "" : '"' + new String(JSON.quoteAsString(name)) + "\":";
  }

  @Override
  public @Nullable Row next() throws IOException {
    Cells row = rows.next();
    if (row == null) {
      return null;
    }
    checkSize(row);
    json.setLength(0);
    json.append('{');
    for (int column = 0; column < row.size(); column++) {
      String cell = row.values().get(column);
      if (column < width && !labels.get(column).isEmpty()) {
        append(labels.get(column), cell);
      } else if (column == 0 && !cell.isBlank() && hasRowLabels) {
        notes.accept("the first column has no name, so its field is \"\".");
        append("\"\":", cell);
      } else if (!cell.isBlank()) {
        throw new BadFileException(
            row.line(),
            "column %d holds %s, but the header on line %d gives it no name. %s"
                .formatted(column + 1, Printable.quoted(cell), header.line(), advice("Name it")));
      }
    }
    String key = keyColumn < 0 ? null : row.values().get(keyColumn);
    return new Row(
        row.line(), key == null || isNull(key) ? null : key, json.append('}').toString());
  }

  /**
   * A row may outrun the header only by a trailing delimiter that every row has. In one row alone
   * it means an unquoted delimiter, which has pushed the cells after it into the wrong columns.
   */
  private void checkSize(Cells row) {
    if (firstRowSize < 0) {
      firstRowSize = row.size();
    }
    boolean outruns = Math.max(row.size(), firstRowSize) > labels.size();
    if (row.size() < width || row.width() > labels.size()) {
      throw wrongSize(row, "the header on line " + header.line(), width);
    }
    if (outruns && row.size() != firstRowSize) {
      throw wrongSize(row, "the first row", firstRowSize);
    }
  }

  private BadFileException wrongSize(Cells row, String other, int otherSize) {
    return new BadFileException(
        row.line(),
        "the row has %d %s, but %s has %d. %s"
            .formatted(
                row.size(),
                row.size() == 1 ? "cell" : "cells",
                other,
                otherSize,
                advice(
                    "Mend the row, with quotes around any cell that holds "
                        + Layout.shown(delimiter))));
  }

  private static String advice(String first) {
    return first + ", or give --header-line or --delimiter if either was misjudged.";
  }

  private void append(String label, String cell) {
    if (json.length() > 1) {
      json.append(',');
    }
    json.append(label);
    if (isNull(cell)) {
      json.append("null");
    } else {
      JSON.quoteAsString(cell, json.append('"'));
      json.append('"');
    }
  }

  private boolean isNull(String cell) {
    return cell.isEmpty() || cell.equals(nullText);
  }
}
