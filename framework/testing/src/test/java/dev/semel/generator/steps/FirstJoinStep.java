package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Unfit;
import dev.semel.generator.Wiring;
import dev.semel.window.Join;

/** Pairs each record with the first one of the other flow that has its key. */
record FirstJoinStep() implements Step {
  private static final EverJoinStep EVER = new EverJoinStep();

  @Override
  public int inputs() {
    return 2;
  }

  @Override
  public Shape shape(Shape in, Shape other) {
    return EVER.shape(in, other);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return Pairs.build(at, Join.first(at.name), false);
  }

  @Override
  public void accept(Meaning at, Item item) {
    EVER.accept(at, item);
  }

  @Override
  public void acceptOther(Meaning at, Item item) {
    if (item.value() == null) {
      return;
    }
    at.noteStrand(item.key(), item);
    Unfit.unless(at.inOrder(item.key()), "an order between the other flow's records of a key");
    if (Pairs.stored(at, Pairs.RIGHT, item.key()).isEmpty()) {
      EVER.acceptOther(at, item);
    }
  }
}
