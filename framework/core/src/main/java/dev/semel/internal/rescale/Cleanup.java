package dev.semel.internal.rescale;

import dev.semel.SemelException;
import dev.semel.internal.control.Rescales;
import dev.semel.internal.control.Rescales.Attempt;
import dev.semel.internal.kafka.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives up a rescale, or deletes the changelogs that rescales have left. Making one checks, and
 * writes nothing.
 */
public final class Cleanup {
  private final Deployed deployed;
  private final @Nullable Attempt abandoned;
  private final Map<String, Cluster.TopicInfo> doomed;

  private Cleanup(Deployed deployed, @Nullable Attempt abandoned, Stream<String> topics) {
    this.deployed = deployed;
    this.abandoned = abandoned;
    this.doomed = new TreeMap<>(deployed.cluster().describe(topics.toList()));
  }

  /** Gives up the rescale that is under way, if there is one, and deletes all abandoned copies. */
  public static Cleanup abort(Deployed deployed) {
    Rescales rescales = deployed.log().read();
    Attempt attempt = rescales.unfinished().orElse(null);
    if (attempt != null && rescales.switched(attempt)) {
      throw tooLate(deployed, attempt);
    }
    return abandoning(deployed, attempt);
  }

  static Cleanup abandoning(Deployed deployed, @Nullable Attempt attempt) {
    return new Cleanup(
        deployed,
        attempt,
        Stream.concat(
                deployed.registry().rescales().abandonedChangelogs().stream(),
                Stream.ofNullable(attempt).flatMap(one -> one.changelogs().values().stream()))
            .distinct());
  }

  /** Deletes the changelogs that no stage has any more. */
  public static Cleanup prune(Deployed deployed) {
    Rescales rescales = deployed.log().read();
    rescales.checkNoneUnderWay(deployed.name());
    return new Cleanup(
        deployed,
        null,
        Stream.concat(
            rescales.abandonedChangelogs().stream(),
            rescales.replacedChangelogs(deployed.name()).stream()));
  }

  private static SemelException tooLate(Deployed deployed, Attempt attempt) {
    return new SemelException(
        "The stage '%s' has already switched to its %d tasks, so the rescale cannot be given up. Finish it with: %s"
            .formatted(attempt.stage(), attempt.to(), attempt.again(deployed.name())));
  }

  /** Returns what it does, in sentences, of which there are none if there is nothing to do. */
  public List<String> describe() {
    List<String> lines = new ArrayList<>();
    if (abandoned != null) {
      lines.add(
          "The rescale is given up, and the stage '%s' keeps its %d tasks."
              .formatted(abandoned.stage(), abandoned.from()));
    }
    if (!doomed.isEmpty()) {
      lines.add("These topics are deleted: " + String.join(", ", doomed.keySet()) + ".");
    }
    return lines;
  }

  public void execute() {
    giveUp();
    deleteTopics();
  }

  void giveUp() {
    if (abandoned != null && !deployed.log().abandon(abandoned)) {
      throw tooLate(deployed, abandoned);
    }
  }

  void deleteTopics() {
    doomed.forEach((topic, info) -> deployed.cluster().delete(topic, info.id()));
  }
}
