package dev.semel.internal.postgres;

import dev.semel.internal.postgres.rows.ColumnType;
import dev.semel.internal.postgres.rows.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what the database says of a table. */
final class Catalog {
  /**
   * A table as it is now.
   *
   * @param obstacle why no sink can write it, as a clause; or null
   * @param uniqueKeys those that {@code ON CONFLICT} would go by
   * @param constraints how many indexes are unique or exclude, those included
   * @param watched whether triggers or foreign keys can tell the order of changes
   */
  record Table(
      TableName name,
      @Nullable String obstacle,
      List<Column> columns,
      List<UniqueKey> uniqueKeys,
      int constraints,
      boolean watched,
      boolean refersToOthers,
      boolean secured,
      boolean mayDelete) {}

  record UniqueKey(Set<String> columns, boolean deferrable) {}

  /**
   * @param declared its type as the table has it
   * @param base the name of that type, or of its elements, under any domains
   * @param cast that type in SQL, with its precision but no length. A cast to a length would cut
   *     text short
   * @param maxChars that of its text, or 0
   * @param required whether a row must have a value for it
   * @param fixed whether no update may set it
   * @param deterministic whether texts are equal under its collation only if their bytes are
   */
  record Column(
      String name,
      String declared,
      String base,
      String cast,
      boolean array,
      int maxChars,
      boolean required,
      boolean generated,
      boolean fixed,
      boolean enumerated,
      boolean deterministic,
      Set<String> rights) {}

  private static final String TABLE =
      """
      SELECT c.oid, n.nspname, c.relname, c.relkind IN ('r', 'p'),
        (SELECT bool_and(relpersistence = 'p') FROM pg_class WHERE oid = ANY (parts)),
        (SELECT max(own) FROM (SELECT count(*) own FROM pg_index WHERE indrelid = ANY (parts) AND (indisunique OR indisexclusion) GROUP BY indrelid) counts),
        EXISTS (SELECT FROM pg_trigger WHERE tgrelid = ANY (parts)),
        EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'f'),
        row_security_active(c.oid), has_table_privilege(c.oid, 'DELETE')
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
        LATERAL (SELECT ARRAY(SELECT relid::oid FROM pg_partition_tree(c.oid)) || c.oid AS parts) tree
      WHERE c.oid = to_regclass(?)""";

  /**
   * It follows each column's type through domains and arrays, and takes the last step. A trigger
   * that runs before each insert (type 7) may fill any column.
   */
  private static final String COLUMNS =
      """
      WITH RECURSIVE step(number, type, modifier, is_array, has_default, not_null, depth) AS (
        SELECT attnum, atttypid, atttypmod, false, atthasdef OR attidentity <> '', attnotnull, 0
        FROM pg_attribute WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT number, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END, greatest(modifier, typtypmod),
          is_array OR typtype <> 'd', has_default OR typdefault IS NOT NULL, not_null OR (typnotnull AND NOT is_array), depth + 1
        FROM step JOIN pg_type ON oid = type WHERE typtype = 'd' OR typcategory = 'A')
      SELECT DISTINCT ON (number) attname, format_type(atttypid, atttypmod), typname,
        format_type(type, CASE WHEN typcategory IN ('S', 'V') THEN -1 ELSE modifier END), is_array,
        CASE WHEN typname IN ('varchar', 'bpchar') THEN greatest(modifier - 4, 0) ELSE 0 END,
        not_null AND NOT has_default AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = attrelid AND tgtype & 7 = 7),
        attgenerated <> '', attidentity = 'a', typtype = 'e',
        NOT EXISTS (SELECT FROM pg_collation WHERE pg_collation.oid = attcollation AND NOT collisdeterministic),
        ARRAY(SELECT word FROM unnest('{INSERT,UPDATE,SELECT}'::text[]) word WHERE has_column_privilege(attrelid, attnum, word))
      FROM step JOIN pg_type ON oid = type JOIN pg_attribute ON attrelid = ?::oid AND attnum = number
      ORDER BY number, depth DESC""";

  private static final String UNIQUE_KEYS =
      """
      SELECT ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = indrelid AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])),
        NOT indimmediate
      FROM pg_index WHERE indrelid = ?::oid AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL""";

  private Catalog() {}

  /** Returns null if there is no such table. */
  static @Nullable Table describe(Session session, TableName name) throws SQLException {
    List<Table> found =
        session.query(
            TABLE,
            List.of(name.sql()),
            row -> {
              long oid = row.getLong(1);
              return new Table(
                  new TableName(row.getString(2), row.getString(3)),
                  !row.getBoolean(4)
                      ? "is a view, a foreign table or the like"
                      : row.getBoolean(5)
                          ? null
                          : "is unlogged, or has a partition that is, so a crash would empty it",
                  session.query(COLUMNS, List.of(oid, oid), Catalog::columnOf),
                  session.query(
                      UNIQUE_KEYS,
                      List.of(oid),
                      key -> new UniqueKey(textsOf(key, 1), key.getBoolean(2))),
                  row.getInt(6),
                  row.getBoolean(7),
                  row.getBoolean(8),
                  row.getBoolean(9),
                  row.getBoolean(10));
            });
    return found.isEmpty() ? null : found.get(0);
  }

  private static Column columnOf(ResultSet row) throws SQLException {
    boolean array = row.getBoolean(5);
    return new Column(
        row.getString(1),
        row.getString(2),
        row.getString(3),
        row.getString(4) + (array ? ColumnType.ARRAY : ""),
        array,
        row.getInt(6),
        row.getBoolean(7),
        row.getBoolean(8),
        row.getBoolean(9),
        row.getBoolean(10),
        row.getBoolean(11),
        textsOf(row, 12));
  }

  private static Set<String> textsOf(ResultSet row, int column) throws SQLException {
    return Set.copyOf(List.of((String[]) row.getArray(column).getArray()));
  }

  static String role(Session session) throws SQLException {
    return session.query("SELECT current_user", List.of(), row -> row.getString(1)).get(0);
  }
}
