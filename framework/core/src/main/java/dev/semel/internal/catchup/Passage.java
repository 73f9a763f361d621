package dev.semel.internal.catchup;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.time.SourceWatermarks;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Follows all that some topics held at one moment on its way through the stages. It waits until a
 * topic has been read to its ends, and only then notes the ends of the next, which that one feeds.
 */
public final class Passage {
  private final List<String> topics;
  private int passed;

  /** The ends that it waits for now. */
  private @Nullable Map<TopicPartition, Long> ends;

  /** Each of the topics comes before those that it feeds. */
  public Passage(List<String> topics) {
    this.topics = topics;
  }

  /**
   * Returns whether all has come through the topics, and then through a task's own inputs.
   *
   * @param finished gives the offset of one of those below which no record is still to come or
   *     waits
   */
  public boolean through(
      SourceWatermarks news, List<TopicPartition> own, ToLongFunction<TopicPartition> finished) {
    for (; passed < topics.size(); passed++) {
      Map<TopicPartition, SourceWatermarks.Row> rows = news.of(topics.get(passed));
      if (!reached(news, rows.keySet(), topic -> requireNonNull(rows.get(topic)).finished())) {
        return false;
      }
      ends = null;
    }
    return reached(news, own, finished);
  }

  private boolean reached(
      SourceWatermarks news,
      Collection<TopicPartition> partitions,
      ToLongFunction<TopicPartition> offset) {
    Map<TopicPartition, Long> awaited = ends;
    if (awaited == null) {
      awaited =
          partitions.stream()
              .collect(
                  Collectors.toMap(one -> one, one -> requireNonNull(news.rows().get(one)).end()));
      if (awaited.containsValue(SourceWatermarks.UNKNOWN_END)) {
        return false;
      }
      ends = awaited;
    }
    return awaited.entrySet().stream()
        .allMatch(end -> offset.applyAsLong(end.getKey()) >= end.getValue());
  }
}
