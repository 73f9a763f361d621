package dev.semel.internal.plan;

import dev.semel.SemelException;
import dev.semel.internal.failure.Policies;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.settings.Guarantee;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.sink.SinkSpec;
import dev.semel.internal.state.Codecs;
import dev.semel.internal.state.StateSpec;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** A pipeline cut into stages, and the names of its internal topics. Immutable. */
public final class Plan {
  private final String pipeline;
  private final List<Stage> stages;
  private final Policies policies;
  private final Upgrades upgrades;
  private final Codecs codecs;
  private final Map<String, StateSpec> states = new TreeMap<>();
  private final Map<String, Stage> byState = new HashMap<>();
  private final List<String> inputs;
  private final List<JoinedTable> joinedTables;
  private final TableLineage lineage;
  private final List<Outbox> outboxes;
  private final RedriveOrder redriveOrder;
  private final BitSet tableFeeders;
  private final List<AwaitedTable> awaitedTables;
  private final Map<String, Stage> byName = new HashMap<>();
  private final Map<String, Stage> byInput = new TreeMap<>();
  private final Map<String, TopicSpec> tables = new TreeMap<>();
  private final Set<String> internalTopics = new HashSet<>();

  Plan(String pipeline, List<Stage> stages, Policies policies, Upgrades upgrades) {
    this.upgrades = upgrades;
    this.codecs = new Codecs(pipeline, upgrades.migrations());
    this.pipeline = pipeline;
    this.policies = policies;
    this.stages = upstreamFirst(stages);
    internalTopics.add(controlTopic());
    internalTopics.add(redrivePartition().topic());
    internalTopics.add(Names.receiptPartition(pipeline).topic());
    for (Stage stage : stages) {
      if (byName.put(stage.name(), stage) != null) {
        throw new SemelException("Two stages are named '" + stage.name() + "'. Rename one.");
      }
      stage.inputs().forEach(topic -> byInput.put(topic, stage));
      stage.received().forEach(shuffle -> internalTopics.add(shuffle.topic().name()));
      if (stage.stateful()) {
        internalTopics.add(Names.checkChangelog(pipeline, stage.name()));
      }
      for (StateSpec state : stage.states()) {
        states.put(state.name(), state);
        Stage other = byState.put(state.name(), stage);
        if (other != null) {
          throw new SemelException(
              ("The state '%s' is used on the flows from %s and from %s, which never meet."
                      + " Merge them first, or give each a state of its own.")
                  .formatted(state.name(), other.inputs(), stage.inputs()));
        }
      }
    }
    for (Stage stage : stages) {
      stage.sources().forEach(this::checkNotInternal);
      stage.tables().forEach(this::addTable);
      stage.outputs().forEach(this::checkNotInternal);
    }
    inputs = List.copyOf(byInput.keySet());
    joinedTables = JoinedTable.allOf(this.stages);
    lineage = new TableLineage(this.stages);
    outboxes = Outbox.allOf(this.stages);
    redriveOrder = new RedriveOrder(this.stages, policies);
    awaitedTables = lineage.awaited();
    tableFeeders =
        lineage.feedersOf(
            Stream.concat(
                    lineage.awaitedSteps().stream(), joinedTables.stream().map(JoinedTable::step))
                .toList());
    upgrades.check(states);
    if (writesLateTopic() && reads(lateTopic())) {
      throw new SemelException(
          "The pipeline %s reads %s, where its own late records go, so one could go round for ever. Send them elsewhere with EventTime.setAsideTo."
              .formatted(pipeline, lateTopic()));
    }
    if (policies.anyDeadLetters() && reads(deadLetterTopic())) {
      throw new SemelException(
          "The pipeline %s reads its own dead letters, so a bad record could go round for ever. Read them in another pipeline."
              .formatted(pipeline));
    }
  }

