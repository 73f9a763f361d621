package dev.semel.internal.task;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.operator.Source;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.operator.Waiter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The records of a task's input topics and shuffles, and how far it has come in each. */
final class TopicInputs implements InputSource {
  private final TaskParts parts;
  private final TimerService timers;
  private final OpenEpoch epoch;
  private final List<String> sourceTopics;

  /** As of the last savepoint. */
  private final Map<TopicPartition, Position> saved;

  /** As of now, unless a step has failed; then nothing more is processed. */
  private final Map<TopicPartition, Position> positions;

  TopicInputs(TaskStart start, TaskParts parts, OpenEpoch epoch) {
    this.parts = parts;
    this.timers = parts.context.timers;
    this.epoch = epoch;
    this.sourceTopics = parts.stage.sources();
    this.saved = new LinkedHashMap<>(start.positions());
    this.positions = new LinkedHashMap<>(start.positions());
  }

  Map<TopicPartition, Position> positions() {
    return positions;
  }

  /** Only just after a cut. */
  void seek(TopicPartition partition, Position position) {
    saved.put(partition, position);
    positions.put(partition, position);
  }

  @Override
  public boolean reads(InputBatch batch) {
    return positions.containsKey(batch.partition());
  }

  @Override
  public Position position(InputBatch batch) {
    return requireNonNull(positions.get(batch.partition()));
  }

  @Override
  public void before(InputBatch batch, int index) {
    Source source = sourceOf(batch);
    if (source.wantsLookAhead()) {
      epoch.process(new WorkBatch.Action(() -> source.peek(batch, index)), Long.MAX_VALUE);
    }
  }

  @Override
  public IntConsumer feeder(InputBatch batch) {
    Source source = sourceOf(batch);
    return index -> source.admit(batch, index);
  }

  @Override
  public BooleanSupplier interruption(InputBatch batch) {
    Source source = sourceOf(batch);
    return timers.strict() ? () -> timers.interruptInput() || source.wantsLookAhead() : () -> false;
  }

  @Override
  public @Nullable Waiter detach(InputBatch batch, int index) {
    return sourceOf(batch).detachFailed(batch, index);
  }

  private Source sourceOf(InputBatch batch) {
    return parts.chain.source(batch.partition().topic());
  }

  @Override
  public void took(Run run) {
    positions.put(run.batch().partition(), run.positionAfter());
    parts.time.took(run);
  }

  @Override
  public void saved(Run run) {
    PendingRecords pendingRecords = parts.context.pendingRecords();
    saved.put(run.batch().partition(), run.positionAfter());
    parts.deadLetters.took(
        run.toExclusive() - run.from(), pendingRecords == null ? 0 : pendingRecords.size());
    parts.rowCounts.took(run);
    parts.metrics.took(run, sourceTopics.contains(run.batch().partition().topic()));
  }

  /** After a bad record, the savepoint is not where processing had come. */
  @Override
  public void seal(Stamp epochStamp) {
    positions.putAll(saved);
  }
}
