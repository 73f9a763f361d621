package dev.semel.internal.operator;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Letter;
import dev.semel.internal.model.TimeStatus;
import org.jspecify.annotations.Nullable;

/** Starts one input topic's records through the steps. */
public abstract class Source extends Segment {
  private static final String KIND = "topic";

  /** Null for an input without event time. */
  private final @Nullable InputClock clock;

  protected Source(String topic, Wiring wiring) {
    super(KIND, topic, wiring);
    this.clock = wiring.clock().input(topic);

    wiring.shop().alarms.order(this);
  }

  static String nameFor(String topic) {
    return KIND + " " + topic;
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
   * Takes a record in place of feeding it. Time moves as if it were fed, so that what follows it
   * does not depend on whether it waits. Returns null as {@link #letterOf} does.
   */
  public @Nullable Waiter detach(InputBatch batch, int index) {
    Letter letter = letterOf(batch, index);
    return letter == null ? null : new Waiter(this, letter, position());
  }

  /** Returns the position of the next record. */
  protected final long position() {
    return clock == null ? NO_HOLD : clock.watermark();
  }

  /** Returns whether an entry must fire before a record at this position. */
  protected final boolean awaitsEntryBefore(long position) {
    return wiring.shop().alarms.firstDueOf(wiring.route().awaited()) < position;
  }

  @Override
  public Waiter redriven(Letter letter) {
    return new Waiter(this, super.redriven(letter).letter, position());
  }

  /** Returns whether {@link #lookAhead} must come before the next record. */
  public boolean wantsLookAhead() {
    return false;
  }

  /**
   * Lets a record that is yet to be fed confirm the one before it, so that timers can fire between.
   */
  public void lookAhead(InputBatch batch, int index) {}

  /**
   * Feeds a record, unless something that comes before it waits: a retry of its key, or a timer. It
   * then waits too.
   */
  public final void admit(InputBatch batch, int index) {
    WaitingRoom room = wiring.shop().room();
    Waiter behind =
        room != null
                && !room.isEmpty()
                && ((room.anyRetrying() && room.has(this, batch.key(index)))
                    || wiring.shop().alarms.precede(this))
            ? detach(batch, index)
            : null;
    if (behind == null) {
      feed(batch, index);
    } else {
      wiring.room().add(behind);
    }
  }
}