  private static List<Stage> upstreamFirst(List<Stage> stages) {
    List<Stage> sorted = new ArrayList<>();
    List<Stage> rest = new ArrayList<>(stages);
    while (!rest.isEmpty()) {
      Stage next =
          rest.stream()
              .filter(stage -> rest.stream().noneMatch(other -> feeds(other, stage)))
              .findFirst()
              .orElseThrow(
                  () ->
                      new SemelException(
                          ("A flow meets one that was shuffled from it, in one of the stages %s, so"
                                  + " that stage would wait for itself. Shuffle both flows.")
                              .formatted(rest.stream().map(Stage::name).toList())));
      rest.remove(next);
      sorted.add(next);
    }
    return List.copyOf(sorted);
  }

  private static boolean feeds(Stage sender, Stage receiver) {
    return sender.sent().stream()
        .filter(shuffle -> !shuffle.replies())
        .anyMatch(receiver.received()::contains);
  }

  @SuppressWarnings("ReferenceEquality") // Serdes have no equality.
  private void addTable(TopicSpec table) {
    checkNotInternal(table.name());
    if (tables.computeIfAbsent(table.name(), unused -> table) != table) {
      throw new SemelException(
          "The topic %s is looked up through two Topic objects. Use one.".formatted(table.name()));
    }
  }

  /** Refuses a plan whose state a crash could leave unreadable under this guarantee. */
  public void checkFits(Guarantee guarantee) {
    if (guarantee == Guarantee.AT_MOST_ONCE && !shuffleTopics().isEmpty()) {
      throw new SemelException(
          "A shuffle or a sink cannot run under at_most_once, where committed offsets do not say that its"
              + " records were written.");
    }
    for (Stage stage : stages) {
      for (StateSpec state : stage.states()) {
        if (!state.survivesTearing() && guarantee != Guarantee.EXACTLY_ONCE) {
          throw new SemelException(
              ("The state '%s' needs processing.guarantee=exactly_once: it is a %s, whose records belong"
                      + " together, and without a transaction a crash could store only some of them.")
                  .formatted(state.name(), state.kind().text()));
        }
      }
    }
  }

  /** Refuses a topic that Semel keeps for this pipeline. */
  public void checkNotInternal(String topic) {
    if (internalTopics.contains(topic)) {
      throw new SemelException(
          "The topic %s is internal to the pipeline %s. Use another.".formatted(topic, pipeline));
    }
  }

  public String pipeline() {
    return pipeline;
  }

  /** Returns each stage after all that send it anything but replies. */
  public List<Stage> stages() {
    return stages;
  }

  public Stage stage(String name) {
    return Objects.requireNonNull(byName.get(name), name);
  }

  public List<Stage> sendersTo(ShuffleSpec shuffle) {
    return stages.stream().filter(stage -> stage.sent().contains(shuffle)).toList();
  }

  /** Returns the stages that shuffles with event time connect with this one, and itself. */
  public Set<Stage> sharingTimeWith(Stage stage) {
    Set<Stage> group = new LinkedHashSet<>(List.of(stage));
    for (int round = 0; round < stages.size(); round++) {
      for (Stage receiver : stages) {
        for (ShuffleSpec shuffle : receiver.received()) {
          if (shuffle.timed()
              && (group.contains(receiver)
                  || sendersTo(shuffle).stream().anyMatch(group::contains))) {
            group.add(receiver);
            group.addAll(sendersTo(shuffle));
          }
        }
      }
    }
    return group;
  }

  /** Returns the inputs that are not shuffles. */
  public List<String> sources() {
    return stages.stream().flatMap(stage -> stage.sources().stream()).sorted().toList();
  }

  public List<String> timedSources() {
    return stages.stream().flatMap(stage -> stage.eventTimes().keySet().stream()).toList();
  }

  public List<String> shuffleTopics() {
    return stages.stream()
        .flatMap(stage -> stage.received().stream())
        .map(shuffle -> shuffle.topic().name())
        .toList();
  }

  public boolean isShuffle(String topic) {
    return reads(topic) && internalTopics.contains(topic);
  }

