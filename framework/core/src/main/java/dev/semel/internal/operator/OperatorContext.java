package dev.semel.internal.operator;

import dev.semel.internal.copy.Copies;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.TaskState;
import dev.semel.internal.watermark.Horizon;
import dev.semel.internal.watermark.TaskClock;
import java.util.List;
import java.util.Objects;

/**
 * What one operator is built from.
 *
 * @param step the id that the operator gives the cursor before it runs user code or a serde
 * @param exits what follows each of the step's exits; only a branch has two
 */
public record OperatorContext(int step, List<Operator> exits, Route route, TaskContext task) {
  public Operator next() {
    return exits.get(0);
  }

  /** Puts what happens from now on down to this step. */
  public void enter() {
    task.currentStep.enter(step);
  }

  public CurrentStep currentStep() {
    return task.currentStep;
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
   * Returns an operator that gives each record to all of {@code operators}, in order. None sees
   * what another does to its value.
   */
  public static Operator fanOut(List<Operator> operators) {
    if (operators.size() == 1) {
      return operators.get(0);
    }
    Operator[] all = operators.toArray(new Operator[0]);
    return (record, value) -> {
      for (int i = 0; i < all.length; i++) {
        all[i].accept(record, i == all.length - 1 ? value : Copies.of(value));
      }
    };
  }
}
