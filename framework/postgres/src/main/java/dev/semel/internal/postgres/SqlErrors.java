package dev.semel.internal.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.model.CauseChain;
import dev.semel.internal.sink.SinkFault;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Sorts the driver's exceptions by their SQLSTATE, and words them without passwords or values. */
final class SqlErrors {
  static final String LOCK_TIMEOUT = "55P03";
  static final String UNDEFINED_TABLE = "42P01";

  /**
   * Bad data, a constraint, a key twice in a statement, a view's check, and an index's size limit.
   */
  private static final List<String> OF_A_ROW = List.of("22", "23", "21", "44", "54000");

  /** What is missing or not allowed, and what the server does not support. */
  private static final List<String> OF_THE_TABLE = List.of("42", "3F", "0A");

  /**
   * The connection, the transaction, resources, locks, the operator, the system, and damaged files.
   */
  private static final List<String> PASSING =
      List.of("08", "25", "40", "53", "55", "57", "58", "72", "F0", "XX001", "XX002");

  private static final List<String> OF_THE_LOGIN = List.of("28", "3D", "08004");
  private static final int MAX_CHARS = 500;
  private static final Pattern PASSWORD = Pattern.compile("(?i)(password=)[^&\\s]*");
  private static final Pattern QUOTED = Pattern.compile("(?s)\".*\"");

  private SqlErrors() {}

  static String stateOf(SQLException e) {
    return requireNonNullElse(e.getSQLState(), "");
  }

  static SinkFault of(SQLException thrown) {
    // A batch's own message has its statement with the values, and a pool's has no SQLSTATE.
    SQLException e = requireNonNullElse(CauseChain.find(PSQLException.class, thrown), thrown);
    String state = stateOf(e);
    ServerErrorMessage server = e instanceof PSQLException own ? own.getServerErrorMessage() : null;
    SinkFault.Kind kind = kindOf(state, server != null);
    String said = String.valueOf(server == null ? e.getMessage() : server.getMessage());
    // These quote the value. The other classes do that in their detail, and here quote only names.
    String shown =
        state.startsWith("22") || state.equals("42601")
            ? QUOTED.matcher(said).replaceAll("\"...\"")
            : said;
    if (server == null && e.getCause() != null) {
      shown = shown.replaceFirst("\\.$", "") + ": " + e.getCause();
    }
    String detail =
        server == null
            ? shown
            : Stream.of(said, server.getDetail(), server.getWhere())
                .filter(Objects::nonNull)
                .collect(Collectors.joining("\n"));
    return new SinkFault(kind, state, sentence(shown, state), detail);
  }

  private static SinkFault.Kind kindOf(String state, boolean fromServer) {
    if (OF_THE_LOGIN.stream().anyMatch(state::startsWith)) {
      return SinkFault.Kind.NO_ACCESS;
    } else if (!fromServer) {
      return SinkFault.Kind.TRANSIENT;
    } else if (OF_A_ROW.stream().anyMatch(state::startsWith)) {
      return SinkFault.Kind.ROW;
    } else if (state.equals("57014")) {
      return SinkFault.Kind.TOO_SLOW;
    } else if (PASSING.stream().anyMatch(state::startsWith)) {
      return SinkFault.Kind.TRANSIENT;
    }
    // A trigger may raise any code.
    return OF_THE_TABLE.stream().anyMatch(state::startsWith)
        ? SinkFault.Kind.FATAL
        : SinkFault.Kind.RAISED;
  }

  private static String sentence(String text, String state) {
    String safe =
        PASSWORD
            .matcher(text)
            .replaceAll("$1...")
            .replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]+", " ")
            .replaceFirst("\\.$", "");
    return safe.substring(0, Math.min(safe.length(), MAX_CHARS))
        + (state.isEmpty() ? "." : " (SQLSTATE " + state + ").");
  }
}
