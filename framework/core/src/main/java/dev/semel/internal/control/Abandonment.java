package dev.semel.internal.control;

import dev.semel.SemelException;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.kafka.Administration;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.plan.Outline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Gives up a replay or an adoption that has not ended, so that the pipeline is as it was before.
 * Making one checks that this is still possible, and writes nothing.
 */
public final class Abandonment {
  private final Registry registry;
  private final Administration cluster;
  private final Replays replays;

  public Abandonment(Registry registry, Administration cluster) {
    this.registry = registry;
    this.cluster = cluster;
    this.replays = new Replays(registry.control);
    if (replays.unfinished().isEmpty()) {
      throw new SemelException(
          "No replay or adoption of the pipeline %s is under way.".formatted(registry.pipeline));
    }
    if (replays.adoptionUnderWay()) {
      Takeover.checkCanBeCleared(registry, cluster);
    } else {
      checkNothingChanged();
    }
  }

  private void checkNothingChanged() {
    if (cluster.allOffsets().values().stream()
        .map(offset -> Stamp.decode(offset.metadata()))
        .anyMatch(stamp -> stamp != null && replays.unfinishedWrote(stamp))) {
      throw tooLate("set the offsets");
    }
    if (replays.resetUnderWay()) {
      Outline outline = registry.outline();
      List<String> own =
          Stream.concat(registry.changelogs().stream(), outline.shufflesOfSteps().stream())
              .toList();
      Map<String, TopicInfo> found = cluster.describe(own);
      for (String topic : own) {
        if (!found.containsKey(topic)
            || KnownTopics.recreated(registry.control, topic, found.get(topic))) {
          throw tooLate("deleted the topic " + topic);
        }
      }
      if (replays.unfinishedChangedCatalog()) {
        throw tooLate("reset the state");
      }
    }
  }

  private SemelException tooLate(String done) {
    return new SemelException(
        "The replay of the pipeline %s has already %s, so it cannot be abandoned. Run it again to finish it."
            .formatted(registry.pipeline, done));
  }

  /** Returns what it does, in sentences. */
  public List<String> describe() {
    if (replays.adoptionUnderWay()) {
      return List.of(
          "The adoption is given up, and the pipeline's offsets and these topics are deleted: %s."
              .formatted(String.join(", ", Takeover.written(registry))));
    }
    List<String> lines =
        new ArrayList<>(
            List.of("The replay is given up. It has changed no state or input offset."));
    List<TopicPartition> lost = lostShuffleOffsets();
    if (!lost.isEmpty()) {
      lines.addAll(adviceOn(lost));
    }
    return lines;
  }

  /** Records are deleted only once they are consumed, so the offset of an empty log is its end. */
  private List<String> adviceOn(List<TopicPartition> lost) {
    Map<TopicPartition, Long> starts = cluster.startOffsets(lost);
    Map<TopicPartition, Long> ends = cluster.endOffsets(lost);
    List<String> lines = new ArrayList<>(List.of("But it has deleted the offsets of shuffles."));
    StringBuilder command =
        new StringBuilder("semel replay " + registry.pipeline + " --keep-state");
    for (TopicPartition partition : lost) {
      long start = starts.getOrDefault(partition, 0L);
      long end = ends.getOrDefault(partition, 0L);
      command.append(
          " --to %s:%d:%s"
              .formatted(partition.topic(), partition.partition(), start == end ? end : "OFFSET"));
      if (start != end) {
        lines.add(
            "That of %s was from %d to %d. Too low a one counts records twice, and too high a one skips some."
                .formatted(partition, start, end));
      }
    }
    lines.add("Before a start, set them with: " + command + " --execute");
    return lines;
  }

  /** Returns whether the pipeline can start with no further step. */
  public boolean suffices() {
    return replays.adoptionUnderWay() || lostShuffleOffsets().isEmpty();
  }

  /** A reset deletes a shuffle's offsets just before the shuffle. */
  private List<TopicPartition> lostShuffleOffsets() {
    Map<String, TopicInfo> shuffles = cluster.describe(registry.outline().shufflesOfSteps());
    Map<TopicPartition, OffsetAndMetadata> offsets = cluster.allOffsets();
    return TopicInfo.partitionsOf(shuffles.keySet().stream().sorted().toList(), shuffles).stream()
        .filter(partition -> !offsets.containsKey(partition))
        .filter(partition -> registry.control.flagged(KnownTopics.committedFlag(partition)))
        .toList();
  }

  public void execute() {
    if (replays.adoptionUnderWay()) {
      Takeover.clearInterrupted(registry.pipeline, Optional.of(registry), cluster);
    } else {
      registry.control.refresh();
      checkNothingChanged(); // The replay may still be running.
      replays.withdrawUnfinished();
    }
  }
}
