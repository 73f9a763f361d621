package dev.semel.internal.metrics;

import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.store.Store;
import org.jspecify.annotations.Nullable;

/**
 * How one task is doing. Immutable.
 *
 * @param restoredOffset with {@code restoreEnd}, how far a starting task has come in its changelog
 * @param store null unless it runs and has state
 * @param waiting how many of its records wait for a call or a retry
 * @param hold a clause on what holds it back, or empty
 */
public record TaskReport(
    boolean running,
    long restoredOffset,
    long restoreEnd,
    @Nullable Store store,
    long watermark,
    int waiting,
    String hold) {
  public static TaskReport downloading(long restoredOffset, long restoreEnd) {
    return new TaskReport(
        false,
        restoredOffset,
        restoreEnd,
        null,
        TimeStatus.NO_TIME,
        0,
        "downloads a snapshot of its state");
  }

  public static TaskReport starting(long restoredOffset, long restoreEnd) {
    return new TaskReport(
        false,
        restoredOffset,
        restoreEnd,
        null,
        TimeStatus.NO_TIME,
        0,
        restoreEnd == 0
            ? "waits for its last owner's commit, and for its store"
            : "restores its state, and is at offset " + restoredOffset + " of " + restoreEnd);
  }
}
