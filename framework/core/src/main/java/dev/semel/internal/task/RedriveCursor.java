package dev.semel.internal.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.control.Receipt;
import dev.semel.internal.failure.DeadLetter;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How far one task has come in the redrive topic. It is committed in the task's stamps, with what
 * the redriven dead letters did, so each takes effect once. So is a {@link Receipt} for each, by
 * which the task finds its place if the stamps are erased.
 */
public final class RedriveCursor {
  /** What a task wants that needs no batch. */
  public static final long NOTHING = Long.MAX_VALUE;

  private static final Logger LOG = LoggerFactory.getLogger(RedriveCursor.class);

  private final TaskId task;
  private final Uuid topicId;

  /**
   * Of the dead letters before {@link #saved}, until they are written. By the keys of their copies.
   */
  private final List<Map.Entry<byte[], Receipt>> receipts = new ArrayList<>();

  private long saved;
  private long next;

  /** Whether a batch from {@link #next} on is in the inbox. */
  private boolean served;

  RedriveCursor(TaskStart start, TaskEnvironment environment) {

    task = start.tenure().task();
    topicId = environment.topicId(environment.plan().redrivePartition().topic());
    saved = Math.max(environment.redriveFloor(task), Math.max(start.redriven(), start.receipted()));
    if (start.offsetsWereSet() && saved < environment.redrivesWithoutReceipts()) {
      LOG.warn(
          "The offsets of the task {} were set by hand, so it takes the redrives from before the topic {} was created for done.",
          task,
          Names.receiptPartition(environment.pipelineName()).topic());
      saved = environment.redrivesWithoutReceipts();
    }
    next = saved;
  }

  public long next() {
    return next;
  }

  long saved() {
    return saved;
  }

  /** Returns the offset that it needs a batch from, or {@link #NOTHING} while it has one. */
  public long wanted() {
    return served ? NOTHING : next;
  }

  /**
   * Returns whether a batch that was read from an offset is one to take, and notes that it has it.
   */
  public boolean take(InputBatch batch, long from) {
    boolean fits = !served && from <= next && next < batch.next().offset();
    served |= fits;
    return fits;
  }

  /** Returns the first index, from {@code from} on, of a record that it has not had. */
  int skipDone(InputBatch batch, int from) {
    int index = from;
    while (index < batch.size() && batch.offset(index) < next) {
      index++;
    }
    return index;
  }

  void took(Run run) {
    next = run.positionAfter().offset();
    served = run.toExclusive() < run.batch().size();
  }

  /**
   * {@code own} gives the task's dead letter at an index of the run's batch, or null for another's.
   */
  void saved(Run run, IntFunction<@Nullable PendingRecord> own) {
    for (int i = run.from(); i < run.toExclusive(); i++) {
      PendingRecord pendingRecord = own.apply(i);
      if (pendingRecord != null) {
        long offset = run.batch().offset(i);
        byte[] key = run.batch().key(i);
        receipts.add(
            Map.entry(
                key != null ? key : DeadLetter.redriveKey(topicId, 0, offset).getBytes(UTF_8),
                new Receipt(topicId, offset, task.partition(), pendingRecord.segment())));
      }
    }
    saved = run.positionAfter().offset();
  }

  /** For the epoch whose stamps have {@link #saved()}. */
  void writeReceipts(TaskSink sink) {
    receipts.forEach(receipt -> sink.write(receipt.getKey(), receipt.getValue()));
    receipts.clear();
  }
}
