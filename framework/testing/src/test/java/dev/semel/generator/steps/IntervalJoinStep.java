package dev.semel.generator.steps;

import static java.time.Duration.ofMillis;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import dev.semel.window.Join;
import java.util.List;

/** Pairs a left record with each right one from {@code before} its time to {@code after} it. */
record IntervalJoinStep(long before, long after, boolean left) implements Step {
  @Override
  public int inputs() {
    return 2;
  }

  @Override
  public Shape shape(Shape in, Shape other) {
    Shape both = in.merge(other).needKeysAndTime();
    return left ? both.with(Shape.Trait.FIRED).lagging(after) : both;
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return Pairs.build(at, Join.within(at.name, ofMillis(before), ofMillis(after)), left);
  }

  private boolean meet(Item own, Item other) {
    return other.time() >= own.time() - before && other.time() <= own.time() + after;
  }

  private List<Item> matchesOf(Meaning at, Item own) {
    return Pairs.stored(at, Pairs.RIGHT, own.key()).stream()
        .filter(other -> meet(own, other))
        .toList();
  }

  @Override
  public void accept(Meaning at, Item item) {
    if (item.behind()) {
      at.refuse();
      return;
    }
    Pairs.store(at, Pairs.LEFT, item);
    matchesOf(at, item).forEach(other -> Pairs.emit(at, item, other));
    if (left) {
      at.onceTimePasses(item.time() + after, item.key(), () -> emitIfUnmatched(at, item));
    }
  }

  private void emitIfUnmatched(Meaning at, Item item) {
    if (matchesOf(at, item).isEmpty()) {
      String value = at.checked(Values.of(at.name, item.value(), null));
      at.emit(Pairs.unordered(at, item.key(), value, item.time(), Item.ON_TIME));
    }
  }

  @Override
  public void acceptOther(Meaning at, Item item) {
    if (item.behind()) {
      at.refuse();
      return;
    }
    Pairs.store(at, Pairs.RIGHT, item);
    Pairs.stored(at, Pairs.LEFT, item.key()).stream()
        .filter(own -> meet(own, item))
        .forEach(own -> Pairs.emit(at, own, item));
  }
}
