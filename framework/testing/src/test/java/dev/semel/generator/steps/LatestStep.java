package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Sink;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import java.util.List;

/** Writes some of each key's values, tombstones as they are, and always the last. */
record LatestStep() implements Sink {
  @Override
  public Shape shape(Shape in, Shape other) {
    return in.needKeys();
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    at.guarded(at.in().latestPerKey().map(at::flaky)).write(Values.topic(at.name));
    return null;
  }

  @Override
  public void accept(Meaning at, Item item) {
    at.needOrder(item.key(), item);
    at.write(item);
  }

  @Override
  public boolean thins() {
    return true;
  }

  @Override
  public boolean matches(List<Item> expected, List<String> found) {
    List<String> all = Sink.values(expected);
    return Sink.endAlike(all, found) && Sink.isSubsequence(found, all);
  }
}
