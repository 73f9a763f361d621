package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Unfit;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import dev.semel.state.State;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serdes;

/** Counts records in spans of time with timers of its own, which no order of records can change. */
record BucketStep(long size) implements Step {
  private long lastOfSpan(long time) {
    return Math.floorDiv(time, size) * size + size - 1;
  }

  @Override
  public Shape shape(Shape in, Shape other) {
    return in.needKeysAndTime().needTimers().with(Shape.Trait.FIRED);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    var counts = State.map(at.name + "-counts", Serdes.Long(), Serdes.Integer());
    return at.guarded(
        at.in()
            .<String>processWithTimers(
                at.name,
                (message, context) -> {
                  long last = lastOfSpan(Values.timeOf(message));
                  var own = context.state(counts);
                  own.put(last, Objects.requireNonNullElse(own.get(last), 0) + 1);
                  context.setEventTimer(Values.EPOCH + last);
                  at.checked(message.value());
                },
                (timer, context) -> {
                  long last = timer.millis() - Values.EPOCH;
                  Integer count = context.state(counts).get(last);
                  context.state(counts).remove(last);
                  context.emit(at.checked(Values.of(at.name, timer.key(), last, count)));
                },
                counts));
  }

  @Override
  public void accept(Meaning at, Item item) {
    long last = lastOfSpan(item.time());
    Unfit.unless(last >= item.arrival(), "no record for a timer that may have fired");
    List<Object> cell = List.of(item.key(), last);
    if (at.append(cell, at.checked(item.value())).size() == 1) {
      at.onceTimePasses(
          last,
          item.key(),
          () -> {
            String value = at.checked(Values.of(at.name, item.key(), last, at.list(cell).size()));
            at.emit(Item.fired(at.name, item.key(), value, last));
          });
    }
  }
}
