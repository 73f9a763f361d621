package dev.semel.internal.shuffle;

import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.sink.SinkSpec;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import org.jspecify.annotations.Nullable;

/**
 * One shuffle as the author described it.
 *
 * @param topic the internal topic
 * @param partitions 0 if the author leaves it to Semel
 * @param timed whether the flow has event time
 * @param sink null unless it is an outbox
 */
public record ShuffleSpec(
    String name,
    TopicSpec topic,
    int partitions,
    boolean timed,
    Content content,
    @Nullable SinkSpec sink) {
  /** What travels through a shuffle. */
  public enum Content {
    RECORDS,
    /** Bytes that the steps of a table lay out. No failure policy applies to them. */
    MESSAGES,
    /**
     * Messages to a task by its number. They may go to an earlier stage, and do not name theirs.
     */
    REPLIES,
    /** The rows of a sink. Its own thread reads them, and no step does. */
    ROWS
  }

  public boolean replies() {
    return content == Content.REPLIES;
  }

  /** Returns the state in which a receiver keeps its senders' watermarks. */
  public StateSpec upstreamWatermarks() {
    return StateSpec.serving(name, "lanes", StateKind.BuiltIn.UPSTREAM_WATERMARKS);
  }
}
