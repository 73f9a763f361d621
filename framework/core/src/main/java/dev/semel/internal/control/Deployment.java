package dev.semel.internal.control;

import dev.semel.SemelException;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.kafka.ControlLog;
import dev.semel.internal.kafka.TopicWatch;
import dev.semel.internal.key.KeyLedger;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A plan as it stands in one cluster: its topics exist, are the ones that it has always had, and
 * its states have ids. Thread-safe once constructed.
 */
public final class Deployment {
  private final Plan plan;
  private final Cluster cluster;
  private final TopicWatch watch;
  private final ControlTopic control;
  private final KnownTopics known;
  private final OutputTopics outputs;
  private final Shuffles shuffles;
  private final Map<String, TopicInfo> topics;
  private final Map<String, Changelog> changelogs = new HashMap<>();
  private final Map<String, Integer> stateIds;
  private final long redrivesAtStart;
  private final long redrivesWithoutReceipts;
  private final Registry registry;
  private final StateCatalog states;
  private final Replays replays;
  private final Rescales rescales;
  private final List<KeyLedger> keyLedgers;

  /**
   * Checks the cluster, and creates what is missing. A plan that is refused creates no more than
   * the control topic.
   *
   * @param nonce differs for each start of an instance
   */
  public Deployment(Plan plan, Clients clients, ControlLog log, int maxRecordBytes, String nonce) {
    this.plan = plan;
    this.cluster = clients.cluster();
    this.watch = clients.watch();
    this.control = new ControlTopic(plan.controlTopic(), log, nonce);
    this.known = new KnownTopics(plan, control);
    this.outputs = new OutputTopics(plan, cluster, maxRecordBytes);

    Provisioning provisioning = new Provisioning(plan, cluster, control, known);
    this.topics = provisioning.topics;
    Collection<String> members = provisioning.begin();
    this.registry = new Registry(plan.pipeline(), cluster, control);
    this.replays = new Replays(control);
    replays.checkNoneUnderWay(plan.pipeline());
    this.rescales = new Rescales(control);
    rescales.checkNoneUnderWay(plan.pipeline());
    provisioning.checkNothingOrphaned();

    Upgrade upgrade = new Upgrade(plan, control);
    Upgrader upgrader = new Upgrader(registry);
    upgrader.check(upgrade, members);
    known.check(topics);
    if (upgrade.exclusive() && timeClosed()) {
      throw closedBefore();
    }
    KeyPlaces.check(plan, rescales, upgrade, clients);
    KeyEncodings storedKeys = new KeyEncodings(plan, upgrade.catalog, control, clients);
    storedKeys.check();
    this.shuffles = new Shuffles(plan, rescales, cluster, registry.sinks(), topics, maxRecordBytes);
    if (!plan.states().isEmpty()
        || plan.policies().anyDeadLetters()
        || !shuffles.partitions().isEmpty()) {
      control.requirePresentFormat();
    }
    plan.outboxes().forEach(outbox -> registry.sinks().publish(outbox.sink()));
    for (Stage stage : plan.stages()) {
      if (stage.stateful()) {
        changelogs.put(
            stage.name(), provisioning.changelog(stage, tasks(stage.name()), maxRecordBytes));
      }
      stage.outputs().forEach(topic -> outputs.prepare(topic, tasks(stage.name())));
    }
    if (plan.writesLateTopic()) {
      outputs.prepare(plan.lateTopic(), tasks(plan.stages().get(0).name()));
    }
    if (plan.policies().anyDeadLetters()) {
      outputs.prepare(plan.deadLetterTopic(), tasks(plan.stages().get(0).name()));
      this.redrivesAtStart = provisioning.redrives();
      this.redrivesWithoutReceipts = ReceiptsStart.begin(registry).redrivesEnd();
    } else {
      this.redrivesAtStart = 0;
      this.redrivesWithoutReceipts = 0;
    }
    known.remember(topics);
    known.check(topics);
    this.states = upgrader.upgradeTo(plan);
    storedKeys.record();
    this.keyLedgers = KeyLedgers.of(plan, states, control, this::tasks);
    this.stateIds =
        states.live.entrySet().stream()
            .collect(
                Collectors.toUnmodifiableMap(Map.Entry::getKey, state -> state.getValue().id()));
  }

