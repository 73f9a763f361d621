package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.Topic;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;

/**
 * Begins a stage. Watermarks cross it at their own pace, so records are no longer in step.
 *
 * @param partitions 0 to leave their number to Semel
 */
public record ShuffleStep(int partitions) implements Step {
  @Override
  public Shape shape(Shape in, Shape other) {
    return in.with(Shape.Trait.KEYED).without(Shape.Trait.PACED).without(Shape.Trait.BATCHED);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    Topic<String, String> through = Values.topic(at.name);
    return partitions == 0 ? at.in().shuffle(through) : at.in().shuffle(through, partitions);
  }

  @Override
  public void accept(Meaning at, Item item) {
    Item sent = item.withOrder(item.strand() + ">" + item.key(), false);
    at.handOver("topic job--" + at.name + "-shuffle", sent, () -> at.emit(sent));
  }
}
