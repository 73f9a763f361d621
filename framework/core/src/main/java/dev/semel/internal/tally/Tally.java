package dev.semel.internal.tally;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate of a table's rows: some terms, and what makes one result of theirs.
 *
 * @param obstacle why the aggregate cannot serve a table, or null if it can
 */
public record Tally(
    List<Term> terms,
    Function<List<@Nullable Object>, @Nullable Object> finisher,
    @Nullable String obstacle) {
  /** A term's number is one byte of its stored keys. */
  public static final int MAX_TERMS = 100;

  /**
   * One thing that is kept of a group's rows.
   *
   * @param shape says how it is stored, and so cannot change
   * @param serde the author's, if it stores any of their objects
   * @param input gives what the measure takes of a row, or null to leave the row out
   */
  public record Term(
      String shape,
      @Nullable Serde<?> serde,
      Function<Object, @Nullable Object> input,
      Function<Measure.Site, Measure> measure) {}

  public static Tally refused(String obstacle) {
    return new Tally(List.of(), results -> null, obstacle);
  }

  private static Tally of(
      String shape,
      @Nullable Serde<?> serde,
      Function<Object, @Nullable Object> input,
      Function<Measure.Site, Measure> measure) {
    return new Tally(
        List.of(new Term(shape, serde, input, measure)), results -> results.get(0), null);
  }

  public static Tally count() {
    return of("count", null, row -> 1L, site -> new WholeSum());
  }

  /** The result is a {@code Long} if it fits, and else a {@code BigInteger}. */
  public static Tally sum(ToLongFunction<@Nullable Object> number) {
    return of("sum", null, number::applyAsLong, site -> new WholeSum());
  }

  public static Tally decimalSum(Function<@Nullable Object, @Nullable Object> number) {
    return of("decimal sum", null, row -> number.apply(row), site -> new DecimalSum());
  }

  public static Tally extreme(ToLongFunction<@Nullable Object> number, boolean greatest) {
    return of(
        greatest ? "maximum" : "minimum",
        null,
        number::applyAsLong,
        site -> new Extreme(greatest, site));
  }

  public static Tally distinctCount(Function<Object, @Nullable Object> id) {
    return of("distinct count", null, id, DistinctCount::new);
  }

  /** Lists the rows, in the order of their sort keys and then of their own keys. */
  public static Tally list(Function<Object, byte[]> sortKey, Serde<?> rows) {
    return of(
        "list",
        rows,
        row -> row,
        site -> new SortedRows(Integer.MAX_VALUE, 0, sortKey, rows, site));
  }

  /** As {@link #list}, for so many of the greatest sort keys. */
  public static Tally top(int most, Function<Object, byte[]> sortKey, Serde<?> rows) {
    Function<Object, byte[]> inverted = row -> SortKeys.inverted(sortKey.apply(row));
    return of("top", rows, row -> row, site -> new SortedRows(most, 0, inverted, rows, site));
  }

  public static Tally allGreatest(ToLongFunction<Object> number, Serde<?> rows) {
    Function<Object, byte[]> sortKey = row -> SortKeys.ofLong(~number.applyAsLong(row));
    return of(
        "sorted rows by a number",
        rows,
        row -> row,
        site -> new SortedRows(Integer.MAX_VALUE, Long.BYTES, sortKey, rows, site));
  }

  public static Tally own(
      Serde<?> serde,
      Object zero,
      Function<Object, Object> share,
      BinaryOperator<Object> plus,
      UnaryOperator<Object> negate) {
    return of(
        "own sum",
        serde,
        row -> share.apply(row),
        site -> new OwnSum(site.codec(serde, zero), plus, negate));
  }

  public Tally and(
      Tally other, BiFunction<@Nullable Object, @Nullable Object, @Nullable Object> combine) {
    int own = terms.size();
    return new Tally(
        Stream.concat(terms.stream(), other.terms.stream()).toList(),
        results ->
            combine.apply(
                finisher.apply(results.subList(0, own)),
                other.finisher.apply(results.subList(own, results.size()))),
        obstacle != null ? obstacle : other.obstacle);
  }

  public Tally map(Function<@Nullable Object, @Nullable Object> function) {
    return new Tally(terms, results -> function.apply(finisher.apply(results)), obstacle);
  }

  public Tally filter(Predicate<@Nullable Object> test) {
    return new Tally(
        terms.stream()
            .map(
                term ->
                    new Term(
                        term.shape,
                        term.serde,
                        row -> test.test(row) ? term.input.apply(row) : null,
                        term.measure))
            .toList(),
        finisher,
        obstacle);
  }

  public String shape() {
    return terms.stream().map(Term::shape).collect(Collectors.joining(", "));
  }

  public Map<String, Serde<?>> serdes(String state) {
    Map<String, Serde<?>> byCodec = new LinkedHashMap<>();
    for (int number = 0; number < terms.size(); number++) {
      Serde<?> serde = terms.get(number).serde;
      if (serde != null) {
        byCodec.put(Measure.Site.codecName(state, number), serde);
      }
    }
    return byCodec;
  }
}
