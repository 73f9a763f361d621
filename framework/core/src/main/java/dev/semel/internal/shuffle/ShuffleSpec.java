package dev.semel.internal.shuffle;

import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;

/**
 * One shuffle as the author described it.
 *
 * @param topic the internal topic
 * @param partitions 0 if the author leaves it to Semel
 * @param timed whether the flow has event time
 */
public record ShuffleSpec(String name, TopicSpec topic, int partitions, boolean timed) {
  /** Returns the state in which a receiver keeps its senders' watermarks. */
  public StateSpec upstreamWatermarks() {
    return StateSpec.serving(name, "lanes", StateKind.BuiltIn.UPSTREAM_WATERMARKS);
  }
}
