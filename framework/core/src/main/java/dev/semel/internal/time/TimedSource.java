package dev.semel.internal.time;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.Origin;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Letter;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.Source;
import dev.semel.internal.operator.TaskClock;
import dev.semel.internal.operator.TopicSpec;
import dev.semel.internal.operator.Wiring;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Reads a topic with event time: moves the partition's watermark, and decides what is late. */
public final class TimedSource extends Source {
  private final TopicSpec topic;
  private final EventTimeSpec spec;

  private final TaskClock.Input input;
  private final Operator next;

  public TimedSource(TopicSpec topic, EventTimeSpec spec, Wiring wiring) {
    super(topic.name(), wiring);
    this.topic = topic;
    this.spec = spec;

    this.input = Objects.requireNonNull(wiring.clock().input(topic.name()));
    this.next = wiring.next();
  }

  @Override
  public void feed(InputBatch batch, int index) {
    wiring.enter();
    Object value = topic.decodeValue(batch, index);
    long time = Times.check("its event time", timeOf(value, batch.timestamp(index)));
    String reason = whyNot(time, input.watermark());
    if (reason == null) {
      next.accept(
          Item.read(
              topic, batch, index, batch.timestamp(index), time, batch.partition().partition()),
          value);
    } else {
      setAside(reason, time, requireNonNull(letterOf(batch, index)));
    }
  }

  @Override
  public boolean findsEventTime() {
    return true;
  }

  /** Its event time is not known yet, but is no less than this if it is on time. */
  @Override
  public long holdFor(Letter letter) {
    return input.watermark();
  }

  @Override
  public void resume(Letter letter, long floor) {
    wiring.enter();
    Object value = topic.decodeValue(letter.headers(), letter.valueCopy());
    long time = Times.check("its event time", timeOf(value, letter.timestamp()));
    if (letter.redriven() && time < floor) {
      throw tooLate();
    }
    String reason = whyNot(time, floor);
    if (reason == null) {
      next.accept(Item.resumed(topic, letter, time), value);
    } else {
      setAside(reason, time, letter);
    }
  }

  /** Returns why a record is set aside, or else moves the watermark by it. */
  private @Nullable String whyNot(long time, long floor) {
    if (time > wiring.clock().nowMillis() + spec.aheadMillis()) {
      if (spec.setAside() == null) {
        throw new Rejection(
            "its event time, %s, is more than %s ahead of the clock. EventTime.setAsideTo gives such records a topic"
                .formatted(Instant.ofEpochMilli(time), Duration.ofMillis(spec.aheadMillis())));
      }
      return "future";
    }
    input.heard(time - spec.disorderMillis());
    return time < floor ? "late" : null;
  }

  private long timeOf(@Nullable Object value, long timestamp) {
    ToLongFunction<Object> function = spec.timeOf();
    if (function == null) {
      if (timestamp < 0) {
        throw new Rejection("it has no timestamp to take its event time from");
      }
      return timestamp;
    }
    if (value != null) {
      return function.applyAsLong(value);
    }
    // A tombstone has no field, and its timestamp may be years from the others' event times.
    return input.watermark() == TimeStatus.NO_TIME
        ? Times.EARLIEST
        : input.watermark() + spec.disorderMillis();
  }

  private void setAside(String reason, long time, Letter letter) {
    input.countSetAside();
    String target = spec.setAside();
    if (target != null) {
      Origin origin = requireNonNull(letter.origin());
      Headers headers = TopicSpec.editable(letter.headers());
      add(headers, "semel.reason", reason);
      add(headers, "semel.topic", topic.name());
      add(headers, "semel.partition", origin.partition());
      add(headers, "semel.offset", origin.offset());
      add(headers, "semel.event-time", time);
      wiring
          .destination()
          .write(target, Item.NO_TIMESTAMP, letter.key(), letter.value(), headers.toArray());
    }
  }

  private static void add(Headers headers, String name, Object value) {
    headers.remove(name).add(name, value.toString().getBytes(UTF_8));
  }
}
