package dev.semel.internal.control;

import dev.semel.SemelException;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.kafka.Administration;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Gives a pipeline that has never run its first state and offsets. The control topic has it as a
 * replay, so workers refuse to start from before the first of that is written until after the last.
 */
public final class Takeover {
  private static final String WRITER = "adopt";

  private final Deployment deployment;
  private final Administration cluster;
  private final Replays replays;

  private Takeover(Deployment deployment, Administration cluster) {
    this.deployment = deployment;
    this.cluster = cluster;
    this.replays = new Replays(deployment.registry().control);
  }

  /**
   * Throws unless the pipeline has nothing that could be lost. {@code deployed} is what its control
   * topic says.
   */
  public static void checkPossible(
      String pipeline, Optional<Registry> deployed, Administration cluster) {
    if (!cluster.members().isEmpty()) {
      throw new SemelException(
          "The pipeline %s is running. Only one that has never run can adopt an application."
              .formatted(pipeline));
    }
    boolean committed =
        !cluster.allOffsets().isEmpty()
            || deployed
                .filter(registry -> !registry.control.flags(KnownTopics.COMMITTED).isEmpty())
                .isPresent();
    if (committed && !interrupted(deployed, cluster)) {
      throw new SemelException(
          "The pipeline %s has run or adopted before. Give it another name, or delete its consumer group, the topic %s and those whose names start with %1$s--."
              .formatted(pipeline, Names.controlTopic(pipeline)));
    }
  }

  /** Nothing can have run since it began, so no worker's offsets can be its own. */
  private static boolean interrupted(Optional<Registry> deployed, Administration cluster) {
    return deployed.filter(registry -> new Replays(registry.control).adoptionUnderWay()).isPresent()
        && cluster.allOffsets().values().stream()
            .map(offset -> Stamp.decode(offset.metadata()))
            .allMatch(stamp -> stamp != null && stamp.writer().equals(WRITER));
  }

  /**
   * Checks as {@link #checkPossible} does, and deletes what an interrupted one has written, since
   * the original may have gone on meanwhile. The control topic goes last.
   */
  public static void clearInterrupted(
      String pipeline, Optional<Registry> deployed, Administration cluster) {
    checkPossible(pipeline, deployed, cluster);
    if (interrupted(deployed, cluster)) {
      Registry registry = deployed.orElseThrow();
      checkDeletable(registry, cluster);
      cluster.deleteOffsets(cluster.allOffsets().keySet());
      cluster.delete(written(registry));
    }
  }

  /** Throws unless {@link #clearInterrupted} would go through. */
  static void checkCanBeCleared(Registry registry, Administration cluster) {
    checkPossible(registry.pipeline, Optional.of(registry), cluster);
    checkDeletable(registry, cluster);
  }

  /** Returns the topics that an adoption writes, in the order in which they are deleted. */
  static List<String> written(Registry registry) {
    List<String> topics = new ArrayList<>(registry.changelogs());
    topics.addAll(registry.outline().shuffles());
    topics.add(Names.controlTopic(registry.pipeline));
    return topics;
  }

  private static void checkDeletable(Registry registry, Administration cluster) {
    List<String> obstacles = new ArrayList<>(cluster.obstaclesToDeleting(written(registry)));
    Set<TopicPartition> withOffsets = cluster.allOffsets().keySet();
    if (!withOffsets.isEmpty()) {
      obstacles.addAll(
          cluster.obstaclesToMovingOffsets(
              withOffsets.stream().map(TopicPartition::topic).distinct().toList(), true));
    }
    if (!obstacles.isEmpty()) {
      throw new SemelException(
          ("What the interrupted adoption wrote cannot be deleted: %s. Nothing has changed. The"
                  + " pipeline %s has never run, so nothing is lost if you give it another name.")
              .formatted(String.join(", and ", obstacles), registry.pipeline));
    }
  }

  public static Takeover begin(Deployment deployment, Administration cluster, String application) {
    Takeover takeover = new Takeover(deployment, cluster);
    takeover.replays.begin(ControlTopic.newValue().put(Replays.ADOPTS, application));
    takeover.replays.checkAlone();
    try {
      // An instance that has got past its own check either is a member by now, or finds the claim
      // when its first task starts.
      checkPossible(deployment.registry().pipeline, Optional.empty(), cluster);
    } catch (SemelException e) {
      takeover.replays.end(); // Nothing is written, and that instance must be able to start again.
      throw e;
    }
    return takeover;
  }

  /** Follows the last write to a changelog. */
  public void end(Plan plan, Map<TopicPartition, Long> offsets) {
    Map<TopicPartition, Long> reached =
        cluster.endOffsets(
            offsets.keySet().stream()
                .map(plan::taskOf)
                .filter(task -> plan.stage(task.stage()).stateful())
                .map(deployment::changelogOf)
                .distinct()
                .toList());
    Map<TopicPartition, OffsetAndMetadata> stamped = new HashMap<>();
    offsets.forEach(
        (input, offset) -> {
          TaskId task = plan.taskOf(input);
          Stamp stamp = Stamp.of(WRITER, String.valueOf(replays.count() + 1), 0);
          Long reach =
              plan.stage(task.stage()).stateful()
                  ? reached.get(deployment.changelogOf(task))
                  : null;
          stamped.put(
              input,
              new OffsetAndMetadata(
                  offset,
                  (reach == null
                          ? stamp
                          : stamp.reaching(deployment.changelog(task.stage()).id(), reach))
                      .encode()));
        });
    deployment.verify(); // Another adoption would have made the changelogs anew.
    replays.checkAlone();
    cluster.setOffsets(stamped);
    // If they expire before the first start, that must not read the inputs again.
    ControlTopic control = deployment.registry().control;
    offsets
        .keySet()
        .forEach(input -> control.set(KnownTopics.committedFlag(input), ControlTopic.newValue()));
    replays.end();
  }
}
