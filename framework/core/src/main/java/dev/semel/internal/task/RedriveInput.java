package dev.semel.internal.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.SemelException;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.control.Receipt;
import dev.semel.internal.failure.DeadLetter;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.operator.TaskContext;
import dev.semel.internal.operator.Waiter;
import dev.semel.internal.plan.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The dead letters that are sent back to one task. How far it has come in the redrive topic is
 * committed in the task's stamps, with what the redriven dead letters did, so each takes effect
 * once. So is a {@link Receipt} for each, by which the task finds its place if the stamps are
 * erased.
 */
public final class RedriveInput implements InputSource {
  /** What a task wants that needs no batch. */
  public static final long NOTHING = Long.MAX_VALUE;

  private static final Logger LOG = LoggerFactory.getLogger(RedriveInput.class);

  private final TaskParts parts;
  private final TaskContext taskContext;
  private final TaskId task;
  private final String topic;
  private final Uuid topicId;

  /**
   * Of the dead letters before {@link #saved}, until they are written. By the keys of their copies.
   */
  private final List<Map.Entry<byte[], Receipt>> receipts = new ArrayList<>();

  private long saved;
  private long next;

  /** Whether a batch from {@link #next} on is in the inbox. */
  private boolean served;

  RedriveInput(TaskStart start, TaskParts parts) {
    TaskEnvironment environment = parts.environment;
    this.parts = parts;
    taskContext = parts.context;
    topic = environment.plan().redrivePartition().topic();

    task = start.tenure().task();
    topicId = environment.topicId(topic);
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

  @Override
  public boolean reads(InputBatch batch) {
    return batch.partition().topic().equals(topic);
  }

  @Override
  public Position position(InputBatch batch) {
    return Position.at(next);
  }

  @Override
  public int skipDone(InputBatch batch, int from) {
    int index = from;
    while (index < batch.size() && batch.offset(index) < next) {
      index++;
    }
    return index;
  }

  @Override
  public IntConsumer feeder(InputBatch batch) {
    return index -> {
      Waiter waiter = detach(batch, index);
      if (waiter != null) {
        waiter.segment.readmit(waiter);
      }
    };
  }

  @Override
  public BooleanSupplier interruption(InputBatch batch) {
    return taskContext.timers.strict() ? taskContext.timers::interruptInput : () -> false;
  }

  @Override
  public @Nullable Waiter detach(InputBatch batch, int index) {
    PendingRecord own = ownPendingRecord(batch, index);
    return own == null ? null : taskContext.requireSegment(own.segment()).redriven(own);
  }

  /** Returns null for a record of the redrive topic that is not for this task. */
  private @Nullable PendingRecord ownPendingRecord(InputBatch batch, int index) {
    DeadLetter dead;
    try {
      dead = DeadLetter.read(batch, index);
    } catch (SemelException newer) {
      throw new Rejection("it cannot be read", newer).within(Rejection.Scope.NO_POLICY);
    }
    if (dead == null || taskContext.segment(dead.pendingRecord().segment()) == null) {
      return null;
    }
    PendingRecord letter = dead.pendingRecord();
    if (letter.generation() == parts.environment.generation(task.stage())) {
      return dead.task() == task.partition() ? letter.ofGeneration(PendingRecord.PRESENT) : null;
    }
    // It failed before a rescale, so its state is where its key has gone.
    int tasks = parts.environment.tasks(task.stage());
    byte[] key = letter.key();
    int heir = key == null ? dead.task() % tasks : Partitioning.of(key, tasks);
    return heir == task.partition() ? letter : null;
  }

  @Override
  public void took(Run run) {
    next = run.positionAfter().offset();
    served = run.toExclusive() < run.batch().size();
  }

  @Override
  public void saved(Run run) {
    for (int i = run.from(); i < run.toExclusive(); i++) {
      PendingRecord pendingRecord = ownPendingRecord(run.batch(), i);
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

  @Override
  public void seal(Stamp epochStamp) {
    receipts.forEach(receipt -> parts.sink.write(receipt.getKey(), receipt.getValue()));
    receipts.clear();
  }

  @Override
  public Stamp stamp(Stamp stamp, TopicPartition input) {
    return stamp.withDeadLetters(saved, parts.deadLetters.thousandths());
  }
}
