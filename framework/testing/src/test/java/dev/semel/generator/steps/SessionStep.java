package dev.semel.generator.steps;

import static java.time.Duration.ofMillis;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Unfit;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import dev.semel.window.Windows;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Windows of records that are at most a gap apart. See {@link WindowStep} for {@code early}. */
record SessionStep(long gap, Fold fold, boolean early) implements Step {
  @Override
  public Shape shape(Shape in, Shape other) {
    Unfit.unless(fold != Fold.SEQUENCE, "an aggregate that can merge");
    return in.needKeysAndTime().without(Shape.Trait.BATCHED).with(Shape.Trait.FIRED);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return WindowStep.build(at, Windows.sessions(ofMillis(gap)), fold, early);
  }

  @Override
  public void accept(Meaning at, Item item) {
    if (item.behind()) {
      at.refuse();
    } else if (at.append(item.key(), item).stream().filter(one -> one.time() == item.time()).count()
        == 1) {
      at.onceTimePasses(
          item.time() + gap, item.key(), () -> closeIfLast(at, item.key(), item.time()));
    }
  }

  private void closeIfLast(Meaning at, String key, long last) {
    List<Item> newestFirst =
        at.<Item>list(key).stream()
            .sorted(Comparator.comparingLong(Item::time).reversed())
            .toList();
    long first = last;
    List<String> values = new ArrayList<>();
    for (Item item : newestFirst) {
      if (item.time() > last && item.time() <= last + gap) {
        return;
      }
      if (item.time() <= last && item.time() >= first - gap) {
        first = item.time();
        values.add(item.value());
      }
    }
    String value = at.checked(Values.of(at.name, first, last + gap, fold.of(values)));
    at.emit(Item.fired(at.name, key, value, last + gap));
  }
}
