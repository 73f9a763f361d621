package dev.semel.internal.control;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.SemelException;
import dev.semel.internal.control.Rescales.Attempt;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.kafka.TopicSetup;
import dev.semel.internal.plan.Plan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Writes the records of {@link Rescales}. Each method reads the control topic to its end first. */
public final class RescaleLog {
  /**
   * All that it takes to finish a rescale, so that whoever does comes to the same result.
   *
   * @param changelogs the ids of the new ones, by topic
   * @param inputs those of the stage, by topic
   */
  public record Switch(long redriven, Map<String, String> changelogs, Map<String, Input> inputs) {}

  /**
   * An input as it was before the switch.
   *
   * @param shuffle what to create it with anew, or null for a source
   * @param offsets those of a source's old partitions
   * @param stamps what the new tasks start from, each task the one at its number modulo their count
   */
  public record Input(
      String id, @Nullable TopicSetup shuffle, List<Long> offsets, List<String> stamps) {}

  private final Registry registry;
  private final ControlTopic control;

  public RescaleLog(Registry registry) {
    this.registry = registry;
    this.control = registry.control;
  }

  public Rescales read() {
    control.refresh();
    return new Rescales(control);
  }

  /**
   * Throws unless the plan is the deployed one and no replay is under way. Returns its states' ids.
   */
  public Map<String, Integer> checkDeployed(Plan plan) {
    control.refresh();
    return registry.deployedStateIds(plan);
  }

  /** Throws if a topic is gone or another than it was, or is a changelog that has lost records. */
  public void checkIntact(String topic, @Nullable TopicInfo now) {
    if (now == null || KnownTopics.recreated(control, topic, now)) {
      throw new SemelException(
          "The topic %s was deleted since the pipeline %s began to use it. Start the pipeline to see the way forward."
              .formatted(topic, registry.pipeline));
    }
    if (now.partitionsOf(topic).stream()
        .anyMatch(one -> control.flagged(Provisioning.truncatedFlag(now.id(), one)))) {
      throw new SemelException(
          "The changelog %s was found truncated, so it lacks committed state.".formatted(topic));
    }
  }

  /** Returns whether the attempt came first. */
  public boolean begin(Attempt attempt) {
    control.requirePresentFormat();
    claim(Rescales.BEGUN + attempt.number(), attempt);
    return read().unfinished().equals(Optional.of(attempt));
  }

  /** Ends the transactions that dead workers and commands have left open. */
  public void fenceAll() {
    new Upgrader(registry).fenceAll();
  }

  /** Returns whether the attempt is abandoned now. If not, it has switched. */
  public boolean abandon(Attempt attempt) {
    claim(Rescales.DECIDED + attempt.number(), Map.of(Rescales.ABANDONED, true));
    return !read().switched(attempt);
  }

  /** Returns whether the attempt has switched now. If not, it was abandoned. */
  public boolean switchOver(Attempt attempt, Switch decision) {
    claim(Rescales.DECIDED + attempt.number(), decision);
    return read().switched(attempt);
  }

  public Switch switchOf(Attempt attempt) {
    return ControlTopic.fromJson(
        control.settled(Rescales.DECIDED + attempt.number()).orElseThrow(), Switch.class);
  }

  public boolean ended(Attempt attempt) {
    control.refresh();
    return control.flagged(Rescales.ENDED + attempt.number());
  }

  /** Takes the topics as they now are, with offsets in these partitions, and lets workers start. */
  public void end(Attempt attempt, Map<String, TopicInfo> topics, Set<TopicPartition> committed) {
    if (!ended(attempt)) {
      KnownTopics.learnAnew(control, List.copyOf(topics.entrySet()));
      control.set(committed.stream().map(KnownTopics::committedFlag).toList());
      control.set(List.of(Rescales.ENDED + attempt.number()));
    }
  }

  private void claim(String subject, Object value) {
    control.claim(
        List.of(
            Map.entry(
                subject, ControlTopic.newValue().setAll((ObjectNode) ControlTopic.toJson(value)))));
  }
}
