package dev.semel.internal.rescale;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.control.RescaleLog;
import dev.semel.internal.control.Rescales;
import dev.semel.internal.control.Rescales.Attempt;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.Repartitioning;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.Fault;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.store.Stores;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a stage of a stopped pipeline another number of tasks. Making one checks and plans, and
 * writes nothing.
 *
 * <p>It copies the state to a new changelog, reads that back, and then switches with one claim. It
 * cannot tell an earlier attempt that has died from one that is slow, and abandons either. Only one
 * claim decides an attempt, so a slow one can then no longer switch.
 */
public final class Rescale {
  private static final Logger LOG = LoggerFactory.getLogger(Rescale.class);

  /** A dead letter's place in a table has nine bits for its generation. */
  private static final int MAX_RESCALES = 500;

  private final Deployed deployed;
  private final RescaleLog log;
  private final Rescales earlier;

  /** One that has switched, and only has to be finished. */
  private final @Nullable Attempt switched;

  /** Null if there is nothing to copy. */
  private final @Nullable Target target;

  private final List<String> description = new ArrayList<>();

  /** {@code stageName} may be null if only one stage has state. */
  public Rescale(Plan plan, @Nullable String stageName, int to, Deployed deployed) {
    this.deployed = deployed;
    this.log = deployed.log();
    this.earlier = log.read();
    Stage stage = Target.choose(plan, stageName);
    this.switched = earlier.unfinished().filter(earlier::switched).orElse(null);
    if (switched != null) {
      if (!switched.stage().equals(stage.name()) || switched.to() != to) {
        earlier.checkNoneUnderWay(deployed.name());
      }
      description.add(
          "The stage '%s' has switched to %d tasks already. Its shuffles and offsets now follow."
              .formatted(stage.name(), to));
      this.target = null;
      return;
    }
    deployed.checkStopped();
    log.checkDeployed(plan);
    Target wanted = unlessOvertaken(() -> Target.of(plan, stage, to, deployed));
    if (wanted.from() == to) {
      earlier.checkNoneUnderWay(deployed.name());
      description.add("The stage '%s' has %d tasks already.".formatted(stage.name(), to));
      this.target = null;
      return;
    }
    this.target = wanted;
    checkAllowed(wanted);
    unlessOvertaken(
        () -> {
          new Standstill(wanted, deployed).checkUnreadRecords();
          return wanted;
        });
    describe(wanted);
  }

  /** What a check finds means nothing if another command has changed the topics meanwhile. */
  private Target unlessOvertaken(Supplier<Target> check) {
    try {
      return check.get();
    } catch (KafkaFault | SemelException e) {
      throw log.read().attempts() == earlier.attempts() ? e : overtaken(e);
    }
  }

  private void checkAllowed(Target wanted) {
    Repartitioning cluster = deployed.cluster();
    List<String> obstacles =
        new ArrayList<>(
            wanted.to() > wanted.from()
                ? cluster.obstaclesToGrowing(wanted.shuffles())
                : cluster.obstaclesToDeleting(wanted.shuffles()));
    List<String> created =
        new ArrayList<>(wanted.copied().stream().map(this::newChangelogOf).toList());
    created.removeAll(cluster.describe(created).keySet());
    if (wanted.to() < wanted.from()) {
      created.addAll(wanted.shuffles());
    }
    obstacles.addAll(cluster.obstaclesToCreating(created));
    obstacles.addAll(cluster.obstaclesToMovingOffsets(wanted.stage().inputs(), false));
    if (earlier.count() >= MAX_RESCALES) {
      obstacles.add("a pipeline can be rescaled " + MAX_RESCALES + " times in its life");
    }
    if (!obstacles.isEmpty()) {
      throw new SemelException(
          "The pipeline %s cannot be rescaled: %s."
              .formatted(deployed.name(), String.join(", and ", obstacles)));
    }
  }

