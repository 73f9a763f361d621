package dev.semel.cli.file;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Tells rows of totals from data, by their label and by adding up the rows above. A word alone is
 * enough only where it is the row's whole label, since "Total Recall" and a column of kinds that
 * holds "total" are data.
 */
final class Totals {
  private static final Set<String> TOTAL =
      words(
          """
          total totals subtotal subtotals sub-total sum summe gesamt gesamtsumme gesamtergebnis \
          insgesamt zwischensumme totaux somme sous-total totale totales suma soma totaal \
          eindtotaal summa totalt yhteensä razem celkem toplam összesen итого всего \
          合計 総計 小計 合计 总计 小计 總計 합계 총계 소계""");
  private static final Set<String> QUALIFIER = words("grand sub overall general général geral");

  // These words are as likely in data, and so need the figures to agree.
  private static final Set<String> EVERYTHING = words("all overall");
  private static final Set<String> SUMMARY =
      words("average avg mean median min minimum max maximum count");

  private static final Pattern NOT_A_WORD = Pattern.compile("[^\\p{L}\\p{N}-]+");

  /** Smaller sums come about by chance. */
  private static final double TELLING_SUM = 100;

  private final int columns;
  private final double[] values;
  private final boolean[] everEmpty;
  private final Sums all;
  private final Sums sinceTotal;
  private boolean belowTotal;

  Totals(int columns) {
    this.columns = columns;
    this.values = new double[columns];
    this.everEmpty = new boolean[columns];
    this.all = new Sums();
    this.sinceTotal = new Sums();
  }

  /** Returns whether {@code row} sums up others, and otherwise adds it to the sums. */
  boolean isTotal(Cells row) {
    List<String> cells = row.values().subList(0, Math.min(columns, row.size()));
    Arrays.fill(values, Double.NaN);
    for (int column = 0; column < cells.size(); column++) {
      values[column] = Numbers.value(cells.get(column));
    }
    belowTotal = columns > 1 && sumsUp(cells);
    if (belowTotal) {
      sinceTotal.clear();
      return true;
    }
    all.add();
    sinceTotal.add();
    for (int column = 0; column < cells.size(); column++) {
      everEmpty[column] |= cells.get(column).isEmpty();
    }
    return false;
  }

  private boolean sumsUp(List<String> cells) {
    int numbers = 0;
    int texts = 0;
    String label = "";
    boolean labelLeads = false;
    boolean hasGap = false;
    for (int column = 0; column < cells.size(); column++) {
      String cell = cells.get(column);
      if (!Double.isNaN(values[column])) {
        numbers++;
      } else if (cell.isEmpty() || cell.equals("-")) {
        hasGap |= all.rows > 0 && !everEmpty[column];
      } else if (texts++ == 0) {
        label = cell;
        labelLeads = numbers == 0;
      }
    }
    if (texts == 1 && (labelLeads || (hasGap && numbers > 0))) {
      List<String> words = wordsOf(label).filter(word -> !QUALIFIER.contains(word)).toList();
      boolean hasWord = words.stream().anyMatch(TOTAL::contains);
      if (hasWord && ((labelLeads && words.size() == 1) || (hasGap && numbers > 0))) {
        return true;
      }
      if (labelLeads && numbers > 0 && words.size() == 1 && SUMMARY.contains(words.get(0))) {
        if (belowTotal || hasGap || all.areAveraged(cells)) {
          return true;
        }
      }
    }
    return all.areIn(cells, numbers, texts == 0 && hasGap)
        || sinceTotal.areIn(cells, numbers, texts == 0 && hasGap);
  }

  private static boolean isLabel(String cell) {
    List<String> words = wordsOf(cell).toList();
    return words.stream().anyMatch(TOTAL::contains)
        || (words.size() == 1 && EVERYTHING.contains(words.get(0)));
  }

  private static Stream<String> wordsOf(String cell) {
    return NOT_A_WORD.splitAsStream(cell.toLowerCase(Locale.ROOT)).filter(word -> !word.isEmpty());
  }

  private static Set<String> words(String list) {
    return Set.of(list.split(" ", -1));
  }

  /** Each column's sum over some rows of data. */
  private final class Sums {
    private final double[] sums = new double[columns];
    private final long[] addends = new long[columns];
    private long rows;

    void add() {
      rows++;
      for (int column = 0; column < columns; column++) {
        if (values[column] != 0 && !Double.isNaN(values[column])) {
          sums[column] += values[column];
          addends[column]++;
        }
      }
    }

    void clear() {
      rows = 0;
      Arrays.fill(sums, 0);
      Arrays.fill(addends, 0);
    }

    /**
     * Returns whether the row holds these sums, and chance is no likely reason.
     *
     * @param bare whether it has only numbers, and lacks a cell that every row above has
     */
    boolean areIn(List<String> cells, int numbers, boolean bare) {
      int equal = 0;
      int lastAdded = -1;
      int telling = 0;
      double lastTelling = 0;
      for (int column = 0; column < cells.size(); column++) {
        double value = values[column];
        if (Math.abs(value - sums[column]) <= 1
            && Numbers.shows(cells.get(column), value, sums[column])) {
          equal++;
          lastAdded = value != 0 && addends[column] > 1 ? column : lastAdded;
          if (addends[column] > 2 && Math.abs(value) >= TELLING_SUM && value != lastTelling) {
            telling++;
            lastTelling = value;
          }
        }
      }
      boolean allEqual = rows > 0 && numbers > 0 && equal == numbers;
      // A label stands before what it sums up; the ids 1, 2 and 3 before one prove nothing.
      int labelsEnd = allEqual ? cells.size() : lastAdded;
      return (allEqual && (telling > 1 || (bare && lastAdded >= 0)))
          || (labelsEnd > 0 && cells.subList(0, labelsEnd).stream().anyMatch(Totals::isLabel));
    }

    boolean areAveraged(List<String> cells) {
      for (int column = 0; column < cells.size(); column++) {
        if (!Double.isNaN(values[column])
            && !Numbers.shows(cells.get(column), values[column], sums[column] / (double) rows)) {
          return false;
        }
      }
      return rows > 1;
    }
  }
}
