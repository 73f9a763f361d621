package dev.semel.internal.query;

import dev.semel.internal.key.KeyLedger;
import dev.semel.internal.model.Changes;
import dev.semel.internal.plan.Plan;
import java.util.Optional;

/** Where queries find a pipeline's committed state. */
public interface StateSource {
  Plan plan();

  int idOf(String state);

  int tasks(String stage);

  /** Returns what is known of the spelling of a state's keys. */
  default Optional<KeyLedger> ledgerOf(String state) {
    return Optional.empty();
  }

  /** Throws a {@link StateUnavailableException} if the entries cannot be had by the deadline. */
  Changes read(Span span, long deadlineNanos);
}
