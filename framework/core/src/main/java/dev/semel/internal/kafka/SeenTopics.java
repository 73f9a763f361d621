package dev.semel.internal.kafka;

import dev.semel.internal.kafka.Cluster.TopicInfo;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What one client has been told of topics, so that a broker which lags cannot take it back. A topic
 * never loses partitions, and an id that has been replaced never returns. Thread-safe.
 */
final class SeenTopics {
  private final Map<String, TopicInfo> latest = new HashMap<>();
  private final Set<Uuid> replaced = new HashSet<>();

  /** Takes a broker's answer, and returns the newest that is known; null for a deleted topic. */
  synchronized @Nullable TopicInfo update(String topic, TopicInfo answer) {
    TopicInfo before = latest.get(topic);
    if (replaced.contains(answer.id())) {
      return before;
    }
    if (before != null && !before.id().equals(answer.id())) {
      replaced.add(before.id());
    } else if (before != null && before.partitions() > answer.partitions()) {
      return before;
    }
    latest.put(topic, answer);
    return answer;
  }

  synchronized boolean has(String topic) {
    return latest.containsKey(topic);
  }

  /** Notes that no broker has known the topic for long. That may still turn out to be wrong. */
  synchronized void missed(String topic) {
    latest.remove(topic);
  }

  /** Notes that the controller has deleted the topic. */
  synchronized void deleted(String topic) {
    TopicInfo before = latest.remove(topic);
    if (before != null) {
      replaced.add(before.id());
    }
  }
}
