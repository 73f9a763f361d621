package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Sink;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import dev.semel.state.State;
import java.time.Duration;
import java.util.List;

/**
 * Writes how many records each key has had, when a timer on the wall clock fires after them all.
 */
public record ReminderStep() implements Sink {
  public static final Duration DELAY = Duration.ofSeconds(1);

  @Override
  public Shape shape(Shape in, Shape other) {
    return in.needTimers();
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    var count = State.json(at.name + "-count", Integer.class, 0);
    at.guarded(
            at.in()
                .<String>processWithTimers(
                    at.name,
                    (message, context) -> {
                      context.state(count).set(context.state(count).get() + 1);
                      context.setClockTimer(context.nowMillis() + DELAY.toMillis());
                      at.checked(message.value());
                    },
                    (timer, context) ->
                        context.emit(
                            at.checked(
                                Values.of(at.name, timer.key(), context.state(count).get()))),
                    count))
        .write(Values.topic(at.name));
    return null;
  }

  @Override
  public void accept(Meaning at, Item item) {
    at.needClockUnmoved();
    if (at.append(item.key(), at.checked(item.value())).size() == 1) {
      at.onceClockMoves(
          item.key(),
          () ->
              at.write(
                  item.withValue(
                      at.checked(Values.of(at.name, item.key(), at.list(item.key()).size())))));
    }
  }

  @Override
  public boolean matches(List<Item> expected, List<String> found) {
    return Sink.values(expected).equals(found);
  }
}
