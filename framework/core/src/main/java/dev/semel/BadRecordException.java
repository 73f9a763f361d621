package dev.semel;

import dev.semel.internal.model.BadRecords;
import org.jspecify.annotations.Nullable;

/**
 * One record stopped the pipeline: it or its key's state could not be decoded, it made a step
 * throw, or it gave a result that Kafka would refuse. Nothing of that record is committed, and a
 * restart meets it again.
 */
public final class BadRecordException extends SemelException {
  private static final long serialVersionUID = 1L;

  static {
    BadRecords.install(BadRecordException::new);
  }

  private final @Nullable Origin origin;
  private final String step;
  private final boolean thrownByUserCode;

  private BadRecordException(
      String message,
      @Nullable Origin origin,
      String step,
      boolean thrownByUserCode,
      Throwable cause) {
    super(message, cause);
    this.origin = origin;
    this.step = step;
    this.thrownByUserCode = thrownByUserCode;
  }

  /** Returns where the record is, or null if a timer or a window failed. */
  public @Nullable Origin origin() {
    return origin;
  }

  /** Returns the name of the step that failed. */
  public String step() {
    return step;
  }

  /** Returns whether a step's function threw the cause, as opposed to a serde or a limit. */
  public boolean thrownByUserCode() {
    return thrownByUserCode;
  }
}
