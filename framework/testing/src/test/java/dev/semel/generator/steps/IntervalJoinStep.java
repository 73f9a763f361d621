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
record IntervalJoinStep(long before, long after, boolean left, boolean outer) implements Step {
  IntervalJoinStep(long before, long after, boolean left) {
    this(before, after, left, false);
  }

  @Override
  public int inputs() {
    return 2;
  }

  @Override
  public Shape shape(Shape in, Shape other) {
    Shape both = in.merge(other).needKeysAndTime();
    return left ? both.with(Shape.Trait.FIRED).lagging(Math.max(after, outer ? before : 0)) : both;
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    Join join = Join.within(at.name, ofMillis(before), ofMillis(after));
    return outer
        ? at.guarded(at.in().outerJoin(at.other(), join, Pairs.function(at)))
        : Pairs.build(at, join, left);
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
      at.onceTimePasses(
          item.time() + after,
          item.key(),
          () -> emitUnless(at, matchesOf(at, item), item, item.value(), null));
    }
  }

  private void emitUnless(Meaning at, List<Item> matches, Item item, String own, String other) {
    if (matches.isEmpty()) {
      String value = at.checked(Values.of(at.name, own, other));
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
    leftsOf(at, item).forEach(own -> Pairs.emit(at, own, item));
    if (outer) {
      at.onceTimePasses(
          item.time() + before,
          item.key(),
          () -> emitUnless(at, leftsOf(at, item), item, null, item.value()));
    }
  }

  private List<Item> leftsOf(Meaning at, Item other) {
    return Pairs.stored(at, Pairs.LEFT, other.key()).stream()
        .filter(own -> meet(own, other))
        .toList();
  }
}