  /** Returns where the redrive topic ended when this instance started, or 0 if there is none. */
  public long redrivesAtStart() {
    return redrivesAtStart;
  }

  /**
   * Returns the offset of the redrive topic below which a dead letter may be done and have no
   * receipt.
   */
  public long redrivesWithoutReceipts() {
    return redrivesWithoutReceipts;
  }

  /** Returns an input's id, or zero for a topic that the plan no longer reads. */
  public Uuid idOf(String topic) {
    TopicInfo info = topics.get(topic);
    return info == null ? Uuid.ZERO_UUID : info.id();
  }

  public static SemelException missingInput(String pipeline, String topic) {
    return new SemelException(
        "The pipeline %s reads the topic %s, which does not exist. Create it first."
            .formatted(pipeline, topic));
  }

  private TopicInfo info(String topic) {
    return Objects.requireNonNull(topics.get(topic), topic);
  }

  /** Returns the partitions that these topics had at the start. */
  public List<TopicPartition> partitionsOf(Collection<String> names) {
    return TopicInfo.partitionsOf(names, topics);
  }

  /** Asks the cluster, and throws if a topic has changed in a way that the pipeline cannot take. */
  public void verify() {
    List<String> names = known.names();
    Map<String, Uuid> written = outputs.ids();
    names.addAll(written.keySet());
    names.addAll(plan.tableNames());
    String receipts = Names.receiptPartition(plan.pipeline()).topic();
    if (topics.containsKey(receipts)) {
      names.add(receipts);
    }
    Map<String, TopicInfo> found = cluster.describe(names.stream().distinct().toList());
    known.check(found);
    for (String source : plan.timedSources()) {
      int now = Objects.requireNonNull(found.get(source)).partitions();
      if (now != info(source).partitions()) {
        throw new SemelException(
            "The topic %s has grown from %d to %d partitions, which the watermark does not wait for yet. Start the pipeline again."
                .formatted(source, info(source).partitions(), now));
      }
    }
    for (String table : plan.tableNames()) {
      TopicInfo now = found.get(table);
      if (now == null
          || !now.id().equals(info(table).id())
          || now.partitions() != info(table).partitions()) {
        throw new SemelException(
            "The lookup table %s was deleted, or its partitions have changed. Start the pipeline again to have it read anew."
                .formatted(table));
      }
    }
    TopicInfo receiptsNow = found.get(receipts);
    if (!idOf(receipts).equals(receiptsNow == null ? Uuid.ZERO_UUID : receiptsNow.id())) {
      throw new SemelException(
          "The topic %s was deleted. Start the pipeline again to have it created."
              .formatted(receipts));
    }
    written.forEach(
        (topic, id) -> {
          TopicInfo now = found.get(topic);
          if (now == null) {
            throw new SemelException(
                "The output topic %s was deleted. Start the pipeline again to have it created."
                    .formatted(topic));
          }
          if (!now.id().equals(id)) {
            watch.outputReplaced(); // First, or another thread might find all well, and commit.
            outputs.replace(topic, now);
          }
        });
  }

  /**
   * Throws if a replay, a rescale or an upgrade has changed what this instance's tasks would start
   * from.
   */
  public void checkStillCurrent() {
    control.refresh();
    Rescales now = new Rescales(control);
    if (new Replays(control).count() != replays.count()
        || now.unfinished().isPresent()
        || now.count() != rescales.count()
        || new StateCatalog(control).revision != states.revision) {
      throw new SemelException(
          "The pipeline %s has been replayed, rescaled or upgraded since this instance started. Start it again."
              .formatted(plan.pipeline()));
    }
    keyLedgers.forEach(KeyLedger::reload);
  }

  public List<KeyLedger> keyLedgers() {
    return keyLedgers;
  }

  public Registry registry() {
    return registry;
  }

  public Rescales rescales() {
    return rescales;
  }

  public int incarnation() {
    return replays.incarnation();
  }

