package dev.semel.internal.control;

import dev.semel.SemelException;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.ControlLog;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Outline;
import dev.semel.internal.plan.Plan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.kafka.common.Uuid;

/**
 * What a pipeline's control topic says to those who run none of its code, and of its instances.
 * Thread-safe.
 */
public final class Registry {

  private static final String PLAN = "plan";
  private static final String INSTANCE = "instance/";

  final ControlTopic control;
  final Cluster cluster;
  final String pipeline;

  Registry(String pipeline, Cluster cluster, ControlTopic control) {
    this.pipeline = pipeline;
    this.cluster = cluster;
    this.control = control;
  }

  /** Returns nothing if no pipeline of this name has ever started. */
  public static Optional<Registry> open(String pipeline, Cluster cluster, ControlLog log) {
    String topic = Names.controlTopic(pipeline);
    if (cluster.describe(List.of(topic)).isEmpty()) {
      return Optional.empty();
    }
    Registry registry =
        new Registry(pipeline, cluster, new ControlTopic(topic, log, UUID.randomUUID().toString()));
    registry.refresh();
    return outlineIn(registry.control).map(outline -> registry);
  }

  /**
   * Gives a broker that lags the time to hear of the topics that the pipeline is known to use. One
   * that the cluster leaves out from then on is gone.
   */
  public void awaitTopics() {
    Outline outline = outline();
    List<String> used = new ArrayList<>(outline.sources());
    used.addAll(outline.shuffles());
    used.addAll(changelogs());
    used.add(Names.redrivePartition(pipeline).topic());
    used.retainAll(KnownTopics.all(control));
    var unused = cluster.expect(used);
  }

  public void refresh() {
    control.refresh();
  }

  public String pipeline() {
    return pipeline;
  }

  /** Returns the plan of the instance that started last. */
  public Outline outline() {
    return outlineIn(control).orElseThrow();
  }

  /** Throws if the pipeline's group has members. */
  public static void checkStopped(String pipeline, Cluster cluster) {
    Collection<String> members = cluster.members().values();
    if (!members.isEmpty()) {
      throw new SemelException(
          "The pipeline %s is running, as %s. Stop it first. A killed instance counts until its session has timed out."
              .formatted(pipeline, new TreeSet<>(members)));
    }
  }

  /** Returns what is known of rescales, as of the last refresh. */
  public Rescales rescales() {
    return new Rescales(control);
  }

  /** Returns the changelogs of that plan. */
  public List<String> changelogs() {
    Rescales rescales = rescales();
    return outline().statefulStages().stream()
        .map(stage -> rescales.changelogOf(pipeline, stage))
        .toList();
  }

  static Optional<Outline> outlineIn(ControlTopic control) {
    return control
        .flag(PLAN)
        .map(value -> ControlTopic.fromJson(value.path("outline"), Outline.class));
  }

  void publish(Outline outline) {
    if (!outlineIn(control).equals(Optional.of(outline))) {
      control.set(PLAN, ControlTopic.newValue().set("outline", ControlTopic.toJson(outline)));
    }
  }

  /**
   * Returns a random text that is the same for all who can read the pipeline's topics, and for no
   * one else: the id of the control topic.
   */
  public String salt() {
    String topic = Names.controlTopic(pipeline);
    Cluster.TopicInfo info = cluster.describe(List.of(topic)).get(topic);
    if (info == null) {
      throw new SemelException("The topic " + topic + " was deleted.");
    }
    return info.id().toString();
  }

  public SinkRecords sinks() {
    return new SinkRecords(control);
  }

  /** Records where an instance serves HTTP. */
  public void advertise(String instance, String address) {
    control.setLater(INSTANCE + instance, ControlTopic.newValue().put("http", address));
  }

  public void withdraw(String instance) {
    if (control.flagged(INSTANCE + instance)) {
      control.deleteLater(List.of(INSTANCE + instance));
    }
  }

  /** Returns where an instance last said that it serves HTTP. */
  public Optional<String> addressOf(String instance) {
    return control.flag(INSTANCE + instance).map(value -> value.path("http").asText());
  }

  /** Returns whether a state of this id is stored, as of the last refresh. */
  public boolean hasState(int id) {
    return new StateCatalog(control).live.values().stream().anyMatch(state -> state.id() == id);
  }

  /**
   * Returns the id of each of a plan's states, and throws unless it stores them as the deployed
   * version does.
   */
  public Map<String, Integer> stateIds(Plan plan) {
    rescales().checkNoneUnderWay(pipeline);
    return deployedStateIds(plan);
  }

  Map<String, Integer> deployedStateIds(Plan plan) {
    new Replays(control).checkNoneUnderWay(pipeline);
    Upgrade upgrade = new Upgrade(plan, control);
    if (!upgrade.changes.isEmpty()) {
      throw new SemelException(
          "This version of the pipeline is not the deployed one. "
              + upgrade.changes.get(0).description()
              + " Use the deployed one.");
    }
    Map<String, Integer> ids = new HashMap<>();
    upgrade.catalog.live.forEach((name, entry) -> ids.put(name, entry.id()));
    return ids;
  }

  /** Returns whether a replay has begun and not ended. */
  public boolean replayUnderWay() {
    return new Replays(control).unfinished().isPresent();
  }

  /** Returns the offsets below which dead letters are of a state that has been reset. */
  public Map<Integer, Long> outdatedDeadLetters(Uuid topicId) {
    return new Replays(control).outdatedDeadLetters(topicId);
  }
}
