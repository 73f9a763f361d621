package dev.semel.internal.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.internal.kafka.Cluster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where a run to the end stops. The ends are fixed once, for all instances and across crashes: an
 * instance joins the latest run if that is unfinished, and otherwise begins the next.
 */
public final class Ends {
  private static final Logger LOG = LoggerFactory.getLogger(Ends.class);
  private static final String SUBJECT = "ends/";
  private static final String REACHED = "reached/";

  private final ControlTopic control;
  private final Cluster cluster;
  private final long run;
  private final Map<TopicPartition, Long> offsets = new HashMap<>();

  private Ends(ControlTopic control, Cluster cluster, long run) {
    this.control = control;
    this.cluster = cluster;
    this.run = run;
    for (Map.Entry<String, JsonNode> topic :
        control.settled(SUBJECT + run).orElseThrow().path("offsets").properties()) {
      for (int partition = 0; partition < topic.getValue().size(); partition++) {
        offsets.put(
            new TopicPartition(topic.getKey(), partition),
            topic.getValue().get(partition).asLong());
      }
    }
  }

  /** {@code inputs} holds each topic's partitions in order. */
  static Ends fix(ControlTopic control, Cluster cluster, List<TopicPartition> inputs) {
    List<ControlTopic.Claim> earlier = control.claims(SUBJECT);
    long latest = earlier.stream().mapToLong(Ends::runOf).max().orElse(0);
    if (latest > 0 && !control.flagged(REACHED + latest)) {
      Ends open = new Ends(control, cluster, latest);
      if (open.offsets.keySet().equals(new HashSet<>(inputs)) && open.remaining() >= 0) {
        LOG.info("Joining an unfinished run to the end, with the ends that it fixed.");
        return open;
      }
    }
    Map<TopicPartition, Long> now = cluster.endOffsets(inputs);
    ObjectNode value = ControlTopic.newValue();
    ObjectNode byTopic = value.putObject("offsets");
    for (TopicPartition input : inputs) {
      ArrayNode ends = byTopic.withArrayProperty(input.topic());
      ends.add(now.get(input));
    }
    control.claim(Map.of(SUBJECT + (latest + 1), value));

    // The last run stays, since an instance that lost the race may not have read it yet.
    List<String> outdated = new ArrayList<>();
    for (ControlTopic.Claim claim : earlier) {
      if (runOf(claim) < latest) {
        outdated.addAll(List.of(claim.key(), REACHED + runOf(claim)));
      }
    }
    control.delete(outdated);
    return new Ends(control, cluster, latest + 1);
  }

  private static long runOf(ControlTopic.Claim claim) {
    return Long.parseLong(claim.subject().substring(SUBJECT.length()));
  }

  /** Returns the first offset that the run leaves unread; 0 for a partition added since. */
  public long of(TopicPartition partition) {
    return offsets.getOrDefault(partition, 0L);
  }

  /**
   * Asks the group how many offsets are left, over all instances. Returns -1 once every partition
   * has an offset at or past its end.
   */
  public long remaining() {
    Map<TopicPartition, OffsetAndMetadata> committed = cluster.lastOffsets(offsets.keySet());
    long remaining = 0;
    for (Map.Entry<TopicPartition, Long> end : offsets.entrySet()) {
      OffsetAndMetadata offset = committed.get(end.getKey());
      remaining += Math.max(0, end.getValue() - (offset == null ? 0 : offset.offset()));
    }
    return remaining == 0 && committed.size() == offsets.size() ? -1 : remaining;
  }

  /** Records that the run is over, whatever happens to the offsets later. */
  public void noteReached() {
    control.flag(List.of(REACHED + run));
  }
}
