package dev.semel.internal.async;

import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;

/**
 * An async step's limits, as the author described them.
 *
 * @param maxInFlight over one instance
 */
public record CallSpec(String name, int maxInFlight, long timeoutMillis, int maxBatch) {
  public StateSpec state() {
    return StateSpec.ofBytes(name, StateKind.BuiltIn.CALLS);
  }
}
