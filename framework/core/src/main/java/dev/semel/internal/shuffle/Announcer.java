package dev.semel.internal.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.Destination;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Workshop;
import dev.semel.internal.state.Agenda;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Tells every partition of a task's shuffles its watermark. With as many senders as partitions that
 * is the square of their number in records, so it is done only so often.
 */
public final class Announcer {
  /** What {@link #nanosUntilDue} returns if there is nothing to tell. */
  public static final long NOTHING = Long.MAX_VALUE;

  private static final long MIN_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long GAP_PER_RECORD_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final List<ShuffleTopic> shuffles;
  private final Workshop shop;
  private final Destination destination;
  private final long gapNanos;
  private long told = TimeStatus.NO_TIME;
  private boolean toldClosed;
  private long nextNanos;

  /** {@code shuffles} are those with event time. */
  public Announcer(
      List<ShuffleTopic> shuffles, Workshop shop, Destination destination, long nowNanos) {
    this.shuffles = shuffles;
    this.shop = shop;
    this.destination = destination;
    this.gapNanos =
        Math.max(
            MIN_GAP_NANOS,
            GAP_PER_RECORD_NANOS * shuffles.stream().mapToInt(ShuffleTopic::partitions).sum());
    this.nextNanos = nowNanos;
  }

  /** It never passes an entry that has not fired, whose results are still to come. */
  private long watermark() {
    return Math.min(shop.clock.watermark(), shop.alarms.nextEventTime());
  }

  private boolean closed() {
    return shop.clock.closed() && shop.alarms.nextEventTime() == Agenda.NEVER;
  }

  public long nanosUntilDue(long nowNanos) {
    if (shuffles.isEmpty() || toldClosed) {
      return NOTHING;
    }
    return closed() ? 0 : watermark() > told ? Math.max(0, nextNanos - nowNanos) : NOTHING;
  }

  /** Call it at a cut, when all other records are written and nothing can be undone any more. */
  public void announceIfDue(long nowNanos) {
    if (nanosUntilDue(nowNanos) > 0) {
      return;
    }
    told = watermark();
    toldClosed = closed();
    nextNanos = nowNanos + gapNanos;
    String stage = shop.task.stage();
    byte[] name = stage.getBytes(UTF_8);
    byte[] value =
        Envelope.begin(
                Envelope.WATERMARK, shop.task.partition(), told, 1 + Integer.BYTES + name.length)
            .put((byte) (toldClosed ? 1 : 0))
            .putInt(shop.surroundings.tasks(stage))
            .put(name)
            .array();
    for (ShuffleTopic shuffle : shuffles) {
      for (int partition = 0; partition < shuffle.partitions(); partition++) {
        destination.write(shuffle, partition, null, value, Item.NO_HEADERS);
      }
    }
  }
}
