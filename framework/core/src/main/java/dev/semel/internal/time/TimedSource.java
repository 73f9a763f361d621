package dev.semel.internal.time;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.json.JsonSerde;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Letter;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.operator.InputClock;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.Source;
import dev.semel.internal.operator.Straggler;
import dev.semel.internal.operator.TopicSpec;
import dev.semel.internal.operator.Waiter;
import dev.semel.internal.operator.Wiring;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a topic with event time: moves the partition's watermark, and marks what is behind it. */
public final class TimedSource extends Source {

  private final TopicSpec topic;
  private final EventTimeSpec spec;
  private final InputClock input;
  private final RecordTimes times;
  private final WritingTime written;
  private final Operator next;

  public TimedSource(TopicSpec topic, EventTimeSpec spec, Wiring wiring) {
    super(topic.name(), wiring);
    this.topic = topic;
    this.spec = spec;
    this.input = Objects.requireNonNull(wiring.clock().input(topic.name()));
    this.times = new RecordTimes(topic, spec, input, wiring.clock());
    this.written = new WritingTime(input, wiring.clock());
    this.next = wiring.next();
  }

  @Override
  public void feed(InputBatch batch, int index) {
    wiring.enter();
    Object value = topic.decodeValue(batch, index);
    long timestamp = batch.timestamp(index);
    long time = times.of(value, batch, index);
    if (tooFarAhead(time)) {
      setAside(requireNonNull(letterOf(batch, index)), time);
      return;
    }
    boolean jumped = confirmClaim(times.undated(value), time, timestamp);
    long position = position();
    Timeliness timeliness = hear(times.undated(value), time, timestamp);
    if (jumped && mustFollowTimers(position)) {
      Letter letter = requireNonNull(letterOf(batch, index)).timed(time, timeliness);
      wiring.room().add(new Waiter(this, letter, position));
      return;
    }
    Straggler straggler =
        timeliness == null
            ? null
            : Straggler.of(requireNonNull(letterOf(batch, index)).timed(time, timeliness));
    next.accept(
        Item.read(topic, batch, index, timestamp, time, batch.partition().partition())
            .placed(position, straggler),
        value);
  }

  @Override
  public Waiter detach(InputBatch batch, int index) {
    wiring.enter();
    Letter letter = requireNonNull(letterOf(batch, index));
    boolean undated = false;
    long time = batch.notedTime(index);
    try {
      if (time == TimeStatus.NO_TIME) {
        Object value = topic.decodeValue(batch, index);
        undated = times.undated(value);
        time = times.of(value, batch, index);
      }
    } catch (RuntimeException e) {
      return hopeless(e)
          ? new Waiter(this, letter, NO_HOLD)
          : new Waiter(
              this,
              letter.timed(TimeStatus.NO_TIME, new Timeliness(input.floor(), false, null)),
              position());
    }
    if (tooFarAhead(time)) {
      return new Waiter(this, letter, NO_HOLD);
    }
    return read(letter, undated, time);
  }

  /** Moves time by a record that is to wait. */
  private Waiter read(Letter letter, boolean undated, long time) {
    confirmClaim(undated, time, letter.timestamp());
    long position = position();
    return new Waiter(this, letter.timed(time, hear(undated, time, letter.timestamp())), position);
  }

  /** Returns whether the record is at fault, so that no retry would find its time. */
  private boolean hopeless(RuntimeException failure) {
    return failure instanceof Rejection own
        && (own.getCause() == null || topic.values() instanceof JsonSerde);
  }

  @Override
  protected boolean stopsInput(Waiter waiter) {
    return waiter.letter.eventTime() == TimeStatus.NO_TIME
        && waiter.hold != NO_HOLD
        && !waiter.letter.redriven();
  }

  /** Its time is found anew, since it may be that which has been mended. */
  @Override
  public Waiter redriven(Letter letter) {
    return new Waiter(
        this,
        letter.timed(TimeStatus.NO_TIME, new Timeliness(input.floor(), false, null)),
        position());
  }

