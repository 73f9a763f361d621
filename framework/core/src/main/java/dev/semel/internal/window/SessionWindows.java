package dev.semel.internal.window;

import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.StepTimers;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.record.OutOfOrder;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.state.ValueCodec;
import dev.semel.internal.time.Times;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/**
 * Session windows. A key's open sessions are in one cell, in order, and a record merges those that
 * it is within the gap of.
 *
 * <p>The key has one live entry on the timer queue, no later than its first session's end. A record
 * that only lengthens a session adds none: the entry fires, finds nothing to close, and is set
 * again.
 */
final class SessionWindows implements Operator {
  private static final class Session {
    long first;
    long last;
    Object accumulator;

    Session(long first, long last, Object accumulator) {
      this.first = first;
      this.last = last;
      this.accumulator = accumulator;
    }
  }

  private static final class Sessions {
    final List<Session> open = new ArrayList<>();
    long stepTimers = TimerQueue.NEVER;
  }

  private final WindowStep step;
  private final Fold fold;
  private final long gap;
  private final OperatorContext context;
  private final ValueCodec codec;
  private final Cells cells;
  private final TimerQueue timerQueue;
  private final @Nullable EarlyUpdates early;

  /** The sessions that have had their early result in this cut. */
  private final Set<Session> told = new HashSet<>();

  SessionWindows(WindowStep step, long gap, OperatorContext context) {
    this.step = step;
    this.fold = step.fold();
    this.gap = gap;
    this.context = context;
    this.codec = fold.codec(context, step.name());
    Serde<Sessions> serde =
        Serdes.serdeFrom((topic, all) -> encode(all), (topic, bytes) -> decode(bytes));
    this.cells =
        context
            .state()
            .cells(new StateSpec(step.name(), step.windows().kind(), serde, null, null, 0));
    this.timerQueue =
        context
            .task()
            .timers
            .create(
                context,
                TimerService.Domain.EVENT_TIME,
                step.timerQueue(),
                StepTimers.Kind.SESSION,
                this::close,
                this::detach,
                this::deliver);
    this.early = step.early() ? new EarlyUpdates(context) : null;
    context.onPartial(step.name(), this::acceptPartial);
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    if (record.behind()) {
      refuse(record);
      return;
    }
    Session session = open(record, record.eventTime());
    session.accumulator = fold.add(session.accumulator, value);
  }

  private void acceptPartial(RecordContext record, byte[] partial) {
    Timeliness timeliness =
        Timeliness.of(WindowSpec.Session.firstOf(partial), context.horizon().floor(), null);
    if (record.behind() || timeliness != null) {
      refuse(
          record.behind()
              ? record
              : record.placed(
                  record.position(),
                  OutOfOrder.of(
                      PendingRecord.ofPart(
                          record.sourceKey(), partial, record.eventTime(), timeliness))));
      return;
    }
    Session session = open(record, WindowSpec.Session.firstOf(partial));
    session.accumulator = fold.merge(session.accumulator, accumulatorOf(partial));
  }

  /** Any record that is behind may belong to a session that has closed. */
  private void refuse(RecordContext record) {
    context.refuse(record);
  }

  /** Returns the session that reaches at least from {@code first} to the record's time. */
  private Session open(RecordContext record, long first) {
    byte[] key = KeyScope.require(record.sourceKey());
    Sessions sessions = (Sessions) cells.at(key).get();
    if (sessions == null) {
      sessions = new Sessions();
      cells.set(sessions);
    }
    Session session = sessionFor(sessions.open, first, record.eventTime());
    arm(key, sessions);
    if (early != null) {
      early.note(key, session.first);
    }
    return session;
  }

