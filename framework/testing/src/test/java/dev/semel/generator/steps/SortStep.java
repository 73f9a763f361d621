package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Wiring;
import java.util.List;
import java.util.function.Consumer;

/** Passes records on in order of time. */
record SortStep() implements Step {
  /** Has an item wait until its time has passed. Those of one time have the order that they had. */
  static void sort(Meaning at, Item item, Consumer<Item> next) {
    if (item.behind()) {
      at.refuse();
      return;
    }
    List<Object> tie = List.of(item.key(), item.time());
    at.noteStrand(tie, item);
    String strand = at.name + ":" + item.key();
    at.onceTimePasses(
        item.time(),
        item.key(),
        () ->
            next.accept(
                item.withLabels(item.labels().dated())
                    .withOrder(at.inOrder(tie) ? strand : strand + "~" + item.strand(), true)));
  }

  @Override
  public Shape shape(Shape in, Shape other) {
    return in.needKeysAndTime().without(Shape.Trait.BATCHED).with(Shape.Trait.FIRED);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return at.in().sortByTime(at.name);
  }

  @Override
  public void accept(Meaning at, Item item) {
    sort(at, item, at::emit);
  }
}