  @Override
  public void resume(Letter letter, long position) {
    wiring.enter();
    Object value = topic.decodeValue(letter.headers(), letter.valueCopy());
    if (letter.eventTime() != TimeStatus.NO_TIME) {
      next.accept(Item.resumed(topic, letter, position), value);
      return;
    }
    long time = times.of(value, letter.timestamp());
    if (tooFarAhead(time)) {
      setAside(letter, time);
      return;
    }
    Timeliness then = letter.timeliness();
    if (then != null && !letter.redriven() && !wiring.room().has(this, letter.key())) {
      // It has stopped the input, so it is read only now. It then waits as any record that was
      // read: a failure of its steps must not undo what it does to time, and timers may come first.
      wiring.room().add(read(letter, times.undated(value), time));
      return;
    }
    long floor = then != null ? then.watermark() : position != NO_HOLD ? position : input.floor();
    long place = Math.min(position, position());
    Timeliness timeliness =
        times.undated(value)
            ? new Timeliness(floor, true, spec.setAside())
            : Timeliness.of(time, floor, spec.setAside());
    if (!letter.redriven()) {
      hear(times.undated(value), time, letter.timestamp());
    }
    next.accept(Item.resumed(topic, letter.timed(time, timeliness), place), value);
  }

  @Override
  public boolean wantsLookAhead() {
    TimeStatus.Claim claim = input.claim();
    return claim != null && !claim.fast() && wiring.shop().alarms.strict();
  }

  @Override
  public void lookAhead(InputBatch batch, int index) {
    wiring.enter();
    try {
      Object value = topic.decodeValue(batch, index);
      long time = times.of(value, batch, index);
      if (!tooFarAhead(time)) {
        confirmClaim(times.undated(value), time, batch.timestamp(index));
      }
    } catch (RuntimeException e) {
      // It confirms nothing, and fails again when it is fed.
    }
  }

  /**
   * Lets a record confirm the jump before it, and returns whether there was one. That counts
   * towards the record's own position.
   */
  private boolean confirmClaim(boolean undated, long time, long timestamp) {
    if (input.claim() == null || undated) {
      return false;
    }
    input.confirm(watermarkFor(time, timestamp));
    return true;
  }

  /** Timers are due here only if the look ahead has failed, which a retry may have been for. */
  private boolean mustFollowTimers(long position) {
    return wiring.shop().room() != null && awaitsEntryBefore(position);
  }

  /** Moves the watermark by a record, and returns what later steps must know of it. */
  private @Nullable Timeliness hear(boolean undated, long time, long timestamp) {
    if (undated) {
      return new Timeliness(input.floor(), true, spec.setAside());
    }
    long to = watermarkFor(time, timestamp);
    input.confirm(to);
    Timeliness timeliness = Timeliness.of(time, input.floor(), spec.setAside());
    input.heard(to, written.bound(time, timestamp) > wiring.clock().nowMillis());
    written.heard(time, timestamp);
    return timeliness;
  }

  /** Nothing can have happened after it was written, nor after now. */
  private long watermarkFor(long time, long timestamp) {
    return Math.min(written.bound(time, timestamp), wiring.clock().nowMillis())
        - spec.disorderMillis();
  }

  private boolean tooFarAhead(long time) {
    return time > wiring.clock().nowMillis() + spec.aheadMillis();
  }

  private void setAside(Letter letter, long time) {
    String target = spec.setAside();
    if (target == null) {
      throw new Rejection(
          "its event time, %s, is more than %s ahead of the clock. EventTime.setAsideTo gives such records a topic"
              .formatted(Instant.ofEpochMilli(time), Duration.ofMillis(spec.aheadMillis())));
    }
    wiring.shop().late.addFuture(target, letter, time);
  }
}
