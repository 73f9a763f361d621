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

  /** By topic, when a broker first gave another id than the one that is known. */
  private final Map<String, Long> doubtedNanos = new HashMap<>();

  /**
   * Takes a broker's answer, and returns the newest that is known; null for a deleted topic.
   *
   * <p>Ids have no order, so another one may be older or newer. The topic is then {@link #inDoubt}
   * until the brokers have had time to agree, and the first answer after that holds.
   */
  synchronized @Nullable TopicInfo update(String topic, TopicInfo answer, long nowNanos) {
    TopicInfo before = latest.get(topic);
    if (replaced.contains(answer.id())) {
      return before;
    }
    if (before != null && !before.id().equals(answer.id())) {
      doubtedNanos.putIfAbsent(topic, nowNanos);
    }
    Long since = doubtedNanos.get(topic);
    if (since != null && nowNanos - since < Cluster.USUAL_LAG.toNanos()) {
      return answer;
    }
    doubtedNanos.remove(topic);
    if (before != null && !before.id().equals(answer.id())) {
      replaced.add(before.id());
    } else if (before != null && before.partitions() > answer.partitions()) {
      return before;
    }
    latest.put(topic, answer);
    return answer;
  }

  synchronized boolean inDoubt(String topic) {
    return doubtedNanos.containsKey(topic);
  }

  /** Takes an id that was known before this client began, unless it has been replaced since. */
  synchronized void recall(String topic, Uuid id, long nowNanos) {
    TopicInfo before = latest.get(topic);
    if (replaced.contains(id) || (before != null && before.id().equals(id))) {
      return;
    }
    latest.put(topic, new TopicInfo(id, 0, 0));
    if (before != null) {
      doubtedNanos.putIfAbsent(topic, nowNanos);
    }
  }

  synchronized boolean has(String topic) {
    return latest.containsKey(topic);
  }

  /** Notes that no broker has known the topic for long. That may still turn out to be wrong. */
  synchronized void missed(String topic) {
    doubtedNanos.remove(topic);
    latest.remove(topic);
  }

  /** Notes that the controller has deleted the topic. */
  synchronized void deleted(String topic) {
    doubtedNanos.remove(topic);
    TopicInfo before = latest.remove(topic);
    if (before != null) {
      replaced.add(before.id());
    }
  }
}
