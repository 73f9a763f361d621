package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Wiring;

/** Passes on both flows, with no order between them. */
record MergeStep() implements Step {
  @Override
  public int inputs() {
    return 2;
  }

  @Override
  public Shape shape(Shape in, Shape other) {
    return in.merge(other);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return at.in().merge(at.other());
  }

  @Override
  public void accept(Meaning at, Item item) {
    pass(at, item, 0);
  }

  @Override
  public void acceptOther(Meaning at, Item item) {
    pass(at, item, 1);
  }

  private static void pass(Meaning at, Item item, int side) {
    boolean setsThePace =
        at.shape().is(Shape.Trait.PACED) && at.shapeOf(side).lag() == at.shape().lag();
    at.emit(item.withOrder(item.strand() + "/" + side, item.inStep() && setsThePace));
  }
}
