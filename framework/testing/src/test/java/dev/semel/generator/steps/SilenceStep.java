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

/**
 * Sets a timer a while after each record, and reports how many records its key has had since the
 * last one fired. So any change in the order of records and timers shows.
 *
 * @param cancels whether a record cancels the timer of the one before, as in the manual
 * @param echoes whether records are passed on too
 * @param repeats whether a timer that finds records sets another
 */
public record SilenceStep(
    long delay, boolean cancels, boolean echoes, boolean repeats, Expiry expiry) implements Step {
  record Watch(long due, int records) {}

  private static final Watch NONE = new Watch(0, 0);

  @Override
  public Shape shape(Shape in, Shape other) {
    return in.needKeysAndTime().needTimers().with(Shape.Trait.FIRED);
  }

  /** A timer that is set while the input is being ended does not fire. */
  private boolean setsAnother(Watch watch, long time, long horizon) {
    return repeats && watch.records > 0 && time < horizon;
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    var state = expiry.of(State.json(at.name + "-watch", Watch.class, NONE), at);
    return at.guarded(
        at.in()
            .<String>processWithTimers(
                at.name,
                (message, context) -> {
                  Watch before = context.state(state).get();
                  if (cancels && before.records > 0) {
                    context.cancelEventTimer(Values.EPOCH + before.due);
                  }
                  Watch watch = new Watch(Values.timeOf(message) + delay, before.records + 1);
                  context.state(state).set(watch);
                  context.setEventTimer(Values.EPOCH + watch.due);
                  if (echoes) {
                    context.emit(Values.of(at.name, message.value(), watch.records));
                  }
                  at.checked(message.value());
                },
                (timer, context) -> {
                  long time = timer.millis() - Values.EPOCH;
                  Watch watch = context.state(state).get();
                  context.state(state).clear();
                  if (setsAnother(watch, time, at.horizon)) {
                    context.setEventTimer(timer.millis() + delay + 1);
                  }
                  context.emit(at.checked(Values.of(at.name, timer.key(), time, watch.records)));
                },
                state));
  }

  @Override
  public void accept(Meaning at, Item item) {
    Unfit.unless(item.inStep(), "a promised order between records and timers");
    at.needOrder(item.key(), item);
    expiry.use(at, item);
    Watch before = at.get(item.key(), NONE);
    if (cancels && before.records > 0) {
      at.set(List.of(item.key(), before.due), null);
    }
    Watch watch = new Watch(item.time() + delay, before.records + 1);
    at.set(item.key(), watch);
    setTimer(at, item, watch.due);
    at.checked(item.value());
    if (echoes) {
      at.emit(
          item.withValue(Values.of(at.name, item.value(), watch.records))
              .withOrder(at.name + ":" + item.key(), true));
    }
  }

  /**
   * A timer for a time that the step has passed has the time that the step is at. If a record that
   * is behind has set it, it fires at once.
   */
  private void setTimer(Meaning at, Item setter, long millis) {
    List<Object> timer = List.of(setter.key(), millis);
    if (at.get(timer, false)) {
      return;
    }
    at.set(timer, true);
    long time = Math.max(millis, setter.arrival());
    boolean atOnce = setter.behind() && millis < time;
    Runnable firing =
        () -> {
          if (at.take(timer)) {
            fire(at, Item.fired(at.name, setter.key(), null, time), millis, atOnce);
          }
        };
    if (atOnce) {
      at.atOnce(time, setter.key(), firing);
    } else {
      at.onceTimePasses(time, setter.key(), firing);
    }
  }

  private void fire(Meaning at, Item timer, long millis, boolean atOnce) {
    expiry.use(at, timer);
    Watch watch = at.get(timer.key(), NONE);
    at.set(timer.key(), null);
    if (setsAnother(watch, millis, at.log().horizon)) {
      Unfit.unless(atOnce || timer.time() < at.log().horizon, "no timer set as the input ends");
      setTimer(at, timer, millis + delay + 1);
    }
    at.emit(timer.withValue(at.checked(Values.of(at.name, timer.key(), millis, watch.records))));
  }
}
