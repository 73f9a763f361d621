package dev.semel.postgres;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.postgres.JdbcUrl;
import dev.semel.internal.postgres.rows.Mapping;
import javax.sql.DataSource;

/**
 * A PostgreSQL database, which makes sinks for its tables. It connects only once a pipeline starts.
 * Immutable.
 *
 * <pre>{@code
 * record Entry(String id, long cents) {}
 *
 * var database = Postgres.at("jdbc:postgresql://localhost/bank?user=ledger");
 * var entries = pipeline.read(Topic.json("entries", Entry.class));
 * entries.write(database.append("entries", Entry.class));
 * entries.write(database.upsert("last_entries", Entry.class).key("account", String.class));
 * }</pre>
 *
 * <p>Each worker keeps one connection for each sink. Semel creates the tables {@code semel_offsets}
 * and {@code semel_rejects} beside the sink's, and never creates or alters any other.
 */
public final class Postgres {
  private final DataSource source;

  private Postgres(DataSource source) {
    this.source = source;
  }

  /**
   * Returns the database of a source of connections, which may be a pool over PostgreSQL's driver.
   */
  public static Postgres of(DataSource source) {
    return new Postgres(requireNonNull(source, "source"));
  }

  /**
   * Returns the database at a JDBC URL, such as {@code jdbc:postgresql://HOST:5432/NAME?user=USER}.
   * The password may be in the URL, or in {@code ~/.pgpass}. No message or page shows the URL.
   */
  public static Postgres at(String url) {
    return new Postgres(JdbcUrl.dataSource(url));
  }

  /**
   * Returns a sink that adds a row for each record. A tombstone is a bad record.
   *
   * @param table its name as the database has it, perhaps behind that of its schema and a dot
   * @param type that of the values, which has a field for each column
   */
  public <V> PostgresSink<Object, V> append(String table, Class<V> type) {
    return new PostgresSink<>(source, Mapping.of(table, type, false));
  }

  /**
   * Returns a sink that keeps one row for each key, which a tombstone deletes. Say which columns
   * have the key with {@link PostgresSink#key}. The parameters are those of {@link #append}.
   */
  public <V> PostgresSink<Object, V> upsert(String table, Class<V> type) {
    return new PostgresSink<>(source, Mapping.of(table, type, true));
  }
}