  private void describe(Target wanted) {
    description.add(
        "The stage '%s' goes from %d to %d tasks."
            .formatted(wanted.stage().name(), wanted.from(), wanted.to()));
    earlier
        .unfinished()
        .ifPresent(
            attempt -> description.add("An earlier rescale has not ended, and is given up."));
    for (Stage stage : wanted.copied()) {
      description.add(
          "The state %s is copied from %s to %s.%s"
              .formatted(
                  stage.states().stream()
                      .map(state -> StateSpec.ownerOf(state.name()))
                      .distinct()
                      .toList(),
                  earlier.changelogOf(deployed.name(), stage.name()),
                  newChangelogOf(stage),
                  wanted.referred().contains(stage)
                      ? " That side of the join keeps its tasks, and learns which new ones refer to its rows."
                      : ""));
    }
    for (String shuffle : wanted.shuffles()) {
      description.add(
          "The empty shuffle %s %s %d partitions."
              .formatted(
                  shuffle,
                  wanted.to() > wanted.from() ? "grows to" : "is created anew with",
                  wanted.to()));
    }
    for (String source : wanted.stage().sources()) {
      description.add("The new partitions of %s are read from their beginning.".formatted(source));
    }
  }

  private String newChangelogOf(Stage stage) {
    return Names.changelogTopic(deployed.name(), stage.name(), earlier.attempts() + 1);
  }

  /** Returns what it does, in sentences. */
  public List<String> describe() {
    return description;
  }

  /** Returns whether there is anything to do. */
  public boolean needed() {
    return target != null || switched != null;
  }

  /**
   * Takes all state through the movers and writes none of it, to find what {@link #execute} would
   * refuse.
   */
  public void rehearse(Stores disk, Consumer<String> progress) {
    if (target != null) {
      Standstill standstill = new Standstill(target, deployed);
      withCopies(
          target,
          disk,
          (copy, movers) -> {
            copy.run(movers, standstill, disk, (task, key, value) -> {}, progress);
            progress.accept(
                "The stage '%s' has %d entries, and all can be moved."
                    .formatted(copy.stage.name(), copy.entries()));
          });
    }
  }

  /** {@code disk} needs room for one old task. */
  public void execute(Stores disk, Consumer<String> progress) {
    Attempt attempt = switched;
    if (target != null) {
      attempt = begin(target);
      try {
        copyAndSwitch(target, attempt, disk, progress);
      } catch (RuntimeException e) {
        giveUp(attempt, e);
      }
    }
    if (attempt != null) {
      new Switchover(deployed, attempt).finish();
    }
  }

  private Attempt begin(Target wanted) {
    Cleanup leftovers = Cleanup.abandoning(deployed, earlier.unfinished().orElse(null));
    leftovers.giveUp();
    Attempt attempt =
        new Attempt(
            earlier.attempts() + 1,
            wanted.stage().name(),
            wanted.from(),
            wanted.to(),
            wanted.copied().stream().collect(Collectors.toMap(Stage::name, this::newChangelogOf)),
            UUID.randomUUID().toString());
    if (!log.begin(attempt)) {
      throw overtaken(null);
    }
    deleteIfPossible(leftovers);
    return attempt;
  }

