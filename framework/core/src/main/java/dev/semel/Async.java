package dev.semel;

import dev.semel.internal.async.CallSpec;
import dev.semel.internal.plan.Names;
import dev.semel.internal.time.Times;
import java.time.Duration;

/**
 * The name and the limits of a step that calls another system. See {@link Flow#mapAsync}.
 * Immutable.
 */
public final class Async {
  private final CallSpec spec;

  private Async(CallSpec spec) {
    this.spec = spec;
  }

  /** Names the step's state. The name is also part of its idempotency keys. */
  public static Async named(String name) {
    return new Async(
        new CallSpec(Names.check("step", name), 100, Duration.ofSeconds(30).toMillis(), 100));
  }

  /**
   * Sets how many calls an instance may have in flight; 100 otherwise. Its workers share them
   * evenly, and have at least one each.
   */
  public Async maxInFlight(int calls) {
    return new Async(
        new CallSpec(
            spec.name(),
            positive("calls in flight", calls),
            spec.timeoutMillis(),
            spec.maxBatch()));
  }

  /**
   * Sets how long a call may take; 30 seconds otherwise. It then fails with a {@link
   * java.util.concurrent.TimeoutException}, its future is cancelled, and any later answer is
   * ignored.
   */
  public Async timeout(Duration limit) {
    return new Async(
        new CallSpec(
            spec.name(),
            spec.maxInFlight(),
            Times.positiveMillis("timeout", limit),
            spec.maxBatch()));
  }

  /** Sets how many records one call of {@link Flow#mapAsyncBatch} may have; 100 otherwise. */
  public Async maxBatch(int records) {
    return new Async(
        new CallSpec(
            spec.name(),
            spec.maxInFlight(),
            spec.timeoutMillis(),
            positive("records in a batch", records)));
  }

  private int positive(String what, int number) {
    if (number < 1) {
      throw new SemelException(
          "The step '%s' cannot work with %d %s.".formatted(spec.name(), number, what));
    }
    return number;
  }

  CallSpec spec() {
    return spec;
  }
}
