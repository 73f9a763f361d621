package dev.semel.internal.operator;

import dev.semel.internal.model.Letter;
import dev.semel.internal.model.Timeliness;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Goes with the items of a record that has a {@link Timeliness}, so that a step can set the record
 * aside, and does so once however many items came of it.
 *
 * @param letter what entered the segment
 * @param refusedBy the steps that have set it aside
 */
public record Straggler(Timeliness timeliness, Letter letter, BitSet refusedBy) {
  /** Returns null for an ordinary letter. */
  public static @Nullable Straggler of(Letter letter) {
    Timeliness timeliness = letter.timeliness();
    return timeliness == null ? null : new Straggler(timeliness, letter, new BitSet());
  }

  public Straggler with(Timeliness other) {
    return new Straggler(other, letter, refusedBy);
  }
}
