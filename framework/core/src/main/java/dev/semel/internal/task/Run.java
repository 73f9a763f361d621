package dev.semel.internal.task;

import dev.semel.Origin;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.operator.Waiter;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Records of one batch that a task takes in one go. Only an empty batch has an empty run. */
record Run(InputSource source, InputBatch batch, int from, int toExclusive) implements WorkBatch {

  Position positionAfter() {
    return batch.positionAfter(toExclusive);
  }

  @Override
  public Run slice(int first, int endExclusive) {
    return new Run(source, batch, first, endExclusive);
  }

  @Override
  public IntConsumer units() {
    return source.feeder(batch);
  }

  @Override
  public BooleanSupplier interruption() {
    return source.interruption(batch);
  }

  @Override
  public @Nullable Waiter detach(int index) {
    return source.detach(batch, index);
  }

  @Override
  public void saved() {
    source.saved(this);
  }

  @Override
  public long bytes() {
    return batch.bytes() * (toExclusive - from + 1) / (batch.size() + 1);
  }

  @Override
  public Origin origin(int index) {
    return batch.origin(index);
  }
}
