package dev.semel.internal.window;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.aggregate.Accumulators;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.state.ValueCodec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/**
 * Stores each key's open sessions. A few lie together in the key's own cell; the benchmark is q11.
 * Once they are many or large, all but the latest move to the <em>older</em> ones. Those have a
 * cell each, in the order of their last times, and move back when a record or the watermark reaches
 * them.
 */
final class OpenSessions {
  private static final int MAX_AT_HAND = 64;
  private static final long NONE = TimerQueue.NEVER;

  static final class Session {
    long first;
    long last;
    Object accumulator;

    Session(long first, long last, Object accumulator) {
      this.first = first;
      this.last = last;
      this.accumulator = accumulator;
    }
  }

  /** A key's own cell. */
  static final class OfKey {
    /** In order of time. Older ones may lie before, between and after them. */
    private final List<Session> atHand = new ArrayList<>();

    /** The time of its live entry on the timer queue. */
    long armed = NONE;

    /** The least last time of an older session. */
    private long earliestOlder = NONE;

    /** No older session's last time is beyond this. */
    private long latestOlder;

    /** Returns the last time of its first session, or never. */
    long earliestLast() {
      return Math.min(earliestOlder, atHand.isEmpty() ? NONE : atHand.get(0).last);
    }

    /** Returns the place of the first session at hand that reaches this time. */
    private int reaching(long time) {
      int at = atHand.size();
      while (at > 0 && atHand.get(at - 1).last >= time) {
        at--;
      }
      return at;
    }
  }

  private final long gap;
  private final Accumulators accumulators;
  private final ValueCodec codec;
  private final Cells cells;
  private final Cells older;

  OpenSessions(
      WindowStep step,
      long gap,
      Accumulators accumulators,
      ValueCodec codec,
      OperatorContext context) {
    this.gap = gap;
    this.accumulators = accumulators;
    this.codec = codec;
    Serde<OfKey> all =
        Serdes.serdeFrom((topic, own) -> encode(own), (topic, bytes) -> decode(bytes));
    Serde<Session> one =
        Serdes.serdeFrom(
            (topic, session) -> encode(session), (topic, bytes) -> get(ByteBuffer.wrap(bytes)));
    StateSpec own = new StateSpec(step.name(), step.windows().kind(), all, null, null, 0);
    StateSpec moved = step.olderSessions();
    this.cells = context.state().cells(own);
    this.older =
        context.state().cells(new StateSpec(moved.name(), moved.kind(), one, null, null, 0));
    context.state().whenLarge(own, (key, sessions) -> shrink(key, (OfKey) sessions));
    context
        .state()
        .whenLarge(moved, (key, session) -> accumulators.shrink(((Session) session).accumulator));
  }

  @Nullable OfKey get(byte[] key) {
    return (OfKey) cells.at(key).get();
  }

  OfKey getOrAdd(byte[] key) {
    OfKey sessions = get(key);
    if (sessions == null) {
      sessions = new OfKey();
      cells.set(sessions);
    }
    return sessions;
  }

  void delete(byte[] key) {
    cells.at(key).set(null);
  }

  /** Returns the session that reaches over both times, merged from all within the gap of them. */
  Session over(byte[] key, OfKey sessions, long first, long last) {
    if (sessions.atHand.size() > MAX_AT_HAND) {
      moveOut(key, sessions);
    }
    for (Session near = olderFrom(key, sessions, first - gap);
        near != null && near.first - gap <= last;
        near = olderFrom(key, sessions, near.last + 1)) {
      moveBack(key, sessions, near.last);
    }
    List<Session> open = sessions.atHand;
    int at = sessions.reaching(first - gap);
    if (at == open.size() || open.get(at).first - gap > last) {
      open.add(at, new Session(first, last, codec.fresh()));
    }
    Session session = open.get(at);
    session.first = Math.min(session.first, first);
    session.last = Math.max(session.last, last);
    while (at + 1 < open.size() && open.get(at + 1).first - gap <= last) {
      Session later = open.remove(at + 1);
      session.last = Math.max(session.last, later.last);
      session.accumulator = accumulators.unite(session.accumulator, later.accumulator);
    }
    return session;
  }

