package dev.semel.internal.runtime;

import dev.semel.Origin;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;

/** Records of one batch that a task takes in one go. Only an empty batch has an empty run. */
record Run(InputBatch batch, int from, int toExclusive) implements Stretch {

  Position positionAfter() {
    return batch.positionAfter(toExclusive);
  }

  @Override
  public long bytes() {
    return batch.bytes() * (toExclusive - from + 1) / (batch.size() + 1);
  }

  @Override
  public Run before(int index) {
    return new Run(batch, from, index);
  }

  @Override
  public Origin origin(int index) {
    return new Origin(
        batch.partition().topic(), batch.partition().partition(), batch.offset(index));
  }
}
