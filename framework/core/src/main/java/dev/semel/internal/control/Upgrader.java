package dev.semel.internal.control;

import dev.semel.SemelException;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.plan.Outline;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.settings.Identity;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks an {@link Upgrade} against the cluster, and makes it. */
public final class Upgrader {
  private static final Logger LOG = LoggerFactory.getLogger(Upgrader.class);

  private final Registry registry;
  private final ControlTopic control;
  private final Cluster cluster;
  private final String pipeline;

  public Upgrader(Registry registry) {
    this.registry = registry;
    this.control = registry.control;
    this.cluster = registry.cluster;
    this.pipeline = registry.pipeline;
  }

  /**
   * Says what a start of this plan would change, or throws why it would be refused. Writes nothing.
   */
  public List<String> assess(Plan plan, Clients clients) {
    new Replays(control).checkNoneUnderWay(pipeline);
    Rescales rescales = new Rescales(control);
    rescales.checkNoneUnderWay(pipeline);
    KnownTopics known = new KnownTopics(plan, control);
    Map<String, Cluster.TopicInfo> topics = known.find(cluster);
    Upgrade upgrade = new Upgrade(plan, control);
    checkDrained(upgrade);
    known.check(topics);
    Shuffles.taskCounts(plan, rescales, topics);
    KeyPlaces.check(plan, rescales, upgrade, clients);
    new KeyEncodings(plan, upgrade.catalog, control, clients).check();
    List<String> lines =
        new ArrayList<>(
            upgrade.changes.stream()
                .map(Upgrade.Change::description)
                .filter(line -> !line.isEmpty())
                .toList());
    lines.add(
        upgrade.exclusive()
            ? "Stop all instances of the deployed version first."
            : "It can be deployed in a rolling restart.");
    return lines;
  }

  /** Records the plan's changes, and returns the states as they then are. */
  StateCatalog upgradeTo(Plan plan) {
    while (true) {
      Upgrade upgrade = new Upgrade(plan, control);
      if (upgrade.exclusive()) {
        // In this order, a member that has made the upgrade itself is not taken for an old one.
        Collection<String> members = cluster.members().values();
        control.refresh();
        upgrade = new Upgrade(plan, control);
        check(upgrade, members);
      }
      if (upgrade.exclusive()) {
        fenceAll();
        checkDrained(upgrade);
        noteCarried(upgrade);
      }
      for (Upgrade.Change change : upgrade.changes) {
        if (change.exclusive()) {
          LOG.info("{}", change.description());
        }
      }
      control.claim(
          upgrade.changes.stream()
              .map(change -> Map.entry(change.subject(), change.claim()))
              .toList());
      registry.publish(plan.outline());
      if (upgrade.changes.isEmpty()) {
        return upgrade.catalog;
      }
    }
  }

  /** Throws unless the upgrade can be made now. */
  void check(Upgrade upgrade, Collection<String> members) {
    if (upgrade.exclusive() && !members.isEmpty()) {
      throw new SemelException(
          "%s That cannot be done while the earlier version runs, as %s still do. Stop them, or wait out their sessions."
              .formatted(
                  upgrade.changes.stream()
                      .filter(Upgrade.Change::exclusive)
                      .findFirst()
                      .orElseThrow()
                      .description(),
                  new TreeSet<>(members)));
    }
    checkDrained(upgrade);
  }

  private void noteCarried(Upgrade upgrade) {
    for (Outline.Part stage : upgrade.moved) {
      List<TopicPartition> inputs = new ArrayList<>();
      cluster
          .describe(stage.inputs())
          .forEach((topic, info) -> inputs.addAll(info.partitionsOf(topic)));
      Map<TopicPartition, OffsetAndMetadata> offsets = cluster.lastOffsets(inputs);
      offsets.keySet().stream()
          .map(TopicPartition::partition)
          .distinct()
          .forEach(
              task -> {
                Carried carried = Carried.of(stage, task, offsets);
                upgrade
                    .carried
                    .addObject()
                    .put("stage", stage.name())
                    .put("task", task)
                    .put("redriven", carried.redriven())
                    .put("watermark", carried.watermark());
              });
    }
  }

  private void checkDrained(Upgrade upgrade) {
    cluster
        .describe(upgrade.removedShuffles)
        .forEach(
            (topic, info) -> {
              Map<TopicPartition, OffsetAndMetadata> offsets =
                  cluster.lastOffsets(info.partitionsOf(topic));
              cluster
                  .endOffsets(info.partitionsOf(topic))
                  .forEach(
                      (partition, end) -> {
                        OffsetAndMetadata offset = offsets.get(partition);
                        if (end > (offset == null ? 0 : offset.offset())) {
                          throw new SemelException(
                              "The shuffle %s is removed or has another type, and still holds records. Run the earlier version with --to-end --keep-open first."
                                  .formatted(topic));
                        }
                      });
            });
  }

  /** Ends the transactions that dead workers have left open. */
  void fenceAll() {
    Set<String> open = cluster.openTransactions(Identity.transactionalIdPrefix(pipeline));
    if (!open.isEmpty()) {
      cluster.fence(open);
    }
  }
}
