package dev.semel.internal.state;

import java.util.Locale;

/**
 * What a state holds, and so how its cells are laid out. A state cannot be read as another kind.
 * The control topic has each state's {@link #text}, so no text may ever change.
 */
public sealed interface StateKind {
  String text();

  /** Each cell is one value of the author's serde, which can be queried and migrated. */
  sealed interface Plain extends StateKind {}

  /** The states that an author declares. A running aggregate is a value. */
  enum Declared implements Plain {
    VALUE,
    MAP,
    LIST;

    @Override
    public String text() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The accumulators of tumbling, hopping or calendar windows of one {@code shape}. */
  record Frames(String shape) implements Plain {
    @Override
    public String text() {
      return "window of " + shape;
    }
  }

  /** Each key's open sessions. */
  record Sessions(long gapMillis) implements StateKind {
    @Override
    public String text() {
      return "session window with a gap of " + gapMillis + " ms";
    }
  }

  /** The state that has a join's own name. */
  sealed interface Join extends StateKind {}

  /** The log of an interval join's left side. */
  record JoinWithin(long beforeMillis, long afterMillis) implements Join {
    @Override
    public String text() {
      return "join within %d ms before and %d ms after".formatted(beforeMillis, afterMillis);
    }
  }

  /** The joins that have no parameter. */
  enum OtherJoin implements Join {
    AS_OF("join as of the record's time"),
    EVER("join with no bound in time");

    private final String text;

    OtherJoin(String text) {
      this.text = text;
    }

    @Override
    public String text() {
      return text;
    }
  }

  /** The other states whose cells a built-in step or the task lays out. */
  enum BuiltIn implements StateKind {
    /** It only reserves the step's name. The records are with all others that are pending. */
    CALLS("step that makes calls"),
    SORT("sort by event time"),
    DEDUPLICATION("deduplication"),
    TIMERS("timer"),
    EVENT_TIME_QUEUE("agenda in event time"),
    WALL_CLOCK_QUEUE("agenda in wall clock"),
    DEADLINES("deadline per key"),
    JOIN_LOG("log of a join"),
    JOIN_BUCKETS("buckets of a join"),
    TABLE_CHANGES("last changes of a table"),
    UPSTREAM_WATERMARKS("watermark per sender"),
    PENDING_RECORDS("list of the records that wait for a call or a retry");

    private final String text;

    BuiltIn(String text) {
      this.text = text;
    }

    @Override
    public String text() {
      return text;
    }
  }
}
