package dev.semel.cli.file;

import java.util.List;
import java.util.regex.Pattern;

/** One row of a table, split but not yet matched to a header. */
record Cells(long line, List<String> values) {
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?\\d[\\d.,:/-]*+([eE][-+]?\\d+|[T ]\\d[\\d.:+-]*+Z?)?");

  int size() {
    return values.size();
  }

  /** Returns the count of cells up to the last that holds something: 0 for a blank row. */
  int width() {
    int width = values.size();
    while (width > 0 && values.get(width - 1).isBlank()) {
      width--;
    }
    return width;
  }

  /** Returns whether a cell is a number or a date, as those of a header seldom are. */
  boolean hasNumber() {
    return values.stream().anyMatch(Cells::isNumber);
  }

  static boolean isNumber(String cell) {
    return NUMBER.matcher(cell.strip()).matches() || !Double.isNaN(Numbers.value(cell));
  }

  /** Returns the line on which the row ends. */
  long lastLine() {
    long last = line;
    for (String value : values) {
      if (value.indexOf('\n') >= 0 || value.indexOf('\r') >= 0) {
        last += (value + ".").lines().count() - 1;
      }
    }
    return last;
  }
}
