package dev.semel.internal.task;

import dev.semel.Origin;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;

/** Records of one batch that a task takes in one go. Only an empty batch has an empty run. */
record Run(InputBatch batch, int from, int toExclusive) implements WorkBatch {

  Position positionAfter() {
    return batch.positionAfter(toExclusive);
  }

  @Override
  public long bytes() {
    return batch.bytes() * (toExclusive - from + 1) / (batch.size() + 1);
  }

  @Override
  public Run slice(int first, int endExclusive) {
    return new Run(batch, first, endExclusive);
  }

  @Override
  public Origin origin(int index) {
    return batch.origin(index);
  }
}
