package dev.semel.cli.redrive;

import dev.semel.SemelException;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.control.ReceiptsStart;
import dev.semel.internal.control.Redrives;
import dev.semel.internal.control.Registry;
import dev.semel.internal.failure.DeadLetter;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Outline;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.apache.kafka.common.TopicPartition;

/**
 * Copies dead letters to the redrive topic, from which the pipeline's tasks take them.
 *
 * <p>A copy's key names its dead letter, as does the receipt of the task that takes it. All runs
 * for one pipeline share a transactional id, and each reads that {@link History} only after it has
 * fenced the one before. So no letter takes effect twice, however the others end.
 */
public final class Redrive {
  private final Connection connection;
  private final String deadLetters;
  private final TopicPartition redrives;
  private final boolean doubtful;

  /** {@code doubtful} also lets through the letters that may have had their effect. */
  public Redrive(Connection connection, boolean doubtful) {
    this.doubtful = doubtful;
    this.connection = connection;
    this.deadLetters = Names.deadLetterTopic(connection.pipeline());
    this.redrives = Names.redrivePartition(connection.pipeline());
  }

  /** {@code chosen} gets each letter with its place, as PARTITION:OFFSET. */
  public Listing run(BiPredicate<String, DeadLetter> chosen, boolean execute) {
    Map<String, Cluster.TopicInfo> topics =
        connection.cluster().expect(List.of(deadLetters, redrives.topic()));
    Cluster.TopicInfo info = topics.get(deadLetters);
    if (info == null || !topics.containsKey(redrives.topic())) {
      throw new SemelException(
          "The topic %s does not exist: no pipeline named %s has run with a policy of dead letters."
              .formatted(info == null ? deadLetters : redrives.topic(), connection.pipeline()));
    }
    Registry registry = connection.registry();
    if (execute) {
      checkTasksWillFindThem(registry);
    }
    Map<Integer, Long> outdated = registry.outdatedDeadLetters(info.id());
    Outline plan = registry.outline();
    Listing listing = new Listing();
    try (Copier copier = execute ? new Copier(connection, redrives) : null) {
      History history = new History(connection, registry);
      if (execute) {
        history.checkSettled();
      }
      connection.read(
          info.partitionsOf(deadLetters),
          batch -> {
            int partition = batch.partition().partition();
            for (int i = 0; i < batch.size(); i++) {
              DeadLetter dead = DeadLetter.read(batch, i);
              String place = partition + ":" + batch.offset(i);
              String key = DeadLetter.redriveKey(info.id(), partition, batch.offset(i));
              if (dead == null) {
                listing.addForeign();
              } else if (chosen.test(place, dead)
                  && listing.add(
                      place,
                      dead,
                      obstacle(
                          dead,
                          history.of(info.id(), partition, batch.offset(i)),
                          batch.offset(i) < outdated.getOrDefault(partition, 0L),
                          plan))
                  && copier != null) {
                copier.add(key, dead.pendingRecord().value(), DeadLetter.redriveHeaders(batch, i));
              }
            }
            if (copier != null) {
              copier.commit();
            }
          });
    }
    return listing;
  }

  /** Returns why a letter cannot be fed back, or nothing. */
  private String obstacle(DeadLetter dead, History.Fate fate, boolean outdated, Outline plan) {
    String segment = dead.pendingRecord().segment();
    if (fate == History.Fate.REDRIVEN) {
      return "redriven before";
    }
    if (outdated) {
      return "from before the state was reset";
    }
    if (!dead.whole()) {
      return "too large to have been kept whole";
    }
    if (plan.stages().stream().noneMatch(stage -> Redrives.takes(stage, segment))) {
      return "for the " + segment + ", which the pipeline no longer has";
    }
    return fate == History.Fate.DOUBTFUL && !doubtful
        ? "that may have been redriven, with no receipt to tell (--doubtful includes them)"
        : "";
  }

  /**
   * A task whose offsets were set by hand finds its place in the redrives by its receipts, and
   * would pass over copies from before those began.
   */
  private void checkTasksWillFindThem(Registry registry) {
    if (ReceiptsStart.recorded(registry).isEmpty()
        && connection.cluster().allOffsets().values().stream()
            .anyMatch(offset -> Stamp.decode(offset.metadata()) == null)) {
      throw new SemelException(
          "The pipeline's offsets were set by hand. Run it once before you redrive.");
    }
  }
}
