package dev.semel.internal.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.model.RunEnds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where a run to the end stops. The ends are fixed once, for all instances and across crashes: an
 * instance joins the latest run if that is unfinished, and otherwise begins the next.
 */
public final class Ends implements RunEnds {
  private static final Logger LOG = LoggerFactory.getLogger(Ends.class);
  private static final String SUBJECT = "ends/";
  private static final String REACHED = "reached/";

  /** {@code sources} holds each topic's partitions in order, and {@code timed} some of them. */
  record Scope(
      List<TopicPartition> sources,
      List<TopicPartition> timed,
      List<TopicPartition> shuffles,
      List<TimedShuffle> timedShuffles,
      long redrives) {}

  private final ControlTopic control;
  private final Cluster cluster;
  private final Scope scope;
  private final long run;
  private final boolean closes;
  private final long redrives;
  private final Set<String> shuffleTopics;
  private final Map<TopicPartition, Long> offsets = new HashMap<>();

  private Ends(ControlTopic control, Cluster cluster, Scope scope, long run) {
    this.scope = scope;
    this.shuffleTopics =
        scope.shuffles.stream().map(TopicPartition::topic).collect(Collectors.toSet());
    this.control = control;
    this.cluster = cluster;
    this.run = run;
    JsonNode claim = control.settled(SUBJECT + run).orElseThrow();
    this.closes = claim.path("closes").asBoolean() && !scope.timed.isEmpty();
    this.redrives = scope.redrives == 0 ? 0 : claim.path("redrives").asLong();
    for (Map.Entry<String, JsonNode> topic : claim.path("offsets").properties()) {
      for (int partition = 0; partition < topic.getValue().size(); partition++) {
        offsets.put(
            new TopicPartition(topic.getKey(), partition),
            topic.getValue().get(partition).asLong());
      }
    }
  }

  /**
   * Returns the latest run, unless that is over, is of another kind than is wanted, or has since
   * been passed by a run without end. One that has closed anything can only be finished.
   */
  static @Nullable Ends unfinished(
      ControlTopic control, Cluster cluster, Scope scope, boolean closes, boolean anyClosed) {
    long latest = latestOf(control.claims(SUBJECT));
    if (latest > 0 && !control.flagged(REACHED + latest)) {
      Ends open = new Ends(control, cluster, scope, latest);
      if (open.offsets.keySet().equals(new HashSet<>(scope.sources))
          && (anyClosed
              || (open.closes == (closes && !scope.timed.isEmpty())
                  && !open.passed()
                  && open.remaining() >= 0))) {
        LOG.info("Joining an unfinished run to the end, with the ends that it fixed.");
        return open;
      }
    }
    return null;
  }

  /** Gives up the latest run, if there is one, since a replay has moved the offsets. */
  static void abandon(ControlTopic control) {
    long latest = latestOf(control.claims(SUBJECT));
    if (latest > 0) {
      control.set(REACHED + latest, ControlTopic.newValue());
    }
  }

  /** Begins the next run. If peers have just begun that or later ones, it joins the latest. */
  static Ends fix(ControlTopic control, Cluster cluster, Scope scope, boolean closes) {
    List<ControlTopic.Claim> earlier = control.claims(SUBJECT);
    long latest = latestOf(earlier);
    Map<TopicPartition, Long> now = cluster.endOffsets(scope.sources);
    ObjectNode value =
        ControlTopic.newValue().put("closes", closes).put("redrives", scope.redrives);
    ObjectNode byTopic = value.putObject("offsets");
    for (TopicPartition input : scope.sources) {
      ArrayNode ends = byTopic.withArrayProperty(input.topic());
      ends.add(now.get(input));
    }
    control.claim(List.of(Map.entry(SUBJECT + (latest + 1), value)));

    // The last run stays, since its instances may yet note that they have reached it.
    List<String> outdated = new ArrayList<>();
    for (ControlTopic.Claim claim : earlier) {
      if (runOf(claim) < latest) {
        outdated.addAll(List.of(claim.key(), REACHED + runOf(claim)));
      }
    }
    control.deleteLater(outdated);
    return new Ends(control, cluster, scope, latestOf(control.claims(SUBJECT)));
  }

  private boolean passed() {
    return cluster.lastOffsets(offsets.keySet()).entrySet().stream()
        .anyMatch(committed -> committed.getValue().offset() > of(committed.getKey()));
  }

  private static long latestOf(List<ControlTopic.Claim> claims) {
    return claims.stream().mapToLong(Ends::runOf).max().orElse(0);
  }

  /** Returns whether each source's event time is closed once it has reached its end. */
  @Override
  public boolean closes() {
    return closes;
  }

  /** Returns the end of the redrive topic, up to which the run takes it. */
  @Override
  public long redrives() {
    return redrives;
  }

  private static long runOf(ControlTopic.Claim claim) {
    return Long.parseLong(claim.subject().substring(SUBJECT.length()));
  }

  /** Returns the first offset that the run leaves unread; 0 for a partition added since. */
  @Override
  public long of(TopicPartition partition) {
    return offsets.getOrDefault(
        partition, shuffleTopics.contains(partition.topic()) ? Long.MAX_VALUE : 0L);
  }

  /**
   * Asks the group how many offsets are left, over all instances. Returns -1 once every partition
   * has an offset at or past its end, the shuffles are empty, and no task has anything left to
   * fire.
   */
  public long remaining() {
    Map<TopicPartition, OffsetAndMetadata> committed =
        cluster.lastOffsets(
            Stream.concat(offsets.keySet().stream(), scope.shuffles.stream()).toList());
    // After the offsets, so that these ends cover all that was sent with them.
    Map<TopicPartition, Long> ends = new HashMap<>(cluster.endOffsets(scope.shuffles));
    ends.putAll(offsets);
    long remaining = 0;
    for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
      OffsetAndMetadata offset = committed.get(end.getKey());
      remaining += Math.max(0, end.getValue() - (offset == null ? 0 : offset.offset()));
    }
    boolean atRest =
        committed.size() == ends.size()
            && committed.values().stream()
                .allMatch(
                    offset -> !Stamp.timeOf(offset).due() && Stamp.hasRedriven(offset, redrives))
            && scope.timedShuffles.stream()
                .allMatch(shuffle -> shuffle.timeHasArrived(committed::get))
            && (!closes
                || scope.timed.stream()
                    .allMatch(source -> Stamp.timeOf(committed.get(source)).closed()));
    return remaining == 0 && atRest ? -1 : remaining;
  }

  /** Records that the run is over, whatever happens to the offsets later. */
  public void noteReached() {
    control.setLater(List.of(REACHED + run));
  }
}