  private Session sessionFor(List<Session> open, long first, long last) {
    int at = open.size();
    while (at > 0 && open.get(at - 1).last + gap >= first) {
      at--;
    }
    if (at == open.size() || open.get(at).first - gap > last) {
      open.add(at, new Session(first, last, codec.fresh()));
    }
    Session session = open.get(at);
    session.first = Math.min(session.first, first);
    session.last = Math.max(session.last, last);
    while (at + 1 < open.size() && open.get(at + 1).first - gap <= last) {
      Session later = open.remove(at + 1);
      session.last = Math.max(session.last, later.last);
      session.accumulator = fold.merge(session.accumulator, later.accumulator);
    }
    return session;
  }

  private void arm(byte[] key, Sessions sessions) {
    long due = sessions.open.get(0).last + gap;
    if (due < sessions.stepTimers) {
      sessions.stepTimers = due;
      timerQueue.add(due, key, Times.NO_NOTE);
    }
  }

  private void close(long time, byte[] key, byte[] note) {
    Session ended = takeEnded(time, key);
    if (ended != null) {
      step.emit(context, key, ended.first, time, time, ended.accumulator, true);
    }
  }

  private byte @Nullable [] detach(long time, byte[] key, byte[] note) {
    Session ended = takeEnded(time, key);
    return ended == null
        ? null
        : WindowSpec.Session.part(ended.first, codec.encode(ended.accumulator));
  }

  private void deliver(long time, byte[] key, byte[] detached) {
    step.emit(
        context,
        key,
        WindowSpec.Session.firstOf(detached),
        time,
        time,
        accumulatorOf(detached),
        true);
  }

  private Object accumulatorOf(byte[] part) {
    return codec.decode(WindowSpec.Session.accumulatorOf(part));
  }

  private @Nullable Session takeEnded(long time, byte[] key) {
    Sessions sessions = (Sessions) cells.at(key).get();
    if (sessions == null || sessions.stepTimers != time) {
      return null;
    }
    Session ended = sessions.open.get(0).last + gap == time ? sessions.open.remove(0) : null;
    sessions.stepTimers = TimerQueue.NEVER;
    if (sessions.open.isEmpty()) {
      cells.set(null);
    } else {
      arm(key, sessions);
    }
    return ended;
  }

  @Override
  public void beforeSavepoint() {
    if (early != null) {
      context.task().cause.set(context.horizon().position(), null);
      early.release(this::emitEarly);
      told.clear();
    }
  }

  private void emitEarly(byte[] key, long within) {
    Sessions sessions = context.horizon().closed() ? null : (Sessions) cells.at(key).peek();
    for (Session session : sessions == null ? List.<Session>of() : sessions.open) {
      long end = session.last + gap;
      if (session.first <= within
          && within <= session.last
          && end >= context.horizon().watermark()
          && told.add(session)) {
        step.emit(
            context,
            key,
            session.first,
            end,
            end,
            fold.snapshot(session.accumulator, codec),
            false);
      }
    }
  }

  @Override
  public void rollBack() {
    if (early != null) {
      early.clear();
      told.clear();
    }
  }

  /** The time of the live entry; then for each session its first and last time and accumulator. */
  private byte[] encode(Sessions sessions) {
    List<byte[]> accumulators =
        sessions.open.stream().map(session -> codec.encode(session.accumulator)).toList();
    int size =
        Long.BYTES
            + accumulators.stream().mapToInt(one -> 2 * Long.BYTES + PackedBytes.size(one)).sum();
    ByteBuffer bytes = ByteBuffer.allocate(size).putLong(sessions.stepTimers);
    for (int i = 0; i < accumulators.size(); i++) {
      Session session = sessions.open.get(i);
      PackedBytes.put(bytes.putLong(session.first).putLong(session.last), accumulators.get(i));
    }
    return bytes.array();
  }

  private Sessions decode(byte[] stored) {
    ByteBuffer bytes = ByteBuffer.wrap(stored);
    Sessions sessions = new Sessions();
    sessions.stepTimers = bytes.getLong();
    while (bytes.hasRemaining()) {
      sessions.open.add(
          new Session(
              bytes.getLong(),
              bytes.getLong(),
              codec.decode(Objects.requireNonNull(PackedBytes.getBytes(bytes)))));
    }
    return sessions;
  }
}
