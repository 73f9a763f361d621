package dev.semel.tables;

import dev.semel.Aggregate;
import dev.semel.Ordering;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.serialization.Serdes;

/** An aggregate with a number as its result: for Semel, in SQL, and from all rows in key order. */
@SuppressWarnings("ImmutableEnumChecker") // Aggregates and these functions are.
enum Total {
  COUNT(Aggregate.count(), "COUNT(*)", List::size),
  SUM(Aggregate.sum(Row::n), "SUM(n)", rows -> numbers(rows).sum()),
  MIN(Aggregate.min(Row::n), "MIN(n)", rows -> numbers(rows).min().orElseThrow()),
  MAX(Aggregate.max(Row::n), "MAX(n)", rows -> numbers(rows).max().orElseThrow()),
  AVERAGE(
      Aggregate.average(Row::n).map(Double::longValue),
      "FLOOR(AVG(n))",
      rows -> numbers(rows).sum() / rows.size()),
  DISTINCT(
      Aggregate.distinctCount(row -> "" + row.n() % 3),
      "COUNT(DISTINCT MOD(n, 3))",
      rows -> numbers(rows).map(n -> n % 3).distinct().count()),
  DECIMAL(
      Aggregate.<Row>decimalSum(row -> BigDecimal.valueOf(row.n(), (int) row.n() % 2))
          .map(sum -> sum.movePointRight(1).longValueExact()),
      "SUM(CASE WHEN MOD(n, 2) = 1 THEN n ELSE 10 * n END)",
      rows -> numbers(rows).map(n -> n % 2 == 1 ? n : 10 * n).sum()),
  ODD_MAX(
      Aggregate.max(Row::n).filter(row -> row.n() % 2 == 1).map(max -> max == null ? 0 : max),
      "COALESCE(MAX(n) FILTER (WHERE MOD(n, 2) = 1), 0)",
      rows -> numbers(rows).filter(n -> n % 2 == 1).max().orElse(0)),
  SQUARES(
      Aggregate.reversible(Serdes.Long(), 0L, row -> row.n() * row.n(), Long::sum, sum -> -sum),
      "SUM(n * n)",
      rows -> numbers(rows).map(n -> n * n).sum()),
  TOP(
      Aggregate.top(2, Ordering.<Row>by(row -> row.n() % 3), Row.SERDE).map(Total::weighed),
      "SUM(CASE WHEN down <= 2 THEN down * n ELSE 0 END)",
      rows ->
          weighed(
              rows.stream().sorted(Comparator.comparing(row -> -(row.n() % 3))).limit(2).toList())),
  LIST(
      Aggregate.list(Ordering.<Row>by(row -> row.n() % 3), Row.SERDE).map(Total::weighed),
      "SUM(up * n)",
      rows -> weighed(rows.stream().sorted(Comparator.comparing(row -> row.n() % 3)).toList())),
  GREATEST(
      Aggregate.<Row>allGreatest(row -> row.n() % 3, Row.SERDE).map(rows -> numbers(rows).sum()),
      "SUM(CASE WHEN tied = 1 THEN n ELSE 0 END)",
      rows -> numbers(rows).filter(n -> numbers(rows).allMatch(other -> other % 3 <= n % 3)).sum());

  /** The further columns that the SQL needs. */
  static final String RANKS =
      "ROW_NUMBER() OVER (PARTITION BY ref ORDER BY MOD(n, 3) DESC, k) AS down,"
          + " ROW_NUMBER() OVER (PARTITION BY ref ORDER BY MOD(n, 3), k) AS up,"
          + " RANK() OVER (PARTITION BY ref ORDER BY MOD(n, 3) DESC) AS tied";

  final Aggregate<Row, Long> aggregate;
  final String sql;
  final ToLongFunction<List<Row>> ofAll;

  Total(Aggregate<Row, Long> aggregate, String sql, ToLongFunction<List<Row>> ofAll) {
    this.aggregate = aggregate;
    this.sql = sql;
    this.ofAll = ofAll;
  }

  private static LongStream numbers(List<Row> rows) {
    return rows.stream().mapToLong(Row::n);
  }

  private static long weighed(List<Row> rows) {
    return IntStream.range(0, rows.size()).mapToLong(i -> (i + 1) * rows.get(i).n()).sum();
  }
}
