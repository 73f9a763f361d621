package dev.semel.internal.task;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.operator.Waiter;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A source of work whose records come in batches, from the worker's inbox. */
interface InputSource extends WorkSource {
  boolean reads(InputBatch batch);

  /** Returns the first index, from {@code from} on, of a record that the task has not had. */
  default int skipDone(InputBatch batch, int from) {
    return from;
  }

  /** Returns the next position that it expects in the batch's partition. */
  Position position(InputBatch batch);

  /** Does what must come before a record, and before the timers that are then due. */
  default void before(InputBatch batch, int index) {}

  /** Returns what sends the batch's record at an index through the steps. */
  IntConsumer feeder(InputBatch batch);

  /** Returns what tells that other work must come before the batch's next record. */
  BooleanSupplier interruption(InputBatch batch);

  /** Takes a record that has failed in place of feeding it. Returns null if it cannot wait. */
  @Nullable Waiter detach(InputBatch batch, int index);

  /** Notes a run that has been processed, and may yet be rolled back and replayed. */
  void took(Run run);

  /** Notes a run that can no longer be undone. */
  void saved(Run run);
}
