package dev.semel.internal.time;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.model.InputBatch;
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
public final class TimedSource implements Source {
  private final TopicSpec topic;
  private final EventTimeSpec spec;
  private final Wiring wiring;
  private final TaskClock.Input input;
  private final Operator next;

  public TimedSource(TopicSpec topic, EventTimeSpec spec, Wiring wiring) {
    this.topic = topic;
    this.spec = spec;
    this.wiring = wiring;
    this.input = Objects.requireNonNull(wiring.clock().input(topic.name()));
    this.next = wiring.next();
  }

  @Override
  public void feed(InputBatch batch, int index) {
    wiring.enter();
    Object value = topic.decodeValue(batch.headers(index), batch.value(index));
    long time = Times.check("its event time", timeOf(value, batch.timestamp(index)));
    if (time > wiring.clock().nowMillis() + spec.aheadMillis()) {
      if (spec.setAside() == null) {
        throw new Rejection(
            "its event time, %s, is more than %s ahead of the clock. EventTime.setAsideTo gives such records a topic"
                .formatted(Instant.ofEpochMilli(time), Duration.ofMillis(spec.aheadMillis())));
      }
      setAside("future", time, batch, index);
    } else if (time < input.watermark()) {
      input.heard(TimeStatus.NO_TIME);
      setAside("late", time, batch, index);
    } else {
      input.heard(time - spec.disorderMillis());
      next.accept(
          Item.read(
              topic, batch, index, batch.timestamp(index), time, batch.partition().partition()),
          value);
    }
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

  private void setAside(String reason, long time, InputBatch batch, int index) {
    input.countSetAside();
    String target = spec.setAside();
    if (target != null) {
      Headers headers = TopicSpec.editable(batch.headers(index));
      add(headers, "semel.reason", reason);
      add(headers, "semel.topic", topic.name());
      add(headers, "semel.partition", batch.partition().partition());
      add(headers, "semel.offset", batch.offset(index));
      add(headers, "semel.event-time", time);
      wiring
          .destination()
          .write(
              target, Item.NO_TIMESTAMP, batch.key(index), batch.value(index), headers.toArray());
    }
  }

  private static void add(Headers headers, String name, Object value) {
    headers.remove(name).add(name, value.toString().getBytes(UTF_8));
  }
}
