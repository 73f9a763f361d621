package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Wiring;
import dev.semel.window.Join;

/** Pairs each record with every one of the other flow that has its key. */
record EverJoinStep() implements Step {
  @Override
  public int inputs() {
    return 2;
  }

  @Override
  public Shape shape(Shape in, Shape other) {
    return in.merge(other).needKeys();
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return Pairs.build(at, Join.ever(at.name), false);
  }

  @Override
  public void accept(Meaning at, Item item) {
    Pairs.store(at, Pairs.LEFT, item);
    Pairs.stored(at, Pairs.RIGHT, item.key()).forEach(other -> Pairs.emit(at, item, other));
  }

  @Override
  public void acceptOther(Meaning at, Item item) {
    Pairs.store(at, Pairs.RIGHT, item);
    Pairs.stored(at, Pairs.LEFT, item.key()).forEach(own -> Pairs.emit(at, own, item));
  }
}
