package dev.semel.internal.task;

import dev.semel.internal.catchup.WaitingRows;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.operator.MarkService;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;

/**
 * The marked rows of a task's tables. They are computed just before the cut, as far as that holds
 * it up only briefly. If any are left, the task takes no input until it has computed them.
 */
final class MarkWork implements WorkSource {
  private static final long MAX_NANOS_BEFORE_CUT = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long MIN_BYTES_BEFORE_CUT = 1 << 20;
  private static final int MARKS_PER_RUN = 1_024;

  private final TaskParts parts;
  private final MarkService marks;
  private final OpenEpoch epoch;
  private final TopicInputs inputs;
  private final ProcessingProbe probe;
  private final List<String> awaited;

  private WaitingRows.Marked marked;
  private boolean open;
  private boolean left;

  /** A cut has begun. If it is tried again, a bad record has stopped it, and would again. */
  private boolean cutting;

  MarkWork(
      TaskStart start,
      TaskParts parts,
      OpenEpoch epoch,
      TopicInputs inputs,
      ProcessingProbe probe) {
    this.parts = parts;
    this.marks = parts.context.marks;
    this.epoch = epoch;
    this.inputs = inputs;
    this.probe = probe;
    this.awaited = parts.environment.plan().upstreamOfTables();
    Map<TopicPartition, Long> finished = new HashMap<>();
    start.committed().forEach((input, offset) -> finished.put(input, Stamp.finished(offset)));
    this.marked = new WaitingRows.Marked(finished, 0);
  }

  @Override
  public void open() {
    if (!open) {
      left = marks.any();
      open = true;
    }
  }

  boolean stopsInput() {
    return left;
  }

  /** It takes turns with the input of other tasks, as the work of the wall clock does. */
  @Override
  public boolean ready(boolean onWallClockToo) {
    return onWallClockToo && left && parts.hasRoom();
  }

  @Override
  public void run(long maxBytes) {
    epoch.process(new WorkBatch.Marks(marks, 0, MARKS_PER_RUN), maxBytes);
    noteWhatIsLeft();
  }

  void noteWhatIsLeft() {
    left = marks.any();
    if (!left) {
      marked = WaitingRows.Marked.upTo(inputs.positions(), marked.serial() + 1);
    }
  }

  WaitingRows.Marked marked() {
    return marked;
  }

  @Override
  public void beforeCut() {
    if (cutting || left || !marks.inUse()) {
      return;
    }
    cutting = true;
    Scheduler clock = parts.environment.scheduler();
    long begunNanos = clock.nanos();
    long maxBytes = epoch.bytes() + Math.max(MIN_BYTES_BEFORE_CUT, epoch.bytes());
    while (marks.any()
        && parts.hasRoom()
        && epoch.bytes() < maxBytes
        && clock.nanos() - begunNanos < MAX_NANOS_BEFORE_CUT) {
      probe.clearYield(); // The loop reads its mail once the cut is over.
      epoch.process(new WorkBatch.Marks(marks, 0, MARKS_PER_RUN), maxBytes);
    }
  }

  @Override
  public boolean unfinished() {
    return marks.any();
  }

  @Override
  public void seal(Stamp epochStamp) {
    cutting = false;
    if (marks.inUse()) {
      noteWhatIsLeft();
    }
  }

  @Override
  public Stamp stamp(Stamp stamp, TopicPartition input) {
    return left && awaited.contains(input.topic())
        ? stamp.withUnfinished(Math.min(stamp.unfinished(), marked.before(input)))
        : stamp;
  }
}