  /** Returns the offset of the redrive topic below which a task takes nothing. */
  public long redriveFloor(TaskId task) {
    long earlierTasks = Math.max(carried(task).redriven(), rescales.of(task.stage()).redriven());
    return Math.max(
        RedrivePurge.purgedBefore(control, idOf(plan.redrivePartition().topic())),
        Math.min(Math.max(replays.redriveFloor(), earlierTasks), redrivesAtStart));
  }

  /** Returns the ids of a stage's dropped states, whose entries may still be stored. */
  public List<Integer> droppedIn(String stage) {
    return states.dropped.stream()
        .filter(state -> state.stage().equals(stage))
        .map(StateCatalog.Entry::id)
        .toList();
  }

  /**
   * Returns what a task had committed under the inputs that its stage had before its last change of
   * them.
   */
  public Carried carried(TaskId task) {
    return states.carried.getOrDefault(task, Carried.NOTHING);
  }

  /** Returns how many tasks a stage had at the start. */
  public int tasks(String stage) {
    return info(plan.stage(stage).inputs().get(0)).partitions();
  }

  public Changelog changelog(String stage) {
    return Objects.requireNonNull(changelogs.get(stage), stage);
  }

  public TopicPartition changelogOf(TaskId task) {
    return new TopicPartition(changelog(task.stage()).topic(), task.partition());
  }

  public Map<String, Integer> stateIds() {
    return stateIds;
  }

  public OutputTopics outputs() {
    return outputs;
  }

  public Shuffles shuffles() {
    return shuffles;
  }

  /**
   * Returns the ends of a run to the end, which is the unfinished one if there is one, or null for
   * a run without end. Refuses to begin any run once event time has been closed.
   */
  public @Nullable Ends beginRun(boolean toEnd, boolean keepOpen) {
    List<TopicPartition> timed = partitionsOf(plan.timedSources());
    // Before the control topic is read, which then has the run of a peer that has just closed some.
    boolean closed = timeClosed();
    Ends.Scope scope =
        new Ends.Scope(
            partitionsOf(plan.sources()),
            timed,
            shuffles.partitions(),
            TimedShuffle.allOf(plan, this::partitionsOf),
            redrivesAtStart);
    if (closed) {
      control.refresh();
    }
    Ends unfinished = toEnd ? Ends.unfinished(control, cluster, scope, !keepOpen, closed) : null;
    if (closed && unfinished == null) {
      throw closedBefore();
    }
    return unfinished != null || !toEnd ? unfinished : Ends.fix(control, cluster, scope, !keepOpen);
  }

  private boolean timeClosed() {
    List<TopicPartition> timed = partitionsOf(plan.timedSources());
    return !timed.isEmpty()
        && cluster.lastOffsets(timed).values().stream()
            .anyMatch(offset -> Stamp.timeOf(offset).closed());
  }

  public SemelException closedBefore() {
    return new SemelException(
        ("The pipeline %s has been run to its end, which closes every window, so no further record"
                + " could be on time. If that run was interrupted, run it to the end again to finish it."
                + " A run with run.keep.open (--keep-open) closes nothing. %s")
            .formatted(plan.pipeline(), known.startOver()));
  }

  /** Reads what other instances have recorded since. */
  public void refresh() {
    control.refresh();
  }

  /** Returns whether an offset was ever committed for the partition, as of the last refresh. */
  public boolean committedBefore(TopicPartition partition) {
    return control.flagged(KnownTopics.committedFlag(partition));
  }

  /** Records, in the background, that the partitions have committed offsets. */
  public void noteCommitted(Collection<TopicPartition> partitions) {
    control.setLater(partitions.stream().map(KnownTopics::committedFlag).toList());
  }

  /**
   * Records that a changelog has lost committed records. Later ones fill the gap in its offsets, so
   * a restart could not tell.
   */
  public void noteTruncated(TopicPartition changelog) {
    control.setLater(List.of(Provisioning.truncatedFlag(info(changelog.topic()).id(), changelog)));
  }

  /** Returns whether the partition came after the pipeline's first start. */
  public boolean addedLater(TopicPartition partition) {
    return partition.partition() >= known.firstPartitionCount(partition.topic());
  }
}