  private void copyAndSwitch(
      Target wanted, Attempt attempt, Stores disk, Consumer<String> progress) {
    // An instance that has got past its own check either is a member by now, or finds the claim
    // when its first task starts.
    deployed.checkStopped();
    log.fenceAll();
    Standstill standstill = new Standstill(wanted, deployed);
    Map<String, String> ids = new TreeMap<>();
    withCopies(
        wanted,
        disk,
        (copy, movers) -> {
          String topic = requireNonNull(attempt.changelogs().get(copy.stage.name()));
          ids.put(topic, create(topic, copy).toString());
          try (NewChangelog changelog =
              new NewChangelog(topic, copy.to, deployed.writer(attempt), deployed)) {
            copy.run(
                movers,
                standstill,
                disk,
                changelog,
                line -> {
                  checkStillOwn(attempt);
                  progress.accept(line);
                });
            copy.verify(movers, changelog);
          }
          progress.accept(
              "The copy in %s is verified: %d entries, with the same checksums."
                  .formatted(topic, copy.entries()));
        });
    log.checkDeployed(wanted.plan());
    if (!new Standstill(wanted, deployed).sameAs(standstill)) {
      throw new SemelException(
          "The offsets of the pipeline %s have changed meanwhile.".formatted(deployed.name()));
    }
    if (!log.switchOver(attempt, standstill.handOver(attempt, ids))) {
      throw overtaken(null);
    }
  }

  private void withCopies(Target wanted, Stores disk, BiConsumer<StageCopy, Movers> each) {
    Map<String, Integer> ids = log.checkDeployed(wanted.plan());
    try (Scratch notes = new Scratch(disk, "notes")) {
      Map<String, StageCopy> copies = new LinkedHashMap<>();
      wanted
          .copied()
          .forEach(
              stage ->
                  copies.put(stage.name(), new StageCopy(stage, wanted, deployed, ids, notes)));
      Movers movers =
          new Movers(
              wanted,
              state ->
                  requireNonNull(copies.get(wanted.plan().stageOf(state).name())).moveOf(state));
      copies.values().forEach(copy -> each.accept(copy, movers));
    }
  }

  /** It may have been created by hand, for a cluster that lets no client do that. */
  private Uuid create(String topic, StageCopy copy) {
    Repartitioning cluster = deployed.cluster();
    Cluster.TopicInfo info = cluster.create(topic, copy.to, cluster.setupOf(copy.oldChangelog));
    if (info.partitions() != copy.to
        || !"compact".equals(cluster.config(topic).get("cleanup.policy"))
        || cluster.endOffsets(info.partitionsOf(topic)).values().stream()
            .anyMatch(end -> end > 0)) {
      throw new SemelException(
          "The topic %s exists, and is not an empty, compacted one with %d partitions."
              .formatted(topic, copy.to));
    }
    return info.id();
  }

  private void checkStillOwn(Attempt attempt) {
    if (!log.read().unfinished().equals(Optional.of(attempt))) {
      throw overtaken(null);
    }
  }

  private static SemelException overtaken(@Nullable Throwable cause) {
    return new SemelException(
        "Another command has begun a rescale, or has given this one up. This one has changed nothing.",
        cause);
  }

  /** Returns only if the switch was made after all, as when the reply to it was lost. */
  private void giveUp(Attempt attempt, RuntimeException cause) {
    String reason =
        cause instanceof SemelException || cause instanceof Fault
            ? cause.getMessage()
            : "Semel failed: " + cause + ".";
    boolean own;
    try {
      own = log.read().unfinished().equals(Optional.of(attempt));
      if (!log.abandon(attempt)) {
        return;
      }
    } catch (KafkaFault e) {
      throw new SemelException(
          "%s The rescale is unfinished. Run it again: %s"
              .formatted(reason, attempt.again(deployed.name())),
          cause);
    }
    deleteIfPossible(Cleanup.abandoning(deployed, null));
    if (!own) {
      throw overtaken(cause);
    }
    if (cause instanceof KafkaFault fault && fault.kind() == FailureKind.FENCED) {
      reason +=
          "\nThat happens when a transaction is too slow. Try a higher transaction.timeout.ms.";
    }
    throw new SemelException(reason + "\nThe rescale is given up, and nothing has changed.", cause);
  }

  private static void deleteIfPossible(Cleanup cleanup) {
    try {
      cleanup.deleteTopics();
    } catch (KafkaFault e) {
      LOG.warn(
          "{} An abandoned copy stays, until semel rescale --prune deletes it.", e.getMessage());
    }
  }
}
