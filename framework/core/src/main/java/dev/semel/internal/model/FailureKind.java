package dev.semel.internal.model;

/** What a failed call to Kafka means for its caller. */
public enum FailureKind {
  /** The group's generation has moved on. The transaction can be aborted, and sent again. */
  GROUP_MOVED,
  /** The transaction is doomed, but the producer can abort it and go on. */
  ABORTABLE,
  /**
   * The producer is fenced, by a rival or by a timeout. Its last transaction may have committed.
   */
  FENCED,
  /** Kafka did not answer, or asked for another try. The call may have taken effect. */
  TRANSIENT,
  /** Nothing is known of the failure, or of the call's effect. */
  UNKNOWN,
  /** A setting, a right or a record is wrong, and another try would fail too. */
  FATAL
}
