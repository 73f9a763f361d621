package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Sink;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import java.util.List;

/** Writes a thinned running aggregate of records in any order. Only its last result is promised. */
record TotalStep(Fold fold) implements Sink {
  @Override
  public Shape shape(Shape in, Shape other) {
    return in.needKeys();
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    at.guarded(
            at.in()
                .aggregate(
                    at.name, fold.aggregate(at::flaky).map(result -> Values.of(at.name, result))))
        .latestPerKey()
        .write(Values.topic(at.name));
    return null;
  }

  @Override
  public void accept(Meaning at, Item item) {
    if (fold == Fold.SEQUENCE) {
      at.needOrder(item.key(), item);
    }
    at.write(item.withValue(Values.of(at.name, fold.of(at.append(item.key(), item.value())))));
  }

  @Override
  public boolean thins() {
    return true;
  }

  @Override
  public boolean matches(List<Item> expected, List<String> found) {
    return Sink.endAlike(Sink.values(expected), found) && found.size() <= expected.size();
  }
}
