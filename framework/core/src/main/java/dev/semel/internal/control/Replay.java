package dev.semel.internal.control;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.SemelException;
import dev.semel.internal.commit.RowCounts;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.kafka.Administration;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.model.Position;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Outline;
import dev.semel.internal.sink.SinkSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Moves a stopped pipeline's offsets, and resets its state if asked. Making one checks and plans,
 * and writes nothing.
 *
 * <p>A reset deletes the changelogs. Their successors have other ids, by which a store on any
 * machine knows that it is stale. Workers refuse to start from the first write until the last, and
 * every step between can be done again.
 */
public final class Replay {
  /** What becomes of state. */
  public enum Choice {
    UNSAID,
    KEEP,
    RESET
  }

  /** One partition's move. {@code from} is empty if it has no offset in the topic as it now is. */
  public record Move(TopicPartition partition, Optional<Position> from, Position to) {}

  private final Registry registry;
  private final Administration cluster;
  private final ControlTopic control;
  private final Outline outline;
  private final boolean reset;
  private final Map<String, Cluster.TopicInfo> sources;
  private final Map<TopicPartition, OffsetAndMetadata> committed;

  /** The shuffles' partitions whose offsets are lost, if state is kept. */
  private final List<TopicPartition> adrift = new ArrayList<>();

  /** Those that the target names. */
  private final List<TopicPartition> named = new ArrayList<>();

  private final Map<TopicPartition, Long> starts;
  private final Map<TopicPartition, Long> ends;
  private final List<Move> moves = new ArrayList<>();

  /** A reset reads each table from its beginning, unless it is one of the {@code shortened}. */
  public Replay(
      Registry registry,
      Administration cluster,
      ReplayTarget target,
      Choice choice,
      Set<String> shortened) {
    this.registry = registry;
    this.cluster = cluster;
    this.control = registry.control;
    this.outline = registry.outline();
    this.reset =
        choice == Choice.RESET
            || (choice == Choice.UNSAID && changelogs().isEmpty() && !outline.timed().isEmpty());
    checkStopped();
    new Replays(control).checkNoAdoptionUnderWay(registry.pipeline);
    if (choice == Choice.UNSAID && !changelogs().isEmpty()) {
      throw new SemelException(
          "The pipeline %s has state. Choose --reset-state to compute it afresh from the new offsets, or --keep-state to go on with it as it is."
              .formatted(registry.pipeline));
    }
    if (!reset && new Replays(control).resetUnderWay()) {
      throw new SemelException(
          "An earlier replay has begun to reset the state, so this one must have --reset-state too. Or give that one up first, with --abandon.");
    }
    this.sources = new TreeMap<>(cluster.describe(outline.sources()));
    outline.sources().stream()
        .filter(topic -> !sources.containsKey(topic))
        .findFirst()
        .ifPresent(
            topic -> {
              throw Deployment.missingInput(registry.pipeline, topic);
            });
    this.committed = cluster.allOffsets();
    committed
        .keySet()
        .removeIf(
            partition -> sources.containsKey(partition.topic()) && recreated(partition.topic()));
    if (!reset) {
      cluster
          .describe(outline.shufflesOfSteps())
          .forEach(
              (topic, info) -> info.partitionsOf(topic).forEach(one -> noteShuffle(one, target)));
    }
    this.starts = cluster.startOffsets(partitions());
    this.ends = cluster.endOffsets(partitions());
    withAllRows(resolve(target), target, shortened)
        .forEach(
            (partition, to) ->
                moves.add(
                    new Move(
                        partition,
                        Optional.ofNullable(committed.get(partition)).map(Stamp::positionOf),
                        to)));
    moves.sort(
        Comparator.comparing((Move move) -> move.partition.topic())
            .thenComparingInt(move -> move.partition.partition()));
    checkComplete();
    checkPlacesHold();
    if (!reset) {
      checkStateCanStay();
    }
  }

  private void noteShuffle(TopicPartition partition, ReplayTarget target) {
    if (lost(partition)) {
      adrift.add(partition);
    } else if (target instanceof ReplayTarget.Offsets given
        && given.positions().containsKey(partition)) {
      named.add(partition);
    }
  }

  public List<Move> moves() {
    return moves;
  }

  public boolean resets() {
    return reset;
  }

