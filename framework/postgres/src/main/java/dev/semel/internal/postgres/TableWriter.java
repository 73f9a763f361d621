package dev.semel.internal.postgres;

import dev.semel.internal.postgres.rows.ColumnType;
import dev.semel.internal.postgres.rows.CopyText;
import dev.semel.internal.postgres.rows.Scalar;
import dev.semel.internal.postgres.rows.TableName;
import dev.semel.internal.sink.RowChange;
import dev.semel.internal.sink.RowLayout;
import dev.semel.internal.sink.SinkFault;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyIn;

/** Writes rows of one layout to a table, as that was when it was described. */
final class TableWriter {
  private static final int COPY_CHUNK_BYTES = 64 << 10;

  /** The driver sends them together, and takes up to 65,535 parameters. */
  private static final int STATEMENTS_AT_ONCE = 32;

  /**
   * The key comes first in a row. The server takes a third less time for rows in its index's order.
   */
  private static final Comparator<RowChange> BY_KEY =
      (one, other) ->
          Arrays.compareUnsigned(
              one.bytes(),
              one.from(),
              one.toExclusive(),
              other.bytes(),
              other.from(),
              other.toExclusive());

  private final Session session;
  private final RowLayout layout;
  private final List<Catalog.Column> columns;
  private final boolean bounded;

  /** Whether anything could tell that only the last change of each key was made. */
  private final boolean inOrder;

  /** Whether the table takes two keys for equal only if their texts are. */
  private final boolean plainKeys;

  private final String copy;
  private final String upsert;
  private final String delete;

  TableWriter(
      Session session, Catalog.Table table, RowLayout layout, List<Catalog.Column> columns) {
    this.session = session;
    this.layout = layout;
    this.columns = columns;
    this.bounded = columns.stream().anyMatch(column -> column.maxChars() > 0);
    this.inOrder = table.watched() || table.constraints() > 1;
    String name = table.name().sql();
    int keys = layout.keyColumns();
    this.plainKeys =
        IntStream.range(0, keys)
            .allMatch(
                i ->
                    columns.get(i).deterministic()
                        && Scalar.named(layout.columns().get(i).type())
                            .equalByText(columns.get(i).base()));
    String all = each(0, columns.size(), ", ", "%1$s");
    this.copy = "COPY %s (%s) FROM STDIN".formatted(name, all);
    this.upsert =
        "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s ON CONFLICT (%s) DO %s"
            .formatted(
                name,
                all,
                each(0, columns.size(), ", ", "given.%1$s::%2$s"),
                arrays(columns.size()),
                each(0, keys, ", ", "%1$s"),
                keys == columns.size()
                    ? "NOTHING"
                    : "UPDATE SET " + each(keys, columns.size(), ", ", "%1$s = excluded.%1$s"));
    this.delete =
        "DELETE FROM %s kept USING %s WHERE %s"
            .formatted(
                name, arrays(keys), each(0, keys, " AND ", "kept.%1$s%3$s = given.%1$s::%2$s"));
  }

  /**
   * Fills a pattern for each column in a range: with its name, its type, and the cast without which
   * a domain over an enum cannot be compared.
   */
  private String each(int from, int toExclusive, String separator, String pattern) {
    return columns.subList(from, toExclusive).stream()
        .map(
            column ->
                pattern.formatted(
                    TableName.quote(column.name()),
                    column.cast(),
                    column.enumerated() ? "::" + column.cast() : ""))
        .collect(Collectors.joining(separator));
  }

  private String arrays(int count) {
    return "unnest(%s) given(%s)"
        .formatted(
            String.join(", ", Collections.nCopies(count, "?::text[]")),
            each(0, count, ", ", "%1$s"));
  }

  void write(List<RowChange> changes) throws SQLException {
    if (bounded) {
      changes.stream().filter(CopyText::hasTrailingSpace).forEach(this::checkLengths);
    }
    if (!layout.upserts()) {
      session.inTime(() -> copy(changes));
      return;
    }
    // Two spellings of a key in one statement are an error, which halves the batch. In two they are
    // not.
    boolean eachInTurn = inOrder || (!plainKeys && changes.stream().anyMatch(RowChange::deletes));
    List<List<RowChange>> runs = eachInTurn ? runsOf(changes) : lastOf(changes);
    for (int from = 0; from < runs.size(); from += STATEMENTS_AT_ONCE) {
      execute(runs.subList(from, Math.min(runs.size(), from + STATEMENTS_AT_ONCE)));
    }
  }

