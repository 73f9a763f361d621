package dev.semel.internal.join;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.OutOfOrder;
import dev.semel.internal.record.RecordContext;
import java.nio.ByteBuffer;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams with no bound in time. A record meets those of the other side that are there,
 * and is stored for those to come. A key has one bucket for each side. Where only the first right
 * record counts, the left bucket goes as that comes.
 *
 * <p>A pair is as far behind as either of its records was, whichever came first. So one that was
 * behind is stored with its {@link Timeliness}, after a zero, with which no value begins.
 */
final class EverJoin extends JoinOperator {
  private static final long LEFT = 0;
  private static final long RIGHT = 1;
  private static final byte BEHIND = 0;

  private final OperatorContext context;
  private final boolean firstOnly;
  private final Pairs pairs;
  private final Buckets buckets;

  EverJoin(JoinStep step, JoinSpec.Ever spec, OperatorContext context) {
    super(step, context);
    this.firstOnly = spec.firstOnly();
    this.context = context;
    this.pairs = new Pairs(step, context);
    this.buckets = new Buckets(context.state().cells(step.cells()));
  }

  @Override
  void left(RecordContext record, byte[] key, @Nullable Object value) {
    // Also if it is not stored: whether a record fails must not depend on which came first.
    byte[] encoded = pairs.encodeLeft(value);
    Buckets.Match match = judged(record, key, pairs.withLeft(key, record.eventTime(), value));
    if (firstOnly && findFirstRight(key, match)) {
      return;
    }
    buckets.add(key, LEFT, record.eventTime(), stored(record, encoded));
    if (!firstOnly) {
      findAll(key, RIGHT, match);
    }
  }

  @Override
  void right(RecordContext record, byte[] key, @Nullable Object value) {
    if (firstOnly && (value == null || findFirstRight(key, (time, bytes, from, to) -> {}))) {
      return;
    }
    buckets.add(key, RIGHT, record.eventTime(), stored(record, pairs.encodeRight(value)));
    Buckets.Match match = judged(record, key, pairs.withRight(key, record.eventTime(), value));
    if (findAll(key, LEFT, match) && firstOnly) {
      buckets.delete(key, LEFT);
    }
  }

  private static byte[] stored(RecordContext record, byte[] value) {
    if (!record.behind()) {
      return value;
    }
    byte[] timeliness = requireNonNull(record.timeliness()).encode();
    return ByteBuffer.allocate(1 + timeliness.length + value.length)
        .put(BEHIND)
        .put(timeliness)
        .put(value)
        .array();
  }

  /** The side may have more records, and tombstones, from when all were kept. */
  private boolean findFirstRight(byte[] key, Buckets.Match match) {
    return buckets.has(key, RIGHT) && buckets.findFirst(key, RIGHT, EverJoin::hasValue, match);
  }

  private static boolean hasValue(ByteBuffer stored) {
    if (stored.hasRemaining() && stored.get() == BEHIND) {
      Timeliness.decode(stored);
      return stored.hasRemaining();
    }
    return stored.limit() > 0;
  }

  /** Returns whether the side has any record. */
  private boolean findAll(byte[] key, long side, Buckets.Match match) {
    return buckets.find(key, side, Long.MIN_VALUE, Long.MAX_VALUE, match);
  }

  /** Returns a match that first tells the task how far behind each pair is. */
  private Buckets.Match judged(RecordContext record, byte[] key, Buckets.Match match) {
    BitSet refusedBy = new BitSet(0);
    return (time, bytes, from, to) -> {
      OutOfOrder outOfOrder = record.behind() ? record.outOfOrder() : null;
      int valueAt = from;
      if (from < to && bytes[from] == BEHIND) {
        ByteBuffer stored = ByteBuffer.wrap(bytes, from + 1, to - from - 1);
        Timeliness theirs = Timeliness.decode(stored);
        valueAt = stored.position();
        outOfOrder =
            outOfOrder == null
                ? new OutOfOrder(theirs, pendingRecordOf(record, key, stored), refusedBy)
                : outOfOrder.with(
                    requireNonNull(Timeliness.later(outOfOrder.timeliness(), theirs)));
      }
      context.task().cause.set(record.position(), outOfOrder);
      match.found(time, bytes, valueAt, to);
    };
  }

  /**
   * Returns what is set aside if a pair is late. A firing has no record, so the stored one stands
   * in.
   */
  private PendingRecord pendingRecordOf(RecordContext record, byte[] key, ByteBuffer stored) {
    PendingRecord entered = context.task().pendingRecordOf(record);
    return entered != null
        ? entered
        : PendingRecord.ofPart(key, PackedBytes.rest(stored), record.eventTime(), null);
  }
}
