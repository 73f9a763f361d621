package dev.semel.internal.task;

import dev.semel.internal.catchup.WaitingRows;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.operator.Turn;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The records that wait for a call or a retry, as their turns come. */
final class PendingWork implements WorkSource {
  private static final int MAX_TURNS = 512;

  private final PendingRecords pending;
  private final TaskParts parts;
  private final OpenEpoch epoch;
  private final ProcessingProbe probe;
  private final List<String> upstreamOfTables;
  private final MarkWork marks;

  /** Null unless a flow waits for a table that this task feeds. */
  private final @Nullable WaitingRows rows;

  PendingWork(
      PendingRecords pending,
      TaskParts parts,
      OpenEpoch epoch,
      MarkWork marks,
      ProcessingProbe probe) {
    this.pending = pending;
    this.parts = parts;
    this.epoch = epoch;
    this.probe = probe;
    this.upstreamOfTables = parts.environment.plan().upstreamOfTables();
    this.marks = marks;
    this.rows =
        Collections.disjoint(upstreamOfTables, parts.stage.inputs())
            ? null
            : new WaitingRows(parts.environment.plan()::feedsTable, marks.marked().offsets());
    parts.context.onCall(
        waiter ->
            probe.begin(
                parts.chain, new WorkBatch.Turns(pending, List.of(new Turn(waiter, null, null)))));
  }

  @Override
  public void open() {
    parts.context.timers.open(); // The tables resume from watermarks that this may raise.
    if (pending.open(parts.context::requireSegment)) {
      parts.time.resumeTables(pending).forEach(raise -> epoch.process(raise, Long.MAX_VALUE));
    }
  }

  @Override
  public long tend(long nowNanos, boolean mayCall) {
    long sleep =
        Math.min(
            parts.metrics.watch(pending, nowNanos),
            pending.tend(nowNanos, parts.environment.scheduler().millis(), mayCall));
    probe.rest();
    return sleep;
  }

  @Override
  public boolean ready(boolean onWallClockToo) {
    return pending.hasTurns();
  }

  @Override
  public void run(long maxBytes) {
    epoch.savepoint(); // What fails in it may have to wait ahead of these.
    List<Turn> turns = pending.nextTurns(MAX_TURNS);
    if (!turns.isEmpty()) {
      pending.turnsTaken(epoch.process(new WorkBatch.Turns(pending, turns), maxBytes));
    }
  }

  @Override
  public boolean unfinished() {
    return !pending.isEmpty();
  }

  @Override
  public void seal(Stamp epochStamp) {
    pending.sealed(epochStamp.epoch());
    if (rows != null) {
      marks.noteWhatIsLeft();
      rows.review(pending.all().toList(), marks.marked(), marks.unfinished());
    }
  }

  @Override
  public Stamp stamp(Stamp stamp, TopicPartition input) {
    return rows != null && upstreamOfTables.contains(input.topic())
        ? stamp.withUnfinished(rows.unfinished(input).orElse(Stamp.NONE_UNFINISHED))
        : stamp;
  }

  @Override
  public void committed(long committedEpoch) {
    pending.committed(committedEpoch);
  }

  @Override
  public void close() {
    pending.close();
  }
}
