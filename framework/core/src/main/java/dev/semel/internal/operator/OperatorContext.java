package dev.semel.internal.operator;

import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.TaskState;
import dev.semel.internal.watermark.Horizon;
import dev.semel.internal.watermark.TaskClock;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;

/**
 * What one operator is built from.
 *
 * @param step its id in the plan
 * @param exits what follows each of the step's exits; only a branch has two
 */
public record OperatorContext(int step, List<Operator> exits, Route route, TaskContext task) {
  public Operator next() {
    return exits.get(0);
  }

  /** Puts what happens from now on down to this step. */
  void enter() {
    task.currentStep.enter(step);
  }

  public BufferLimiter limiter() {
    return task.limiter;
  }

  public Destination destination() {
    return task.destination;
  }

  public TaskState state() {
    return Objects.requireNonNull(task.state);
  }

  public PendingRecords pendingRecords() {
    return Objects.requireNonNull(task.pendingRecords());
  }

  public TaskClock clock() {
    return task.clock;
  }

  public Horizon horizon() {
    return route.horizon();
  }

  /**
   * Returns the context of a result of the {@link TaskContext#cause}, for a key of {@code topic}.
   */
  public RecordContext made(TopicSpec topic, byte[] key, long eventTime) {
    return task.cause.mark(task.keys.made(topic, key, eventTime));
  }

  /** Sends a record that is late for this step to the topic for those. */
  public void refuse(RecordContext record) {
    task.late.add(this, record);
  }

  /**
   * Has the step take the partial aggregates of one of its states, which come through a shuffle and
   * not through its input.
   */
  public void onPartial(String state, BiConsumer<RecordContext, byte[]> merger) {
    task.onPartial(
        state,
        (record, partial) -> {
          int caller = task.currentStep.step();
          enter();
          merger.accept(record, partial);
          task.currentStep.enter(caller);
        });
  }

  /**
   * Returns whether a record is a dead letter that comes again, and not what state makes of one.
   */
  public boolean redriven(RecordContext record) {
    PendingRecord entered = record.pendingRecord();
    int step =
        entered != null && entered.redriven()
            ? task.requireSegment(entered.segment()).step()
            : record.redrivenAt();
    return step != RecordContext.NOT_REDRIVEN && route.direct().get(step);
  }
}