  Session removeEarliest(byte[] key, OfKey sessions) {
    if (sessions.earliestLast() == sessions.earliestOlder) {
      moveBack(key, sessions, sessions.earliestOlder);
    }
    return sessions.atHand.remove(0);
  }

  /** Returns the session that holds a time, if there is one. No one may change it. */
  @Nullable Session holding(byte[] key, long time) {
    OfKey sessions = (OfKey) cells.at(key).peek();
    if (sessions == null) {
      return null;
    }
    int at = sessions.reaching(time);
    Session session =
        at < sessions.atHand.size() && sessions.atHand.get(at).first <= time
            ? sessions.atHand.get(at)
            : olderFrom(key, sessions, time);
    return session != null && session.first <= time ? session : null;
  }

  /** Returns the first older session that reaches this time. */
  private @Nullable Session olderFrom(byte[] key, OfKey sessions, long time) {
    return sessions.earliestOlder != NONE
            && time <= sessions.latestOlder
            && older.atFirstFrom(key, slotOf(Math.max(time, sessions.earliestOlder)))
        ? (Session) older.peek()
        : null;
  }

  private void moveBack(byte[] key, OfKey sessions, long last) {
    Session session = (Session) requireNonNull(older.at(key, slotOf(last)).peek());
    older.setInOrder(null);
    sessions.atHand.add(sessions.reaching(last), session);
    if (last == sessions.earliestOlder) {
      Session next = olderFrom(key, sessions, last + 1);
      sessions.earliestOlder = next == null ? NONE : next.last;
    }
  }

  private void moveOut(byte[] key, OfKey sessions) {
    List<Session> leaving = sessions.atHand.subList(0, sessions.atHand.size() - 1);
    for (Session session : leaving) {
      older.at(key, slotOf(session.last)).setInOrder(session);
      sessions.latestOlder =
          sessions.earliestOlder == NONE
              ? session.last
              : Math.max(sessions.latestOlder, session.last);
      sessions.earliestOlder = Math.min(sessions.earliestOlder, session.last);
    }
    leaving.clear();
  }

  private boolean shrink(byte[] key, OfKey sessions) {
    boolean several = sessions.atHand.size() > 1;
    if (several) {
      moveOut(key, sessions);
    }
    return (!sessions.atHand.isEmpty() && accumulators.shrink(sessions.atHand.get(0).accumulator))
        || several;
  }

  private static long slotOf(long last) {
    return last ^ Long.MIN_VALUE;
  }

  /**
   * The time of the live entry; each session at hand; and, if there are older ones, the two bounds
   * of those, which are shorter than any session.
   */
  private byte[] encode(OfKey sessions) {
    List<byte[]> each = sessions.atHand.stream().map(this::encode).toList();
    boolean anyOlder = sessions.earliestOlder != NONE;
    ByteBuffer bytes =
        ByteBuffer.allocate(
                (anyOlder ? 3 : 1) * Long.BYTES + each.stream().mapToInt(one -> one.length).sum())
            .putLong(sessions.armed);
    each.forEach(bytes::put);
    return (anyOlder ? bytes.putLong(sessions.earliestOlder).putLong(sessions.latestOlder) : bytes)
        .array();
  }

  /** Its first and last time, and its accumulator behind its length. */
  private byte[] encode(Session session) {
    byte[] accumulator = codec.encode(session.accumulator);
    ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES + PackedBytes.size(accumulator));
    PackedBytes.put(bytes.putLong(session.first).putLong(session.last), accumulator);
    return bytes.array();
  }

  private OfKey decode(byte[] stored) {
    ByteBuffer bytes = ByteBuffer.wrap(stored);
    OfKey sessions = new OfKey();
    sessions.armed = bytes.getLong();
    while (bytes.remaining() > 2 * Long.BYTES) {
      sessions.atHand.add(get(bytes));
    }
    if (bytes.hasRemaining()) {
      sessions.earliestOlder = bytes.getLong();
      sessions.latestOlder = bytes.getLong();
    }
    return sessions;
  }

  private Session get(ByteBuffer bytes) {
    return new Session(
        bytes.getLong(),
        bytes.getLong(),
        codec.decode(requireNonNull(PackedBytes.getBytes(bytes))));
  }
}
