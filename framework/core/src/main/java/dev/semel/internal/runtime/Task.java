package dev.semel.internal.runtime;

import dev.semel.internal.commit.Part;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.operator.Holding;
import dev.semel.internal.plan.Chain;
import dev.semel.internal.settings.Guarantee;
import dev.semel.internal.state.StateCache;
import dev.semel.internal.state.TaskState;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.Store;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One task during one tenure: its positions, and its open epoch. Processing thread only. */
final class Task {
  private static final long BEYOND_ANY_BUDGET = 1L << 40;

  private final Tenure tenure;
  private final Holding holding;
  private final @Nullable StateCache cache;
  private final @Nullable Store store;
  private final OpenEpoch open;
  private final boolean changesCommitWithOffsets;

  /** As of the last cut. */
  private final Map<TopicPartition, Position> cutPositions;

  /** As of now, unless a step has failed; then nothing more is processed. */
  private final Map<TopicPartition, Position> positions;

  private Map<TopicPartition, OffsetAndMetadata> sealed;
  private Map<TopicPartition, OffsetAndMetadata> committed;

  /** The offsets must be committed even if no record comes. */
  private boolean offsetsDue;

  private boolean broken;

  /** An offset that the changelog reaches once all that is sealed has committed. */
  private long changelogReach;

  Task(TaskStart start, Environment environment, Pulse pulse, BooleanSupplier abandoned) {
    tenure = start.tenure();
    changesCommitWithOffsets = environment.settings().guarantee() != Guarantee.AT_MOST_ONCE;
    cutPositions = new LinkedHashMap<>(start.positions());
    positions = new LinkedHashMap<>(start.positions());
    sealed = start.committed();
    committed = start.committed();
    // Pins down a first start, or auto.offset.reset=latest would skip again after a crash.
    offsetsDue = committed.size() < positions.size();

    String stage = tenure.task().stage();
    store = start.store();
    TaskState state = null;
    if (store != null) {
      state =
          new TaskState(
              environment.plan().pipeline(),
              environment.deployment().stateIds(),
              new StateCache(
                  store,
                  environment.deployment().changelog(stage).rules(),
                  environment.clients().watch()::doubt));
    }
    cache = state == null ? null : state.cache();
    TaskSink sink = new TaskSink(environment, stage, abandoned);
    StateCache loaded = cache;
    holding =
        new Holding(
            environment.scheduler()::nanos,
            () -> sink.bytes() + (loaded == null ? 0 : loaded.bytes() + loaded.touchedBytes()));
    Chain chain = new Chain(environment.plan().stage(stage), pulse.cursor, holding, state, sink);
    open = new OpenEpoch(chain, state, sink, pulse, holding, abandoned);
  }

  Tenure tenure() {
    return tenure;
  }

  /** Processes records from {@code from} on, and returns the index of the first that is left. */
  int process(InputBatch batch, int from, long roomBytes) {
    long position = position(batch.partition());
    long first = from < batch.size() ? batch.offset(from) : batch.next().offset();
    if (first < position) {
      throw new IllegalStateException(
          "The consumer went back from offset %d to %d in %s."
              .formatted(position, first, batch.partition()));
    }
    Run done = open.process(new Run(batch, from, batch.size()), open.bytes() + roomBytes);
    positions.put(batch.partition(), done.positionAfter());
    return done.toExclusive();
  }

  /** Moves an input of a stateless task. Only just after a cut. */
  void seek(TopicPartition partition, long offset) {
    cutPositions.put(partition, Position.at(offset));
    positions.put(partition, Position.at(offset));
    offsetsDue = true;
  }

  void requireCommit() {
    offsetsDue = true;
  }

  boolean hasWork() {
    return !broken && (offsetsDue || !open.runs().isEmpty());
  }

  /** Gives up the open epoch and all further input, until the tenure ends. */
  void breakDown() {
    broken = true;
  }

  boolean broken() {
    return broken;
  }

  long openBytes() {
    return broken ? 0 : holding.cutWanted() ? BEYOND_ANY_BUDGET : open.bytes();
  }

  /** Ends the open epoch. If this throws a bad record's failure, call it again. */
  Part seal(Stamp epochStamp) {
    OpenEpoch.Contents contents = open.seal(epochStamp.epoch());
    Stamp own = epochStamp;
    Checkpoint applied = store == null ? null : store.checkpoint();
    if (applied != null && changesCommitWithOffsets) {
      // Offsets are sent first, so where the changes will lie is not known; but each takes one.
      changelogReach = Math.max(changelogReach, applied.nextOffset()) + contents.changes().size();
      own = epochStamp.reaching(applied.changelogId(), changelogReach);
    }
    String stamp = own.encode();
    for (Run run : contents.runs()) {
      cutPositions.put(run.batch().partition(), run.positionAfter());
    }
    positions.putAll(cutPositions);
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    cutPositions.forEach((partition, position) -> offsets.put(partition, position.with(stamp)));
    Part part = new Part(tenure, offsets, sealed, contents.outputs(), contents.changes());
    sealed = offsets;
    offsetsDue = false;
    return part;
  }

  /** Notes that a part has committed and is in the store. */
  void applied(long epoch, Part part) {
    committed = part.offsets();
    if (cache != null) {
      cache.applied(epoch);
    }
  }

  long cacheBytes() {
    return cache == null ? 0 : cache.bytes();
  }

  void shrinkCacheTo(long bytes) {
    if (cache != null) {
      cache.shrinkTo(bytes);
    }
  }

  List<PartitionProgress> progress() {
    return positions.keySet().stream().map(this::progress).toList();
  }

  private PartitionProgress progress(TopicPartition partition) {
    OffsetAndMetadata offset = committed.get(partition);
    return new PartitionProgress(
        partition,
        position(partition),
        offset == null ? OptionalLong.empty() : OptionalLong.of(offset.offset()));
  }

  private long position(TopicPartition partition) {
    return Objects.requireNonNull(positions.get(partition)).offset();
  }
}