  /** Returns whether it has records processed again. */
  public boolean goesBack() {
    return moves.stream().anyMatch(this::goesBack);
  }

  /** A partition whose offset is lost may have been anywhere up to its end. */
  private boolean goesBack(Move move) {
    long last = lost(move.partition) ? ends.getOrDefault(move.partition, 0L) : 0;
    return move.to.precedes(move.from.orElse(Position.at(last)));
  }

  private boolean lost(TopicPartition partition) {
    return !committed.containsKey(partition)
        && control.flagged(KnownTopics.committedFlag(partition))
        && !recreated(partition.topic());
  }

  /** Returns the names of the sinks, whose outboxes and offsets it leaves alone. */
  public List<String> sinks() {
    return outline.outboxes().stream().map(SinkSpec::nameOf).toList();
  }

  public List<String> changelogs() {
    return registry.changelogs();
  }

  /**
   * Returns the topics that a reset deletes, those of earlier versions of the pipeline included.
   */
  public List<String> doomedTopics() {
    return Stream.of(changelogs(), outline.shufflesOfSteps(), KnownTopics.all(control))
        .flatMap(List::stream)
        .filter(topic -> Names.holdsState(registry.pipeline, topic) && !sources.containsKey(topic))
        .distinct()
        .sorted()
        .toList();
  }

  private boolean recreated(String topic) {
    return KnownTopics.recreated(control, topic, cluster.describe(List.of(topic)).get(topic));
  }

  private void checkStopped() {
    registry.rescales().checkNoneUnderWay(registry.pipeline);
    Registry.checkStopped(registry.pipeline(), cluster);
  }

  private List<TopicPartition> partitions() {
    return Stream.concat(
            sources.entrySet().stream()
                .flatMap(topic -> topic.getValue().partitionsOf(topic.getKey()).stream()),
            Stream.concat(adrift.stream(), named.stream()))
        .toList();
  }

  private Map<TopicPartition, Position> resolve(ReplayTarget target) {
    boolean settlesShuffles =
        target instanceof ReplayTarget.Offsets given
            ? given.positions().keySet().containsAll(adrift)
            : target instanceof ReplayTarget.Latest;
    if (!adrift.isEmpty() && !settlesShuffles) {
      throw new SemelException(
          "The offsets of %s are lost too, and the state has some of their records. Give each an offset, skip what they hold with --to latest, or use --reset-state."
              .formatted(adrift));
    }
    Map<TopicPartition, Position> positions = target.resolve(cluster, starts, ends);
    if (target instanceof ReplayTarget.Offsets) {
      positions.forEach(this::checkExists);
    }
    return positions;
  }

  /** State that is computed afresh needs every row, however long ago that was written. */
  private Map<TopicPartition, Position> withAllRows(
      Map<TopicPartition, Position> targets, ReplayTarget target, Set<String> shortened) {
    List<String> tables = outline.rows().sources();
    if (!reset && !shortened.isEmpty()) {
      throw new SemelException("--table goes only with --reset-state.");
    }
    if (!tables.containsAll(shortened)) {
      throw new SemelException(
          "--table takes a topic that is read as a table. The pipeline %s has %s."
              .formatted(registry.pipeline, tables.isEmpty() ? "none" : tables));
    }
    List<TopicPartition> whole =
        partitions().stream()
            .filter(
                one -> reset && tables.contains(one.topic()) && !shortened.contains(one.topic()))
            .filter(one -> !(target instanceof ReplayTarget.Offsets && targets.containsKey(one)))
            .toList();
    Map<TopicPartition, Position> all = new HashMap<>(targets);
    whole.forEach(partition -> all.put(partition, Position.at(starts.getOrDefault(partition, 0L))));
    return all;
  }

  private void checkExists(TopicPartition partition, Position to) {
    if (outline.outboxes().contains(partition.topic())) {
      throw new SemelException(
          "The database has the offsets of the outbox %s. Move them with semel sink."
              .formatted(partition.topic()));
    }
    boolean shuffle = outline.shufflesOfSteps().contains(partition.topic());
    if (shuffle && reset) {
      throw new SemelException(
          "A reset deletes the shuffle %s. To move within it, use --keep-state."
              .formatted(partition.topic()));
    }
    if (to.row() > 0 && !shuffle) {
      throw new SemelException(
          "Only a shuffle has rows, and %s is none. Give its offset alone."
              .formatted(partition.topic()));
    }
    ReplayTarget.checkExists(registry.pipeline, sources.keySet(), partition, to, starts, ends);
  }

