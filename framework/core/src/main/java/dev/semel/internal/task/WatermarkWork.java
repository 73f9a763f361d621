package dev.semel.internal.task;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.shuffle.WatermarkEmitter;
import dev.semel.internal.time.SourceWatermarks;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Moves a task's event time where no record does, and sends it on to the task's shuffles. */
final class WatermarkWork implements WorkSource {
  private final TaskParts parts;
  private final OpenEpoch epoch;
  private final TopicInputs inputs;
  private final RedriveInput redrives;
  private final Runnable requireCommit;
  private final Scheduler scheduler;
  private final WatermarkEmitter emitter;

  WatermarkWork(
      TaskParts parts,
      OpenEpoch epoch,
      TopicInputs inputs,
      RedriveInput redrives,
      Runnable requireCommit) {
    this.parts = parts;
    this.epoch = epoch;
    this.inputs = inputs;
    this.redrives = redrives;
    this.requireCommit = requireCommit;
    this.scheduler = parts.environment.scheduler();
    this.emitter = new WatermarkEmitter(parts.chain.timedSenders(), scheduler.nanos());
  }

  /** Makes the moves that the other partitions allow. */
  void review(SourceWatermarks watermarks) {
    parts
        .time
        .review(watermarks, inputs.positions(), parts.context.pendingRecords())
        .forEach(raise -> epoch.process(raise, Long.MAX_VALUE));
  }

  @Override
  public long tend(long nowNanos, boolean mayCall) {
    long nanos = emitter.nanosUntilDue(nowNanos);
    if (nanos > 0) {
      return nanos;
    }
    requireCommit.run();
    return Loop.UNTIL_MAIL;
  }

  @Override
  public boolean ready(boolean onWallClockToo) {
    return dueClose() != null;
  }

  @Override
  public void run(long maxBytes) {
    epoch.process(requireNonNull(dueClose()), maxBytes);
  }

  private WorkBatch.@Nullable Action dueClose() {
    return parts.pendingStopsInput()
        ? null
        : parts.time.dueClose(inputs.positions(), redrives.next(), parts.context.pendingRecords());
  }

  @Override
  public boolean unfinished() {
    return parts.time.due() || emitter.nanosUntilDue(scheduler.nanos()) != WatermarkEmitter.NOTHING;
  }

  @Override
  public void seal(long sealedEpoch) {
    emitter.emitIfDue(scheduler.nanos());
  }

  @Override
  public Stamp stamp(Stamp stamp, TopicPartition input) {
    return stamp.with(parts.time.statusOf(input));
  }
}
