package dev.semel.internal.postgres;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import dev.semel.internal.model.Formats;
import dev.semel.internal.model.Position;
import dev.semel.internal.postgres.rows.CopyText;
import dev.semel.internal.postgres.rows.TableName;
import dev.semel.internal.sink.OutboxId;
import dev.semel.internal.sink.RowChange;
import dev.semel.internal.sink.RowLayout;
import dev.semel.internal.sink.SinkFault;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Semel's tables of offsets and of rejects, in the schema of a sink's table. */
final class OwnTables {
  private static final int FORMAT = 1;
  private static final String OF_OUTBOX = "pipeline = ? AND sink = ? AND topic_id = ? AND part = ?";
  private static final String OFFSETS =
      "(pipeline text, sink text, topic_id text, part integer, next_offset bigint NOT NULL, next_row integer NOT NULL,"
          + " format integer NOT NULL, PRIMARY KEY (pipeline, sink, topic_id, part))";
  private static final String REJECTS =
      "(pipeline text, sink text, topic_id text, part integer, outbox_offset bigint, outbox_row integer,"
          + " rejected_at timestamptz NOT NULL DEFAULT now(), deletes boolean NOT NULL, columns json NOT NULL,"
          + " sqlstate text NOT NULL, cause text NOT NULL, PRIMARY KEY (pipeline, sink, topic_id, part, outbox_offset, outbox_row))";

  /** A row may have been refused for a character that the database's encoding lacks. */
  private static final ObjectWriter JSON =
      new ObjectMapper().writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);

  private final Session session;
  private final String schema;
  private final String offsets;
  private final String rejects;

  OwnTables(Session session, String schema) {
    this.session = session;
    this.schema = schema;
    this.offsets = new TableName(schema, "semel_offsets").sql();
    this.rejects = new TableName(schema, "semel_rejects").sql();
  }

  void check(boolean keepsRejects, String role, TableCheck check) throws SQLException {
    check(offsets, OFFSETS, List.of("SELECT", "INSERT", "UPDATE"), role, check);
    if (keepsRejects) {
      check(rejects, REJECTS, List.of("INSERT"), role, check);
    }
  }

  private void check(
      String table, String definition, List<String> rights, String role, TableCheck check)
      throws SQLException {
    boolean exists = exists(table);
    boolean allowed =
        exists
            ? ask(
                "SELECT bool_and(has_table_privilege(?, word)) FROM unnest(?::text[]) word",
                table,
                rights.toArray(new String[0]))
            : ask("SELECT has_schema_privilege(?, 'CREATE')", schema);
    if (!allowed) {
      String words = String.join(", ", rights);
      check.problems.add(
          "The role %s may not %s the table %s."
              .formatted(TableName.quote(role), exists ? words : "create", table));
      if (!exists) {
        check.statements.add("CREATE TABLE %s %s;".formatted(table, definition));
      }
      check.statements.add("GRANT %s ON %s TO %s;".formatted(words, table, TableName.quote(role)));
    }
  }

  private boolean exists(String table) throws SQLException {
    return ask("SELECT to_regclass(?) IS NOT NULL", table);
  }

  private boolean ask(String sql, Object... parameters) throws SQLException {
    return session.query(sql, List.of(parameters), row -> row.getBoolean(1)).get(0);
  }

  /** Within a transaction. Of two that create it at once, one would fail without the lock. */
  private void ensure(String table, String definition) throws SQLException {
    if (!exists(table)) {
      session.execute(
          "SELECT pg_advisory_xact_lock(hashtext(?)); CREATE TABLE IF NOT EXISTS %s %s"
              .formatted(table, definition),
          List.of(table));
    }
  }

  @Nullable Position position(OutboxId outbox) throws SQLException {
    List<Position> found =
        !exists(offsets)
            ? List.of()
            : session.query(
                "SELECT next_offset, next_row, format FROM %s WHERE %s"
                    .formatted(offsets, OF_OUTBOX),
                with(outbox),
                row -> {
                  Formats.checkKnown("The table " + offsets, row.getInt(3), FORMAT);
                  return Position.at(row.getLong(1)).atRow(row.getInt(2));
                });
    return found.isEmpty() ? null : found.get(0);
  }

  /** Within a transaction. */
  void set(OutboxId outbox, Position to, boolean evenIfSet) throws SQLException {
    ensure(offsets, OFFSETS);
    session.execute(
        "INSERT INTO %s (pipeline, sink, topic_id, part, next_offset, next_row, format) VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (pipeline, sink, topic_id, part) DO %s"
            .formatted(
                offsets,
                evenIfSet
                    ? "UPDATE SET next_offset = excluded.next_offset, next_row = excluded.next_row"
                    : "NOTHING"),
        with(outbox, to.offset(), to.row(), FORMAT));
  }

  /** Returns the fence, which changes one row or none. It takes {@link #fenceParameters}. */
  String fence() {
    return "UPDATE %s SET next_offset = ?, next_row = ? WHERE %s AND next_offset = ? AND next_row = ?"
        .formatted(offsets, OF_OUTBOX);
  }

  static List<Object> fenceParameters(OutboxId outbox, Position from, Position to) {
    List<Object> parameters = new ArrayList<>(List.of(to.offset(), to.row()));
    parameters.addAll(with(outbox, from.offset(), from.row()));
    return parameters;
  }

  /**
   * Within a transaction. A row that is written again after its offset was set back stands once.
   */
  void reject(OutboxId outbox, Position at, RowLayout layout, RowChange change, SinkFault cause)
      throws SQLException {
    Map<String, @Nullable String> columns = new LinkedHashMap<>();
    List<@Nullable String> fields = CopyText.fieldsOf(change);
    for (int i = 0; i < fields.size(); i++) {
      columns.put(layout.columns().get(i).name(), fields.get(i));
    }
    String json;
    try {
      json = JSON.writeValueAsString(columns);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
    ensure(rejects, REJECTS);
    session.execute(
        "INSERT INTO %s (pipeline, sink, topic_id, part, outbox_offset, outbox_row, deletes, columns, sqlstate, cause)"
                .formatted(rejects)
            + " VALUES (?, ?, ?, ?, ?, ?, ?, ?::json, ?, ?) ON CONFLICT DO NOTHING",
        with(outbox, at.offset(), at.row(), change.deletes(), json, cause.code(), cause.detail()));
  }

  private static List<Object> with(OutboxId outbox, Object... more) {
    List<Object> parameters =
        new ArrayList<>(
            List.of(
                outbox.pipeline(), outbox.sink(), outbox.topicId().toString(), outbox.partition()));
    parameters.addAll(List.of(more));
    return parameters;
  }
}
