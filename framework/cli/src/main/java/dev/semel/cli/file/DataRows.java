package dev.semel.cli.file;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The rows below a header that are data. One that looks like anything else is refused unless the
 * user has said what to do with it: loaded, it would falsify every sum, and skipped, it might be a
 * record lost.
 */
final class DataRows {
  private static final int MAX_NOTES = 20;
  private static final Pattern RULE = Pattern.compile("[-–—=_+:`\\s]*+");
  private static final Pattern REMARK =
      Pattern.compile(
          """
          (?is)(#\\s|\\*+\\s|©|(data )?(sources?|notes?|quelle|fuente)\\s?:).*\
          |(generated|exported|printed) (on|at|by) .*|\\(?\\d+ (rows?|records?)( \\w+)?\\)?\\.?""");

  private final CellReader rows;
  private final Header header;
  private final int width;
  private final NonData wanted;
  private final Consumer<String> notes;
  private final Set<Long> unitLines;
  private final Totals totals;
  private final Set<Long> linesNotMet = new TreeSet<>();
  private long previousLastLine;
  private boolean previousAdjoined;
  private boolean previousRemark;
  private long skipped;

  /** {@code sample} has the first rows, from the header down. */
  DataRows(
      CellReader rows,
      Header header,
      List<Cells> sample,
      ReadOptions options,
      Consumer<String> notes) {
    this.rows = rows;
    this.header = header;
    this.previousLastLine = new Cells(header.line(), header.names()).lastLine();
    this.width = header.width();
    this.wanted = options.nonData();
    this.notes = notes;
    this.unitLines = Headings.unitLines(sample.stream().skip(1).toList(), options.nullText());
    this.totals = new Totals(width);
    linesNotMet.addAll(wanted.skipLines());
    linesNotMet.addAll(wanted.keepLines());
  }

  /** Returns the next row to load, or null at the end. */
  @Nullable Cells next() throws IOException {
    Cells row;
    while ((row = rows.next()) != null) {
      linesNotMet.remove(row.line());
      if (admits(row)) {
        return row;
      }
    }
    if (!linesNotMet.isEmpty()) {
      throw new BadFileException(
          linesNotMet.iterator().next(),
          "--skip-line or --keep-line names this line, but no row below the header starts on it.");
    }
    if (skipped > MAX_NOTES) {
      notes.accept("%,d rows in all are skipped as not data.".formatted(skipped));
    }
    return null;
  }

  private boolean admits(Cells row) {
    if (wanted.action() == NonData.Action.KEEP) {
      return !wanted.skipLines().contains(row.line());
    }
    // Also of a row that is settled by its line, since the next total starts from it.
    String looks = looks(row);
    if (wanted.skipLines().contains(row.line())) {
      return false;
    }
    if (looks == null || wanted.keepLines().contains(row.line())) {
      return true;
    }
    if (wanted.action() == NonData.Action.REFUSE) {
      throw new BadFileException(
          row.line(),
          """
          the row looks like %s, not data. Give --skip-line %d to leave it out or --keep-line %d \
          to load it; --non-data skip or --non-data keep does so for every such row.%s"""
              .formatted(
                  looks,
                  row.line(),
                  row.line(),
                  unitLines.contains(row.line())
                      ? " If it names the columns, give --header-line " + row.line() + "."
                      : ""));
    }
    if (++skipped <= MAX_NOTES) {
      notes.accept("line %d is skipped, as it looks like %s.".formatted(row.line(), looks));
    }
    return false;
  }

  /** Returns what the row seems to be, or null for data. */
  private @Nullable String looks(Cells row) {
    boolean remark = isRemark(row);
    if (header.isRepeatedBy(row)) {
      return "the header again";
    }
    if (width > 1 && row.values().stream().allMatch(cell -> RULE.matcher(cell).matches())) {
      return "a rule or empty units";
    }
    if (unitLines.contains(row.line())) {
      return "units or a second header";
    }
    if (totals.isTotal(row)) {
      return "totals";
    }
    return remark ? "a remark" : null;
  }

  /** A remark fills one cell, and either says what it is or is words below a blank row. */
  private boolean isRemark(Cells row) {
    boolean setApart = previousLastLine + 1 < row.line();
    String first = row.values().get(0);
    previousRemark =
        width > 1
            && row.width() == 1
            && (REMARK.matcher(first).matches()
                || (first.contains(" ") && (previousRemark || (setApart && previousAdjoined))));
    previousLastLine = row.lastLine();
    previousAdjoined = !setApart;
    return previousRemark;
  }
}
