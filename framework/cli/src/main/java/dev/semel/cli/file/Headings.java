package dev.semel.cli.file;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tells where a table's heading ends and its data begins, by the columns that hold numbers. */
final class Headings {
  private static final int MAX_ROWS = 3;
  private static final double MOSTLY = 0.9;

  private static final Pattern MISSING =
      Pattern.compile(
          "(?i)|[-–—?.]|#\\S+|[-+]?inf(inity)?|n/?a|n\\.a\\.|nan|null|nil|none|unknown|missing|\\\\N");

  /** What is a unit even above a single number: a symbol, or anything in brackets. */
  private static final Pattern UNIT =
      Pattern.compile("[(\\[].*[)\\]]|.*[%°/²³\\p{Sc}].*|[kcmµ]?[gmsl]|k?Wh?|USD|EUR|GBP");

  /**
   * A number with something stuck to it, such as {@code <5} or {@code about 12}, but not {@code
   * 1000 t}.
   */
  private static final Pattern MARKED_NUMBER =
      Pattern.compile("(?!1[0,.]+\\s*\\p{L})(\\P{L}?|\\p{L}+\\.? )\\s*\\d.*");

  private static final Pattern YEAR_OR_DATE =
      Pattern.compile("(19|20)\\d\\d([-/]\\d\\d?){0,2}|(\\d\\d?[-/.]){2}\\d{2,4}");

  private Headings() {}

  /**
   * Returns the lines right below the header that have words where the rows below have numbers.
   *
   * @param rows the first rows below the header
   */
  static Set<Long> unitLines(List<Cells> rows, @Nullable String nullText) {
    int count = 0;
    while (count < rows.size() && !rows.get(count).hasNumber()) {
      count++;
    }
    List<Cells> data = rows.subList(count, rows.size());
    return rows.subList(0, count > MAX_ROWS ? 0 : count).stream()
        .filter(
            row -> IntStream.range(0, row.size()).noneMatch(c -> recurs(row, c, data, nullText)))
        .filter(row -> IntStream.range(0, row.size()).anyMatch(c -> isUnit(row, c, data, nullText)))
        .map(Cells::line)
        .collect(Collectors.toSet());
  }

  private static boolean isUnit(
      Cells row, int column, List<Cells> data, @Nullable String nullText) {
    String cell = row.values().get(column).strip();
    List<String> below = valuesOf(data, column, nullText);
    long numbers = below.stream().filter(Cells::isNumber).count();
    return !isMissing(cell, nullText)
        && !MARKED_NUMBER.matcher(cell).matches()
        && numbers >= (UNIT.matcher(cell).matches() ? 1 : 2)
        && numbers >= MOSTLY * below.size();
  }

  /** A heading has none of its columns' values. */
  private static boolean recurs(
      Cells row, int column, List<Cells> data, @Nullable String nullText) {
    return valuesOf(data, column, nullText).contains(row.values().get(column).strip());
  }

  private static List<String> valuesOf(List<Cells> rows, int column, @Nullable String nullText) {
    return rows.stream()
        .filter(row -> column < row.size())
        .map(row -> row.values().get(column).strip())
        .filter(cell -> !isMissing(cell, nullText))
        .toList();
  }

  private static boolean isMissing(String cell, @Nullable String nullText) {
    return cell.equals(nullText) || MISSING.matcher(cell).matches();
  }

  /**
   * Returns whether the first of {@code rows} has a number for a name, as in a file with no header.
   * A year or a date is a fair name for a column of other things.
   */
  static boolean startsWithData(List<Cells> rows) {
    List<String> names = rows.get(0).values();
    return IntStream.range(0, names.size())
        .filter(column -> Cells.isNumber(names.get(column)))
        .anyMatch(
            column ->
                !isYearOrDate(rows.get(0), column)
                    || rows.stream().allMatch(row -> isYearOrDate(row, column)));
  }

  private static boolean isYearOrDate(Cells row, int column) {
    return column < row.size() && YEAR_OR_DATE.matcher(row.values().get(column).strip()).matches();
  }
}
