package dev.semel.cli.file;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The first rows of a table as one delimiter splits them, from the likely header down.
 *
 * <p>The header is the first row unless the rows above a later one are plainly a title. When in
 * doubt it stays the first: rows that do not fit it are then refused, whereas a header wrongly
 * skipped would turn a row of data into names.
 *
 * @param titleRows how many rows that are not blank lie above the header
 */
record Sample(char delimiter, int titleRows, List<Cells> rows) {
  private static final int MAX_ROWS = 200;
  private static final int MAX_TITLE_ROWS = 30;

  static Sample of(String text, long firstLine, char delimiter, ReadOptions options)
      throws IOException {
    List<Cells> rows = new ArrayList<>();
    CellReader reader = new CellReader(new StringReader(text), firstLine, delimiter, options);
    try {
      Cells row;
      while (rows.size() < MAX_ROWS && (row = reader.next()) != null) {
        rows.add(row);
      }
    } catch (BadFileException e) {
      // The wrong delimiter, the edge of the sample, or a fault that the real pass will report.
    }
    int titleRows = options.headerLine() == null ? countTitleRows(rows) : 0;
    return new Sample(delimiter, titleRows, rows.subList(titleRows, rows.size()));
  }

  private static int countTitleRows(List<Cells> rows) {
    int usualWidth =
        rows.stream().collect(groupingBy(Cells::width, counting())).entrySet().stream()
            .filter(width -> width.getKey() > 1)
            .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry::getKey))
            .map(Map.Entry::getKey)
            .orElse(0);
    int count = 0;
    while (count < rows.size() && rows.get(count).width() < usualWidth) {
      count++;
    }
    boolean found =
        count > 0
            && count <= MAX_TITLE_ROWS
            && count + 1 < rows.size()
            && isTitle(rows.subList(0, count), rows.get(count), rows.get(count + 1));
    return found ? count : 0;
  }

  private static boolean isTitle(List<Cells> above, Cells header, Cells firstRow) {
    if (header.hasNumber()) {
      return false;
    }
    boolean setApart = above.get(above.size() - 1).line() + 1 < header.line();
    if (setApart || above.stream().allMatch(Sample::isComment)) {
      return true;
    }
    // As the header, a row with cells for every column and names for only some would not fit.
    boolean groupNames =
        firstRow.hasNumber()
            && header.values().stream().noneMatch(String::isBlank)
            && above.stream().allMatch(row -> row.size() == header.size());
    if (groupNames) {
      return true;
    }
    // Without more to go on, "name" above "Doe, Jane" is a single column.
    return above.stream().allMatch(row -> row.width() == 1 || isComment(row))
        && (header.width() > 2 || firstRow.hasNumber());
  }

  private static boolean isComment(Cells row) {
    return row.values().get(0).startsWith("#");
  }

  /** Returns whether this delimiter divides the header at all. */
  boolean splits() {
    return !rows.isEmpty() && rows.get(0).size() > 1;
  }

  /** Returns the share of the rows below the header that have its columns, from 0 to 1. */
  double fit() {
    int columns = rows.get(0).width();
    return rows.stream()
        .skip(1)
        .mapToInt(row -> row.width() <= columns && columns <= row.size() ? 1 : 0)
        .average()
        .orElse(0);
  }
}