  private void checkComplete() {
    for (TopicPartition partition : partitions()) {
      if (recreated(partition.topic())
          && moves.stream().noneMatch(move -> move.partition.equals(partition))) {
        throw new SemelException(
            "The topic %s was created anew, so the replay must give each of its partitions an offset."
                .formatted(partition.topic()));
      }
    }
  }

  /** Before a source grew, its keys went to other partitions than they do now. */
  private void checkPlacesHold() {
    Rescales rescales = registry.rescales();
    for (Outline.Part stage : outline.stages()) {
      for (Move move : moves) {
        String topic = move.partition.topic();
        if (stage.states().isEmpty() || !stage.sources().contains(topic)) {
          continue;
        }
        Cluster.TopicInfo source = requireNonNull(sources.get(topic));
        List<Long> grownAt = rescales.of(stage.name()).grownAt(topic, source.id());
        int partition = move.partition.partition();
        if (partition < grownAt.size() && move.to.offset() < grownAt.get(partition)) {
          throw new SemelException(
              ("Below offset %d, the partition %s has records from before the topic grew, whose keys now belong to other tasks. To read those again, first deploy a"
                      + " version that reads the topic through a shuffle with %d partitions, followed by inStage(\"%s\").")
                  .formatted(
                      grownAt.get(partition), move.partition, source.partitions(), stage.name()));
        }
      }
    }
  }

  private void checkStateCanStay() {
    for (String topic :
        Stream.concat(changelogs().stream(), outline.shufflesOfSteps().stream()).toList()) {
      if (recreated(topic)) {
        throw new SemelException(
            "The topic %s was deleted, so there is no state to keep. Use --reset-state."
                .formatted(topic));
      }
    }
    boolean closed = committed.values().stream().anyMatch(offset -> Stamp.timeOf(offset).closed());
    if (closed || moves.stream().anyMatch(move -> timed(move.partition) && goesBack(move))) {
      throw new SemelException(
          "The state goes with a watermark that has passed those records, so they would all be late. Use --reset-state.");
    }
  }

  private boolean timed(TopicPartition partition) {
    return outline.timedInputs().contains(partition.topic()) && !adrift.contains(partition);
  }

  /** Throws if the cluster would refuse a step, as far as it tells beforehand. */
  public void checkAllowed() {
    Set<String> doomed = reset ? cluster.describe(doomedTopics()).keySet() : Set.of();
    Set<String> moved = new TreeSet<>();
    moves.forEach(move -> moved.add(move.partition.topic()));
    if (reset) {
      moved.addAll(sources.keySet());
    }
    List<String> emptied =
        committed.keySet().stream().map(TopicPartition::topic).filter(doomed::contains).toList();
    moved.addAll(emptied);
    List<String> undeletable = cluster.obstaclesToDeleting(doomed);
    List<String> obstacles = new ArrayList<>(undeletable);
    obstacles.addAll(cluster.obstaclesToMovingOffsets(moved, !emptied.isEmpty()));
    if (!obstacles.isEmpty()) {
      throw new SemelException(
          "The pipeline %s cannot be replayed: %s. Nothing has changed.%s"
              .formatted(
                  registry.pipeline,
                  String.join(", and ", obstacles),
                  undeletable.isEmpty()
                      ? ""
                      : " To start over without deleting a topic, run the pipeline under a new name."));
    }
  }

