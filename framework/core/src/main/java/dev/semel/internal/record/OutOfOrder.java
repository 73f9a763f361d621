package dev.semel.internal.record;

import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Timeliness;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Goes with all that comes of a record that has a {@link Timeliness}, so that a step can set the
 * record aside, and does so once however many records came of it.
 *
 * @param pendingRecord what entered the segment
 * @param refusedBy the steps that have set it aside
 */
public record OutOfOrder(Timeliness timeliness, PendingRecord pendingRecord, BitSet refusedBy) {
  /** Returns null for an ordinary pending record. */
  public static @Nullable OutOfOrder of(PendingRecord pendingRecord) {
    Timeliness timeliness = pendingRecord.timeliness();
    return timeliness == null ? null : new OutOfOrder(timeliness, pendingRecord, new BitSet());
  }

  public OutOfOrder with(Timeliness other) {
    return new OutOfOrder(other, pendingRecord, refusedBy);
  }
}
