package dev.semel.internal.postgres;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.Position;
import dev.semel.internal.postgres.rows.TableName;
import dev.semel.internal.sink.Database;
import dev.semel.internal.sink.Findings;
import dev.semel.internal.sink.OutboxId;
import dev.semel.internal.sink.RowChange;
import dev.semel.internal.sink.RowLayout;
import dev.semel.internal.sink.SinkFault;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One sink's connection to PostgreSQL. */
public final class PostgresDatabase implements Database {
  /**
   * Under a stricter isolation, the fence would fail where it can wait. The name lets a later
   * writer find this transaction. The driver would keep all notices of triggers.
   */
  private static final String BEGIN =
      "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '5s'; SET LOCAL statement_timeout = '30s';"
          + " SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL client_min_messages = error; SELECT set_config('application_name', ?, true)";

  /**
   * None of the timeouts ends a transaction whose client has frozen in the middle of a statement.
   */
  private static final String END_FROZEN_WRITER =
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = ? AND usename = session_user"
          + " AND datname = current_database() AND wait_event = 'ClientRead' AND xact_start < now() - interval '5s'";

  /** How long it trusts what it knows of the table, unless something fails. */
  private static final long DESCRIPTION_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final Session session;
  private final TableName name;
  private final boolean onePartition;
  private final Map<RowLayout, TableWriter> writers = new HashMap<>();
  private @Nullable OwnTables own;
  private long describedNanos;

  private int rowsInTransaction;

  public PostgresDatabase(DataSource source, TableName name, boolean onePartition) {
    this.session = new Session(source);
    this.name = name;
    this.onePartition = onePartition;
  }

  @Override
  public Findings check(RowLayout layout, boolean keepsRejects) {
    return call(
        () -> {
          Catalog.Table table = Catalog.describe(session, name);
          String role = Catalog.role(session);
          TableCheck check = new TableCheck(name, table, layout, role);
          if (table != null) {
            ownTablesBeside(table).check(keepsRejects, role, check);
            if (layout.upserts() && table.constraints() > 1 && !onePartition) {
              check.notes.add(
                  "The table %s has a further unique column. A value that passes from one row to another may be refused, unless the sink has one partition."
                      .formatted(table.name().sql()));
            }
          }
          return check.findings();
        });
  }

  private OwnTables ownTablesBeside(Catalog.Table table) {
    return new OwnTables(session, requireNonNull(table.name().schema()));
  }

  private OwnTables own() throws SQLException {
    if (own == null) {
      Catalog.Table table = Catalog.describe(session, name);
      if (table == null) {
        throw SinkFault.fatal("The table %s does not exist.".formatted(name.sql()));
      }
      own = ownTablesBeside(table);
    }
    return own;
  }

  @Override
  public @Nullable Position position(OutboxId outbox) {
    return call(() -> {
          // A standby's offset may be behind, and would pass for a restore.
          if (session
              .query("SELECT pg_is_in_recovery()", List.of(), row -> row.getBoolean(1))
              .get(0)) {
            throw new SQLException("The server is a read-only standby.", "25006");
          }
          return Optional.ofNullable(own().position(outbox));
        })
        .orElse(null);
  }

  @Override
  public void register(OutboxId outbox) {
    set(outbox, Position.at(0), false);
  }

  @Override
  public void move(OutboxId outbox, Position to) {
    set(outbox, to, true);
  }

  private void set(OutboxId outbox, Position to, boolean evenIfSet) {
    run(
        () -> {
          OwnTables tables = own();
          session.execute(BEGIN, List.of(tagOf(outbox)));
          locking(
              outbox,
              () -> {
                tables.set(outbox, to, evenIfSet);
                return 0;
              });
          session.execute("COMMIT", List.of());
        });
  }

