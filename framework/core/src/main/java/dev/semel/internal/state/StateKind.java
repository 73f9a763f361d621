package dev.semel.internal.state;

import java.util.Locale;

/**
 * What a state holds, and so how its cells are laid out. A state cannot be read as another kind,
 * unless that {@link #succeeds} it. The control topic has each state's {@link #text}, so no text
 * may ever change.
 */
public sealed interface StateKind {
  String text();

  Keys keys();

  /** Returns whether a state that was stored as another kind may go on as this one. */
  default boolean succeeds(String storedText) {
    return this == OtherJoin.FIRST && storedText.equals(OtherJoin.EVER.text());
  }

  /** What a state has to do with records' keys, which the checks of keys and of upgrades go by. */
  enum Keys {
    /** Its cells lie under the keys. */
    STORED,
    /** Likewise, and its step makes records from those keys, which then have no headers. */
    STORED_AND_EMITTED,
    /** Its step keeps the keys inside its cells, and makes records from them. */
    EMITTED,
    /** It has none, or it only serves another state. */
    NONE
  }

  /** Each cell is one value of the author's serde, which can be queried and migrated. */
  sealed interface Plain extends StateKind {}

  /** Returns whether a key has one cell, whose value a query returns as it is. */
  default boolean single() {
    return this == Declared.VALUE || this == StoredTable.ROWS;
  }

  /** The rows of a table that answers queries. */
  enum StoredTable implements Plain {
    ROWS;

    @Override
    public String text() {
      return "stored table";
    }

    @Override
    public Keys keys() {
      return Keys.STORED;
    }
  }

  /** The groups of a table, whose aggregate has the terms that {@code shape} lists. */
  record Groups(String shape) implements StateKind {
    @Override
    public String text() {
      return "grouped table of " + shape;
    }

    @Override
    public Keys keys() {
      return Keys.STORED_AND_EMITTED;
    }
  }

  /** The rows of a join of tables. {@code shape} says which join. */
  record TableJoin(String shape) implements StateKind {
    @Override
    public String text() {
      return "join of tables, " + shape;
    }

    @Override
    public Keys keys() {
      return Keys.STORED_AND_EMITTED;
    }
  }

  /** The states that an author declares. A running aggregate is a value. */
  enum Declared implements Plain {
    VALUE,
    MAP,
    LIST;

    @Override
    public String text() {
      return name().toLowerCase(Locale.ROOT);
    }

    @Override
    public Keys keys() {
      return Keys.STORED;
    }
  }

  /** The accumulators of tumbling, hopping or calendar windows of one {@code shape}. */
  record Frames(String shape) implements Plain {
    @Override
    public String text() {
      return "window of " + shape;
    }

    @Override
    public Keys keys() {
      return Keys.STORED_AND_EMITTED;
    }
  }

  /** Each key's open sessions. */
  record Sessions(long gapMillis) implements StateKind {
    @Override
    public String text() {
      return "session window with a gap of " + gapMillis + " ms";
    }

    @Override
    public Keys keys() {
      return Keys.STORED_AND_EMITTED;
    }
  }

  /** Each key's records of the last so many milliseconds. */
  record Sliding(long sizeMillis) implements StateKind {
    @Override
    public String text() {
      return "sliding window of " + sizeMillis + " ms";
    }

    @Override
    public Keys keys() {
      return Keys.STORED_AND_EMITTED;
    }
  }

  /** The state that has a join's own name. */
  sealed interface Join extends StateKind {
    @Override
    default Keys keys() {
      return Keys.STORED_AND_EMITTED;
    }
  }

  /** The log of an interval join's left side. */
  record JoinWithin(long beforeMillis, long afterMillis) implements Join {
    @Override
    public String text() {
      return "join within %d ms before and %d ms after".formatted(beforeMillis, afterMillis);
    }
  }

  /** As {@link JoinWithin}. It also awaits the right records that have no match. */
  record OuterJoinWithin(JoinWithin bounds) implements Join {
    @Override
    public String text() {
      return "outer " + bounds.text();
    }
  }

  /** The joins that have no parameter. */
  enum OtherJoin implements Join {
    AS_OF("join as of the record's time"),
    EVER("join with no bound in time"),
    FIRST("join to the first record");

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
    CALLS("step that makes calls", Keys.NONE),
    SORT("sort by event time", Keys.EMITTED),
    DEDUPLICATION("deduplication", Keys.STORED),
    TIMERS("timer", Keys.STORED_AND_EMITTED),
    EVENT_TIME_QUEUE("agenda in event time", Keys.NONE),
    WALL_CLOCK_QUEUE("agenda in wall clock", Keys.NONE),
    DEADLINES("deadline per key", Keys.NONE),
    JOIN_LOG("log of a join", Keys.NONE),
    JOIN_BUCKETS("buckets of a join", Keys.NONE),
    TABLE_CHANGES("last changes of a table", Keys.NONE),
    PAGES("pages of an aggregate", Keys.NONE),
    FRAME_SUMS("sums of a window's frames", Keys.NONE),
    OLDER_SESSIONS("older sessions", Keys.NONE),
    FAILED_ROWS("list of a table's dead letters", Keys.NONE),
    KEY_FORMS("form of the keys of change events", Keys.NONE),
    MARKS("list of the keys to compute", Keys.NONE),
    SHARES("share of each row in its group", Keys.STORED),
    MULTISETS("multisets of a table", Keys.NONE),
    REFERRED_ROWS("table that foreign keys refer to", Keys.STORED),
    COPIES("copies of referred rows", Keys.NONE),
    JOINED_ROWS("table that a flow is joined to", Keys.STORED),
    UPSTREAM_WATERMARKS("watermark per sender", Keys.NONE),
    PENDING_RECORDS("list of the records that wait for a call or a retry", Keys.NONE);

    private final String text;
    private final Keys keys;

    BuiltIn(String text, Keys keys) {
      this.text = text;
      this.keys = keys;
    }

    @Override
    public String text() {
      return text;
    }

    @Override
    public Keys keys() {
      return keys;
    }
  }
}
