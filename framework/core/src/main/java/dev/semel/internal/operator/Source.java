package dev.semel.internal.operator;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Letter;
import dev.semel.internal.model.TimeStatus;
import org.jspecify.annotations.Nullable;

/** Starts one input topic's records through the steps. */
public abstract class Source extends Segment {
  protected Source(String topic, Wiring wiring) {
    super("topic", topic, wiring);
  }

  public abstract void feed(InputBatch batch, int index);

  /** Returns null for what stands for no one record, such as a watermark. */
  public @Nullable Letter letterOf(InputBatch batch, int index) {
    return Letter.of(
        name,
        batch,
        index,
        batch.value(index),
        batch.timestamp(index),
        TimeStatus.NO_TIME,
        batch.partition().partition());
  }

  /**
   * Feeds a record, unless an earlier one with its key waits for a retry; it then waits behind
   * that.
   */
  public final void admit(InputBatch batch, int index) {
    WaitingRoom room = wiring.shop().room();
    Letter behind =
        room != null && room.anyRetrying() && room.has(this, batch.key(index))
            ? letterOf(batch, index)
            : null;
    if (behind == null) {
      feed(batch, index);
    } else {
      wiring.room().add(new Waiter(this, behind, holdFor(behind)));
    }
  }

  @Override
  final boolean mayFeed(int step) {
    return true;
  }
}