  @Override
  public boolean begin(OutboxId outbox, Position from, Position to) {
    rowsInTransaction = 0;
    return call(
        () -> {
          List<Object> parameters = new ArrayList<>(List.of(tagOf(outbox)));
          parameters.addAll(OwnTables.fenceParameters(outbox, from, to));
          String sql = BEGIN + "; " + own().fence();
          try {
            return locking(outbox, () -> session.execute(sql, parameters)) == 1;
          } catch (SQLException e) {
            if (SqlErrors.stateOf(e).equals(SqlErrors.UNDEFINED_TABLE)) {
              return false; // The offset is gone with its table.
            }
            throw e;
          }
        });
  }

  /**
   * Does what locks an outbox's offset. If a frozen writer holds that, the next try will get it.
   */
  private int locking(OutboxId outbox, Session.Work<Integer> work) throws SQLException {
    try {
      return work.run();
    } catch (SQLException e) {
      if (SqlErrors.stateOf(e).equals(SqlErrors.LOCK_TIMEOUT)) {
        session.execute("ROLLBACK", List.of());
        session.execute(END_FROZEN_WRITER, List.of(tagOf(outbox)));
      }
      throw e;
    }
  }

  /** The server cuts it off after 63 bytes, so it has no name of unbounded length. */
  private static String tagOf(OutboxId outbox) {
    return "semel " + outbox.topicId() + " " + outbox.partition();
  }

  @Override
  public void apply(RowLayout layout, List<RowChange> changes) {
    rowsInTransaction = changes.size();
    run(
        () -> {
          try {
            writerFor(layout).write(changes);
          } catch (SQLException e) {
            SinkFault fault = SqlErrors.of(e);
            if (fault.kind() != SinkFault.Kind.FATAL) {
              throw fault;
            }
            // If the table still suits the sink, a row or a trigger has caused it.
            session.execute("ROLLBACK", List.of());
            writers.clear();
            writerFor(layout);
            throw new SinkFault(
                SinkFault.Kind.RAISED,
                fault.code(),
                String.valueOf(fault.getMessage()),
                fault.detail());
          }
        });
  }

  private TableWriter writerFor(RowLayout layout) throws SQLException {
    if (System.nanoTime() - describedNanos > DESCRIPTION_NANOS) {
      writers.clear();
    }
    TableWriter writer = writers.get(layout);
    if (writer == null) {
      Catalog.Table table = Catalog.describe(session, name);
      TableCheck check = new TableCheck(name, table, layout, Catalog.role(session));
      if (table == null || !check.problems.isEmpty()) {
        throw SinkFault.fatal(check.findings().refusal());
      }
      writer = new TableWriter(session, table, layout, check.columns);
      writers.put(layout, writer);
      describedNanos = System.nanoTime();
    }
    return writer;
  }

  @Override
  public void reject(
      OutboxId outbox, Position at, RowLayout layout, RowChange change, SinkFault cause) {
    run(() -> own().reject(outbox, at, layout, change, cause));
  }

  @Override
  public void commit() {
    run(() -> session.execute("COMMIT", List.of()));
  }

  @Override
  public void rollBack() {
    session.rollBack();
  }

  /** As {@link Session.Work}, with no result. */
  @FunctionalInterface
  private interface Action {
    void run() throws SQLException;
  }

  private void run(Action action) {
    var unused =
        call(
            () -> {
              action.run();
              return true;
            });
  }

  private <T> T call(Session.Work<T> work) {
    try {
      return session.call(work);
    } catch (SQLException e) {
      throw failed(SqlErrors.of(e));
    } catch (SinkFault fault) {
      throw failed(fault);
    }
  }

  private SinkFault failed(SinkFault fault) {
    boolean ofRows = fault.kind() == SinkFault.Kind.ROW || fault.kind() == SinkFault.Kind.RAISED;
    if (!ofRows || rowsInTransaction == 1) {
      writers
          .clear(); // No row is refused for good, and no pipeline stopped, by an old description.
    }
    if (ofRows) {
      session.rollBack();
      return fault;
    }
    own = null;
    session.discard(); // The next connection may find another primary.
    return fault;
  }

  @Override
  public void abort() {
    session.abort();
  }

  @Override
  public void close() {
    session.close();
  }
}