  /** PostgreSQL refuses text that is too long, unless the excess is spaces. It drops those. */
  private void checkLengths(RowChange row) {
    List<@Nullable String> fields = CopyText.fieldsOf(row);
    for (int i = 0; i < fields.size() && !row.deletes(); i++) {
      Catalog.Column column = columns.get(i);
      String text = fields.get(i);
      if (text != null
          && column.maxChars() > 0
          && (column.array() ? ColumnType.elementsOf(text) : Stream.of(text))
              .anyMatch(one -> one.codePointCount(0, one.length()) > column.maxChars())) {
        String message =
            "value too long for type %s (SQLSTATE 22001).".formatted(column.declared());
        throw new SinkFault(SinkFault.Kind.ROW, "22001", message, message);
      }
    }
  }

  private long copy(List<RowChange> rows) throws SQLException {
    CopyIn in = session.driver().getCopyAPI().copyIn(copy);
    byte[] array = new byte[COPY_CHUNK_BYTES];
    int filled = 0;
    for (RowChange row : rows) {
      int length = row.toExclusive() - row.from();
      if (length > array.length - filled) {
        in.writeToCopy(array, 0, filled);
        filled = 0;
      }
      if (length > array.length) {
        in.writeToCopy(row.bytes(), row.from(), length);
      } else {
        System.arraycopy(row.bytes(), row.from(), array, filled, length);
        filled += length;
      }
    }
    in.writeToCopy(array, 0, filled);
    return in.endCopy();
  }

  /**
   * Returns a deletion for each key that has any, and then the last row of each key. The deletion
   * is kept, since a new row has the defaults of the columns that the sink leaves alone.
   */
  private List<List<RowChange>> lastOf(List<RowChange> changes) {
    Map<ByteBuffer, RowChange> deletions = new HashMap<>();
    Map<ByteBuffer, RowChange> rows = new HashMap<>(2 * changes.size());
    for (RowChange change : changes) {
      ByteBuffer key = CopyText.keyOf(change, layout.keyColumns());
      if (change.deletes()) {
        deletions.put(key, change);
        rows.remove(key);
      } else {
        rows.put(key, change);
      }
    }
    return Stream.of(deletions, rows)
        .filter(run -> !run.isEmpty())
        .map(run -> run.values().stream().sorted(BY_KEY).toList())
        .toList();
  }

  /**
   * Splits changes into runs of one kind that have no key twice. A statement takes its rows in
   * order.
   */
  private List<List<RowChange>> runsOf(List<RowChange> changes) {
    List<List<RowChange>> runs = new ArrayList<>();
    Set<ByteBuffer> keys = new HashSet<>();
    int from = 0;
    for (int i = 0; i < changes.size(); i++) {
      RowChange change = changes.get(i);
      ByteBuffer key = CopyText.keyOf(change, layout.keyColumns());
      if (!keys.add(key) || change.deletes() != changes.get(from).deletes()) {
        runs.add(changes.subList(from, i));
        from = i;
        keys = new HashSet<>(Set.of(key));
      }
    }
    runs.add(changes.subList(from, changes.size()));
    return runs;
  }

  private void execute(List<List<RowChange>> runs) throws SQLException {
    StringJoiner sql = new StringJoiner("; ");
    List<Object> parameters = new ArrayList<>();
    for (List<RowChange> run : runs) {
      boolean deletes = run.get(0).deletes();
      @Nullable String[][] arrays =
          new String[deletes ? layout.keyColumns() : columns.size()][run.size()];
      for (int row = 0; row < run.size(); row++) {
        List<@Nullable String> fields = CopyText.fieldsOf(run.get(row));
        for (int column = 0; column < arrays.length; column++) {
          arrays[column][row] = fields.get(column);
        }
      }
      sql.add(deletes ? delete : upsert);
      for (@Nullable String[] array : arrays) {
        parameters.add(session.driver().createArrayOf("text", array));
      }
    }
    session.execute(sql.toString(), parameters);
  }
}
