package dev.semel.internal.operator;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.settings.SizeLimits;
import java.util.function.LongSupplier;

/**
 * Holds one task's units of work to the {@link SizeLimits}. A unit's results are its outputs, the
 * records that steps hold for it, and the state that it adds while it goes on making results.
 */
public final class SizeGuard {
  /** A held record's context, a small value, and its place in the step's table. */
  private static final int HELD_RECORD_BYTES = 200;

  /** Most units make fewer results than this, and so never have their state measured. */
  private static final int RESULTS_PER_MEASURE = 128;

  private final SizeLimits limits;
  private final LongSupplier stateBytes;
  private long bytes;
  private long results;
  private long measuredStateBytes;

  /** {@code stateBytes} is the heap that the task's state takes. */
  public SizeGuard(SizeLimits limits, LongSupplier stateBytes) {
    this.limits = limits;
    this.stateBytes = stateBytes;
  }

  void checkInput(InputBatch batch, int index) {
    if (batch.bytes() > limits.recordBytes() && batch.sizeOf(index) > limits.recordBytes()) {
      throw new Rejection(
              "the record takes %d bytes, and the limit is %d (raise the setting max.request.size)"
                  .formatted(batch.sizeOf(index), limits.recordBytes()))
          .within(Rejection.Scope.NO_RETRY);
    }
  }

  /** Starts the count anew. */
  public void beginUnit() {
    bytes = 0;
    results = 0;
  }

  /** Notes that a step gets a record, or adds an entry to state. */
  public void result() {
    if (++results % RESULTS_PER_MEASURE == 0) {
      long before = measuredStateBytes;
      measuredStateBytes = stateBytes.getAsLong();
      add(results == RESULTS_PER_MEASURE ? 0 : measuredStateBytes - before);
    }
  }

  /** Notes that a step holds one more record. */
  public void held() {
    add(HELD_RECORD_BYTES);
  }

  public void add(long moreBytes) {
    bytes += moreBytes;
    check();
  }

  /** Throws if the unit is past the limit, also where user code has caught that before. */
  public void check() {
    if (bytes > limits.resultsBytes()) {
      throw new Rejection(
              "its results take more than the limit of %d bytes (the setting max.results.bytes)"
                  .formatted(limits.resultsBytes()))
          .within(Rejection.Scope.NO_RETRY);
    }
  }
}
