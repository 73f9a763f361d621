package dev.semel.internal.sink;

import dev.semel.internal.model.Fault;

/** A call to a database has failed. The message has neither a password nor a value of a row. */
public final class SinkFault extends Fault {
  private static final long serialVersionUID = 1L;

  /** What it means for the caller. */
  public enum Kind {
    /** It may pass. The call may have taken effect. */
    TRANSIENT,
    /** Likewise, and fewer rows at once may help. */
    TOO_SLOW,
    /** The database has refused one of the rows. */
    ROW,
    /**
     * Code in the database has refused the transaction, for a row's sake or for a passing reason.
     */
    RAISED,
    /** The database does not let this client in. At the start that is a mistake in the settings. */
    NO_ACCESS,
    /** Another try would fail too. */
    FATAL
  }

  private final Kind kind;
  private final String code;
  private final String detail;

  /**
   * @param code the SQLSTATE, or empty
   * @param detail all that the database has said, which may quote the row
   */
  public SinkFault(Kind kind, String code, String message, String detail) {
    super(message, null);
    this.kind = kind;
    this.code = code;
    this.detail = detail;
  }

  public static SinkFault fatal(String message) {
    return new SinkFault(Kind.FATAL, "", message, message);
  }

  public Kind kind() {
    return kind;
  }

  public String code() {
    return code;
  }

  public String detail() {
    return detail;
  }
}
