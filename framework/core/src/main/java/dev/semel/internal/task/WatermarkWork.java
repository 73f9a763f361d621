package dev.semel.internal.task;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.shuffle.Receiver;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.shuffle.WatermarkEmitter;
import dev.semel.internal.time.SourceWatermarks;
import dev.semel.internal.watermark.Outlook;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Moves a task's event time where no record does, and sends it on to the task's shuffles. */
final class WatermarkWork implements WorkSource {
  private final Tenure tenure;
  private final TaskParts parts;
  private final OpenEpoch epoch;
  private final TopicInputs inputs;
  private final RedriveInput redrives;
  private final Runnable requireCommit;
  private final Scheduler scheduler;
  private final WatermarkEmitter emitter;
  private final Map<TopicPartition, Receiver> receivers = new LinkedHashMap<>();

  /** For each stage that sends to this one, an input whose stamps the readings have. */
  private final Map<String, String> stampedInputs = new HashMap<>();

  WatermarkWork(
      Tenure tenure,
      TaskParts parts,
      OpenEpoch epoch,
      TopicInputs inputs,
      RedriveInput redrives,
      Runnable requireCommit) {
    this.tenure = tenure;
    this.parts = parts;
    this.epoch = epoch;
    this.inputs = inputs;
    this.redrives = redrives;
    this.requireCommit = requireCommit;
    this.scheduler = parts.environment.scheduler();
    this.emitter =
        new WatermarkEmitter(
            parts.chain.timedSenders(), parts.environment.ends() != null, scheduler.nanos());
    for (ShuffleSpec shuffle : parts.stage.received()) {
      if (shuffle.timed()) {
        String topic = shuffle.topic().name();
        receivers.put(
            new TopicPartition(topic, tenure.task().partition()),
            (Receiver) parts.chain.source(topic));
        parts
            .environment
            .plan()
            .sendersTo(shuffle)
            .forEach(sender -> stampedInputs.put(sender.name(), sender.timedInputs().get(0)));
      }
    }
  }

  /** Makes the moves that the other partitions allow. */
  void review(SourceWatermarks watermarks) {
    parts
        .time
        .review(watermarks, inputs.positions(), parts.context.pendingRecords())
        .forEach(raise -> epoch.process(raise, Long.MAX_VALUE));
    if (!parts.pendingStopsInput()) {
      receivers.forEach((partition, receiver) -> takePromises(partition, receiver, watermarks));
    }
  }

  private void takePromises(
      TopicPartition partition, Receiver receiver, SourceWatermarks watermarks) {
    SourceWatermarks.Row row = watermarks.rows().get(partition);
    boolean drained =
        row != null && requireNonNull(inputs.positions().get(partition)).offset() >= row.end();
    Runnable move = receiver.promisedMove(drained, sender -> outlookOf(sender, watermarks));
    if (move != null) {
      epoch.process(new WorkBatch.Action(move), Long.MAX_VALUE);
    }
  }

  private Outlook outlookOf(TaskId sender, SourceWatermarks watermarks) {
    String input = requireNonNull(stampedInputs.get(sender.stage()));
    SourceWatermarks.Row row = watermarks.rows().get(new TopicPartition(input, sender.partition()));
    return row == null ? Outlook.NONE : row.outlook();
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
  public void seal(Stamp epochStamp) {
    // A serial is unique within one run of a worker. The top bit sets the mark apart from none.
    long run = Objects.hash(epochStamp.writer(), epochStamp.run()) | Integer.MIN_VALUE;
    long mark = (run << Integer.SIZE) + tenure.serial();
    emitter.emitIfDue(mark, parts.time.recordsRead(), scheduler.nanos());
    parts.time.sealed(new Outlook(parts.context.timers.nextEventTime(), emitter.promises(mark)));
  }

  @Override
  public Stamp stamp(Stamp stamp, TopicPartition input) {
    return stamp.with(parts.time.statusOf(input));
  }
}
