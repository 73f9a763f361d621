package dev.semel.internal.key;

import java.util.List;
import java.util.Set;

/**
 * The inputs of a stage whose keys meet in its state.
 *
 * @param shuffles the topics among them that are shuffles, sorted
 * @param steps the steps that keep those states
 * @param states the names of those states, without the ones that serve them
 * @param joined whether one join gets all the inputs. It checks their partitions itself
 * @param fires whether a step makes records from stored keys, which have no headers
 */
public record KeySpace(
    String stage,
    List<KeyCodec> inputs,
    List<String> shuffles,
    Set<Integer> steps,
    List<String> states,
    boolean joined,
    boolean fires) {

  /** Returns whether keys are equal just when their bytes are, in all inputs. */
  public boolean plain() {
    return inputs.stream().allMatch(input -> input.plain() && input.sameSerdeAs(inputs.get(0)));
  }

  public List<String> topics() {
    return inputs.stream().map(input -> input.topic).toList();
  }

  boolean meeting() {
    return inputs.size() > 1;
  }

  /** Returns whether its inputs could have one key in different partitions unnoticed. */
  boolean comparesPartitions() {
    return meeting() && !joined && shuffles.size() < inputs.size();
  }

  /** Returns whether anything could split one of its keys. If not, it costs nothing. */
  public boolean needsGuard() {
    return !plain() || comparesPartitions();
  }
}
