package dev.semel.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.Origin;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Stands where records become a table's rows, and keeps a redrive from bringing back an older one.
 *
 * <p>A dead letter leaves a cell under its key. That has, for each topic, the first and the last
 * place of the key's dead letters that no later record has replaced. A redriven record goes on only
 * from within those. While there is no such cell, this costs nothing.
 */
public final class FailedRows implements Operator {
  private static final byte[] NO_KEY = {};

  /** Enough for the rows of a pack. */
  private static final int ROW_BITS = 11;

  /**
   * A rescale takes a key to a partition whose offsets may be lower, so its generation counts
   * first.
   */
  private static final int GENERATION_SHIFT = 54;

  /** The slot of the cell that says how many keys have one. */
  static final long COUNT = 0;

  /** {@code segment} is where the last one has failed. */
  private record Places(long first, long last, String segment) {}

  private final boolean keyless;
  private final OperatorContext context;
  private final Cells cells;
  private final int generation;

  /** Null unless some redriven records have no place. */
  private final @Nullable RowTimes times;

  private final Operator next;

  /** How many keys have a cell, or -1 until that is read. */
  private long keys = -1;

  /** The redriven record that went on last. It may make several rows. */
  private @Nullable PendingRecord admitted;

  /** {@code keyless} says whether a record without a key is a later step's to refuse. */
  public FailedRows(StateSpec state, boolean keyless, OperatorContext context) {
    this.keyless = keyless;
    this.context = context;
    this.cells = context.state().cells(state);
    this.times = context.route().redrivesByTime() ? new RowTimes(cells) : null;
    this.next = context.next();
    this.generation = context.task().pipeline.generation(context.task().id.stage());
    context
        .task()
        .onDeadLetter(
            waiter -> {
              if (context.route().direct().get(waiter.segment.step())) {
                note(waiter.pendingRecord);
              }
            });
  }

  public static StateSpec state(String table) {
    return StateSpec.serving(table, "failed", StateKind.BuiltIn.FAILED_ROWS);
  }

  private void note(PendingRecord dead) {
    byte[] key = dead.key();
    Origin origin = dead.origin();
    if (key != null && (origin != null || (times == null && !dead.call().isEmpty()))) {
      Map<String, Places> failed = read(key);
      long place = placeOf(origin, dead.timestamp(), dead);
      failed.merge(
          topicOf(origin),
          new Places(place, place, dead.segment()),
          (one, other) ->
              new Places(
                  Math.min(one.first, place),
                  Math.max(one.last, place),
                  place < one.last ? one.segment : other.segment));
      write(key, failed);
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void accept(RecordContext record, @Nullable Object value) {
    byte[] key = record.sourceKey();
    if (key == null && !keyless) {
      throw new Rejection("it has no key, and a row of a table needs one")
          .within(Rejection.Scope.NO_RETRY);
    }
    PendingRecord entered = record.pendingRecord();
    boolean redriven = (entered == null || entered != admitted) && context.redriven(record);
    if (key != null) {
      boolean newest =
          (redriven && times != null && record.origin() == null)
              ? times.supersededBy(key, record)
              : (!redriven && keys() == 0) || supersedes(key, record, redriven);
      if (!newest) {
        return;
      }
      if (times != null) {
        times.note(key, record, value == null);
      }
    }
    admitted = entered;
    next.accept(record, value);
  }

  /**
   * Returns whether the record is the newest of its key, and forgets the dead letters before it.
   */
  private boolean supersedes(byte[] key, RecordContext record, boolean redriven) {
    Origin origin = record.origin();
    Map<String, Places> failed = read(key);
    Places own = failed.get(topicOf(origin));
    long place = placeOf(origin, record.timestamp(), record.pendingRecord());
    if (redriven && (own == null || place < own.first)) {
      return false;
    }
    if (!failed.isEmpty()) {
      Places left = own == null ? null : leftAfter(own, place, record.pendingRecord(), redriven);
      write(key, left == null ? Map.of() : Map.of(topicOf(origin), left));
    }
    return true;
  }

  /** Returns the dead letters that are newer than a record which goes on, or null for none. */
  private static @Nullable Places leftAfter(
      Places dead, long place, @Nullable PendingRecord entered, boolean redriven) {
    if (entered != null && !entered.call().isEmpty()) {
      if (redriven) {
        // One record may make several calls, and those have one place.
        return new Places(place, dead.last, dead.segment);
      }
      if (entered.segment().equals(dead.segment)) {
        return null; // A key has one call at a time, so this one came later, whatever its place.
      }
    }
    // An earlier record than a dead letter may still come, if it has waited for a call.
    return place >= dead.last
        ? null
        : new Places(Math.max(dead.first, place + 1), dead.last, dead.segment);
  }

  private static String topicOf(@Nullable Origin origin) {
    return origin == null ? "" : origin.topic();
  }

  /** What no one record has made goes by its time, if it has one. */
  private long placeOf(@Nullable Origin origin, long timestamp, @Nullable PendingRecord entered) {
    if (origin == null) {
      return timestamp;
    }
    long own = entered == null ? generation : entered.generationOr(generation);
    return ((own - 1) << GENERATION_SHIFT) + (origin.offset() << ROW_BITS) + origin.row();
  }

  private Map<String, Places> read(byte[] key) {
    Map<String, Places> failed = new TreeMap<>();
    for (ByteReader in = new ByteReader(requireNonNullElse(cells.at(key).bytes(), NO_KEY));
        in.hasMore(); ) {
      failed.put(
          new String(in.requireBytes(), UTF_8),
          new Places(in.getNumber(), in.getNumber(), new String(in.requireBytes(), UTF_8)));
    }
    return failed;
  }

  private void write(byte[] key, Map<String, Places> failed) {
    ByteWriter out = new ByteWriter();
    failed.forEach(
        (topic, places) ->
            out.putBytes(topic.getBytes(UTF_8))
                .putNumber(places.first)
                .putNumber(places.last)
                .putBytes(places.segment.getBytes(UTF_8)));
    keys = keys() + (failed.isEmpty() ? 0 : 1) - (cells.at(key).exists() ? 1 : 0);
    cells.set(failed.isEmpty() ? null : out.toArray());
    cells.at(NO_KEY, COUNT).set(keys == 0 ? null : out.clear().putNumber(keys).toArray());
  }

  private long keys() {
    if (keys < 0) {
      byte[] count = cells.at(NO_KEY, COUNT).bytes();
      keys = count == null ? 0 : new ByteReader(count).getNumber();
    }
    return keys;
  }

  @Override
  public void rollBack() {
    keys = -1;
    admitted = null;
  }
}
