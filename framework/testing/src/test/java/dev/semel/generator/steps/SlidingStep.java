package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.List;

/** The windows that end with a record, or begin just after one. */
record SlidingStep(long size, Fold fold) implements Step {
  @Override
  public Shape shape(Shape in, Shape other) {
    return new SessionStep(size, fold, false).shape(in, other);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return WindowStep.build(at, Windows.sliding(Duration.ofMillis(size)), fold, false);
  }

  @Override
  public void accept(Meaning at, Item item) {
    if (item.behind()) {
      at.refuse();
      return;
    }
    at.append(item.key(), item);
    for (long last : new long[] {item.time(), item.time() + size}) {
      if (!at.get(List.of(item.key(), last), false)) {
        at.set(List.of(item.key(), last), true);
        at.onceTimePasses(last, item.key(), () -> close(at, item.key(), last));
      }
    }
  }

  private void close(Meaning at, String key, long last) {
    List<String> values =
        at.<Item>list(key).stream()
            .filter(item -> item.time() > last - size && item.time() <= last)
            .map(Item::value)
            .toList();
    if (!values.isEmpty()) {
      String value = at.checked(Values.of(at.name, last + 1 - size, last + 1, fold.of(values)));
      at.emit(Item.fired(at.name, key, value, last));
    }
  }
}