  public void execute() {
    checkAllowed();
    new Upgrader(registry).fenceAll(); // Harmless, and the only way to learn that it is allowed.
    Replays replays = new Replays(control);
    TopicPartition redrives = Names.redrivePartition(registry.pipeline);
    long redrivesEnd =
        cluster.describe(List.of(redrives.topic())).isEmpty()
            ? 0
            : cluster.endOffsets(List.of(redrives)).getOrDefault(redrives, 0L);
    replays.begin(record(redrivesEnd));
    // An instance that has got past its own check either is a member by now, or finds the claim
    // when its first task starts.
    checkStopped();
    new Upgrader(registry).fenceAll();
    Map<TopicPartition, OffsetAndMetadata> before = cluster.allOffsets();
    replays.checkAlone();
    if (reset) {
      resetState(before, replays);
    }
    Map<TopicPartition, Position> targets = new HashMap<>();
    before.forEach(
        (partition, offset) -> {
          if (reset && sources.containsKey(partition.topic())) {
            targets.put(partition, Position.at(offset.offset()));
          }
        });
    moves.forEach(move -> targets.put(move.partition, move.to));
    // A task that has lost its place in the redrives finds it by its receipts, as far as they go.
    long redriven = reset ? redrivesEnd : ReceiptsStart.of(registry).redrivesEnd();
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    targets.forEach(
        (partition, to) -> {
          OffsetAndMetadata kept = reset ? null : before.get(partition);
          Stamp stamp = stamp(kept, replays.count() + 1, redriven).atRow(to.row());
          offsets.put(partition, to.with(stamp.encode() + RowCounts.of(kept).encode()));
        });
    replays.checkAlone();
    cluster.setOffsets(offsets);
    // A later version may read one of these again.
    KnownTopics.forget(
        control,
        KnownTopics.all(control).stream()
            .filter(
                topic ->
                    (!topic.startsWith(registry.pipeline + "--") || SinkSpec.isOutbox(topic))
                        && !sources.containsKey(topic)
                        && recreated(topic))
            .toList());
    KnownTopics.learnAnew(
        control,
        sources.entrySet().stream().filter(topic -> reset || recreated(topic.getKey())).toList());
    Ends.abandon(control);
    replays.end();
  }

  private ObjectNode record(long redrivesEnd) {
    ObjectNode record =
        ControlTopic.newValue()
            .put("reset", reset)
            .put("repeats", reset || goesBack())
            .put("redrives", redrivesEnd);
    cluster
        .describe(List.of(Names.deadLetterTopic(registry.pipeline)))
        .forEach(
            (topic, info) -> {
              ObjectNode ends = record.putObject("deadLetters").putObject(info.id().toString());
              cluster
                  .endOffsets(info.partitionsOf(topic))
                  .forEach(
                      (partition, end) -> ends.put(String.valueOf(partition.partition()), end));
            });
    return record;
  }

  private Stamp stamp(@Nullable OffsetAndMetadata before, int number, long redriven) {
    Stamp own = Stamp.of(Replays.WRITER, String.valueOf(number), 0);
    Stamp earlier = before == null ? null : Stamp.decode(before.metadata());
    return earlier == null
        ? own.withDeadLetters(redriven, 0)
        : own.reaching(earlier.changelogId(), earlier.changelogReach())
            .with(earlier.time())
            .withDeadLetters(earlier.redriven(), 0);
  }

  private void resetState(Map<TopicPartition, OffsetAndMetadata> offsets, Replays replays) {
    List<String> doomed = doomedTopics();
    doomed.forEach(topic -> delete(topic, offsets));
    // If it was abandoned, only the record of the deleted topics keeps workers off empty state.
    replays.checkAlone();
    control.claim(List.of(Map.entry(StateCatalog.SUBJECT, StateCatalog.change("reset"))));
    if (!outline.rows().states().isEmpty()) {
      registry.publish(outline.withoutRows());
    }
    control.delete(control.flags(ShuffleLag.FLAG));
    List<String> forgotten = new ArrayList<>(doomed);
    forgotten.add(Names.redrivePartition(registry.pipeline).topic());
    forgotten.removeIf(topic -> !doomed.contains(topic) && !recreated(topic));
    KnownTopics.forget(control, forgotten);
  }

  /** If the cluster refuses, the topic keeps its offsets, so that the replay can be abandoned. */
  private void delete(String topic, Map<TopicPartition, OffsetAndMetadata> offsets) {
    Map<TopicPartition, OffsetAndMetadata> own = new HashMap<>(offsets);
    own.keySet().removeIf(partition -> !partition.topic().equals(topic));
    cluster.deleteOffsets(own.keySet());
    try {
      cluster.delete(List.of(topic));
    } catch (KafkaFault e) {
      if (e.worthRetrying()) {
        throw e;
      }
      if (!own.isEmpty()) {
        cluster.setOffsets(own);
      }
      throw new SemelException(
          "%s The replay is unfinished. Run it again, or give it up with semel replay %s --abandon."
              .formatted(e.getMessage(), registry.pipeline),
          e);
    }
  }
}
