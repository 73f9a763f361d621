package dev.semel.internal.postgres;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.CauseChain;
import dev.semel.internal.sink.SinkFault;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** A connection that is opened when needed, and on which no call waits for ever. */
final class Session {
  /** Longer than the server's own timeouts, which give a better message. */
  private static final long CALL_SECONDS = 40;

  /** Work with the database. */
  @FunctionalInterface
  interface Work<T> {
    T run() throws SQLException;
  }

  /** Reads the present row of a result. */
  @FunctionalInterface
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final DataSource source;
  private volatile @Nullable Connection connection;
  private volatile boolean aborted;
  private int prepareThreshold;

  Session(DataSource source) {
    this.source = source;
  }

  /** Connects if need be. */
  <T> T call(Work<T> work) throws SQLException {
    connect();
    return work.run();
  }

  /**
   * Makes one exchange. Unlike a socket's timeout, the deadline also ends a write that is stuck.
   */
  <T> T inTime(Work<T> work) throws SQLException {
    Connection open = requireNonNull(connection);
    CompletableFuture<Boolean> done =
        new CompletableFuture<Boolean>().orTimeout(CALL_SECONDS, TimeUnit.SECONDS);
    var unused = done.exceptionally(timeout -> cut(open, Session::inBackground));
    try {
      return work.run();
    } catch (SQLException e) {
      if (done.isCompletedExceptionally()) {
        String message = "The database gave no answer in " + CALL_SECONDS + " s.";
        throw new SinkFault(SinkFault.Kind.TOO_SLOW, "08006", message, message);
      }
      throw e;
    } finally {
      done.complete(true);
    }
  }

  /** Under TLS, closing a socket waits for a write that is under way. */
  private static void inBackground(Runnable closing) {
    Thread thread = new Thread(closing, "semel-postgres-abort");
    thread.setDaemon(true);
    thread.start();
  }

  private void connect() throws SQLException {
    Connection open = connection;
    if (open == null) {
      try {
        open = source.getConnection();
      } catch (RuntimeException e) { // A pool may wrap the driver's exception so.
        SQLException cause = CauseChain.find(SQLException.class, e);
        throw cause != null ? cause : new SQLException(e.toString());
      }
      connection = open;
      if (!open.isWrapperFor(PGConnection.class)) {
        close();
        throw SinkFault.fatal("Its DataSource does not give connections of PostgreSQL's driver.");
      }
      open.setAutoCommit(true); // Transactions begin in the statement that sets their timeouts.
      prepareThreshold = driver().getPrepareThreshold();
      driver().setPrepareThreshold(0); // A named statement would be state of the session.
    }
    if (aborted) {
      cut(open, Runnable::run);
    }
  }

  PGConnection driver() throws SQLException {
    return requireNonNull(connection).unwrap(PGConnection.class);
  }

  /** Runs one or more statements, and returns how many rows the last has changed. */
  int execute(String sql, List<?> parameters) throws SQLException {
    return inTime(() -> changedBy(sql, parameters));
  }

  private int changedBy(String sql, List<?> parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters)) {
      int changed = 0;
      for (boolean rows = statement.execute();
          rows || statement.getUpdateCount() >= 0;
          rows = statement.getMoreResults()) {
        changed = statement.getUpdateCount();
      }
      return changed;
    }
  }

  <T> List<T> query(String sql, List<?> parameters, RowReader<T> reader) throws SQLException {
    List<T> rows = new ArrayList<>();
    try (PreparedStatement statement = prepare(sql, parameters);
        ResultSet result = inTime(statement::executeQuery)) {
      while (result.next()) {
        rows.add(reader.read(result));
      }
    }
    return rows;
  }

  private PreparedStatement prepare(String sql, List<?> parameters) throws SQLException {
    PreparedStatement statement = requireNonNull(connection).prepareStatement(sql);
    for (int i = 0; i < parameters.size(); i++) {
      statement.setObject(i + 1, parameters.get(i));
    }
    return statement;
  }

  /** Ends the transaction, if there is one. If even that fails, it ends the connection. */
  void rollBack() {
    try {
      if (connection != null) {
        execute("ROLLBACK", List.of());
      }
    } catch (SQLException | SinkFault e) {
      discard();
    }
  }

  /** Ends the connection, so that no pool hands it out again. */
  void discard() {
    Connection open = connection;
    if (open != null) {
      cut(open, Runnable::run);
    }
    close();
  }

  /** Any thread. */
  void abort() {
    aborted = true;
    Connection open = connection;
    if (open != null) {
      cut(open, Session::inBackground);
    }
  }

  private static boolean cut(Connection open, Executor closer) {
    try {
      open.abort(closer);
      return true;
    } catch (SQLException e) {
      return false; // It is closed already.
    }
  }

  void close() {
    try (Connection open = connection) {
      if (open != null && open.isWrapperFor(PGConnection.class)) {
        driver().setPrepareThreshold(prepareThreshold);
      }
    } catch (SQLException e) {
      // The server ends what a broken connection has left.
    } finally {
      connection = null;
    }
  }
}