  /** Returns the topics that every instance holds whole. */
  public Collection<TopicSpec> tables() {
    return tables.values();
  }

  /** Returns whether a step may go through all rows of such a topic. */
  public boolean listsRowsOf(String table) {
    return stages.stream().anyMatch(stage -> stage.listsRowsOf(table));
  }

  /** Returns whether a step's results may become rows of a table that a flow waits for. */
  public boolean feedsTable(int step) {
    return tableFeeders.get(step);
  }

  public List<String> tableNames() {
    return List.copyOf(tables.keySet());
  }

  /** Returns every topic that the pipeline's group reads, shuffles included, sorted. */
  public List<String> inputs() {
    return inputs;
  }

  public boolean reads(String topic) {
    return byInput.containsKey(topic);
  }

  public TaskId taskOf(TopicPartition input) {
    Stage stage = Objects.requireNonNull(byInput.get(input.topic()), input.topic());
    return new TaskId(stage.name(), input.partition());
  }

  public List<TopicPartition> inputsOf(TaskId task) {
    return stage(task.stage()).inputs().stream()
        .map(topic -> new TopicPartition(topic, task.partition()))
        .toList();
  }

  public String controlTopic() {
    return Names.controlTopic(pipeline);
  }

  public String deadLetterTopic() {
    return Names.deadLetterTopic(pipeline);
  }

  public String lateTopic() {
    return Names.lateTopic(pipeline);
  }

  /** Returns whether a step may refuse a record whose source names no topic for that. */
  public boolean writesLateTopic() {
    return stages.stream()
            .flatMap(stage -> stage.steps().stream())
            .anyMatch(step -> step.is(Timing.Trait.REFUSES))
        && stages.stream()
            .flatMap(stage -> stage.eventTimes().values().stream())
            .anyMatch(time -> time.setAside() == null);
  }

  /** Returns the topics that it is known to write, but for internal ones and the dead letters. */
  public List<String> outputs() {
    return Stream.concat(
            stages.stream().flatMap(stage -> stage.outputs().stream()),
            writesLateTopic() ? Stream.of(lateTopic()) : Stream.<String>empty())
        .distinct()
        .toList();
  }

  public List<JoinedTable> joinedTables() {
    return joinedTables;
  }

  /** Returns the inputs of which a join in a later stage must know how far they have been read. */
  public List<String> upstreamOfTables() {
    return Stream.concat(
            joinedTables.stream().map(JoinedTable::upstream),
            awaitedTables.stream().map(AwaitedTable::upstream))
        .flatMap(List::stream)
        .distinct()
        .toList();
  }

  /**
   * Returns whether it has a {@code Table}, as opposed to the table of a lookup or a join of flows.
   */
  public boolean hasTables() {
    return lineage.any();
  }

  public TableLineage lineage() {
    return lineage;
  }

  public List<Outbox> outboxes() {
    return outboxes;
  }

  /** Returns whether it is a shuffle that only a sink's own thread reads. */
  public boolean isOutbox(String topic) {
    return isShuffle(topic) && SinkSpec.isOutbox(topic);
  }

  RedriveOrder redriveOrder() {
    return redriveOrder;
  }

  public List<AwaitedTable> awaitedTables() {
    return awaitedTables;
  }

  public TopicPartition redrivePartition() {
    return Names.redrivePartition(pipeline);
  }

  public Upgrades upgrades() {
    return upgrades;
  }

  public Codecs codecs() {
    return codecs;
  }

  /** Returns every state by its name, in order. */
  public Map<String, StateSpec> states() {
    return states;
  }

  public Stage stageOf(StateSpec state) {
    return Objects.requireNonNull(byState.get(state.name()));
  }

  public Outline outline() {
    return Outline.of(this);
  }

  /** Returns one more than the highest id of a step. */
  public int stepCount() {
    return 1
        + stages.stream()
            .flatMap(stage -> stage.steps().stream())
            .mapToInt(Step::id)
            .max()
            .orElse(0);
  }

  public Policies policies() {
    return policies;
  }
}
