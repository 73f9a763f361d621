package dev.semel.internal.join;

import dev.semel.Origin;
import dev.semel.internal.key.Texts;
import dev.semel.internal.model.Fault;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.ValueCodec;
import dev.semel.internal.steps.Joiner;
import java.util.List;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * A join of two flows as the author described it. Its operator gets both, the right one wrapped.
 *
 * @param keys the topic whose keys the flows have
 */
public record JoinStep(
    JoinSpec spec, TopicSpec keys, Serde<?> leftValues, Serde<?> rightValues, Joiner joiner) {
  /** Marks a value as the right flow's. */
  public record Right(@Nullable Object value) {}

  /** A key is not where the other flow's records with it are. That is no one record's fault. */
  private static final class Misplaced extends Fault {
    private static final long serialVersionUID = 1L;

    Misplaced(String message) {
      super(message, null);
    }
  }

  StateSpec cells() {
    return StateSpec.ofBytes(spec.name(), spec.kind()).holding(leftValues, rightValues);
  }

  StateSpec timerQueue(String role) {
    return TimerService.Domain.EVENT_TIME.timerQueue(spec.name(), role);
  }

  public List<StateSpec> states() {
    if (spec instanceof JoinSpec.Ever) {
      return List.of(cells());
    }
    return spec instanceof JoinSpec.Interval ? IntervalJoin.states(this) : AsOfJoin.states(this);
  }

  private Operator joinOf(OperatorContext context) {
    if (spec instanceof JoinSpec.Ever) {
      return new EverJoin(this, context);
    }

    return spec instanceof JoinSpec.Interval interval
        ? new IntervalJoin(this, interval, context)
        : new AsOfJoin(this, context);
  }

  public Operator operator(OperatorContext context) {
    Operator join = joinOf(context);
    TaskId task = context.task().id;
    int tasks = context.task().pipeline.tasks(task.stage());
    return new Operator() {
      @Override
      public void accept(RecordContext record, @Nullable Object value) {
        context.enter();
        byte[] key = KeyScope.require(record.sourceKey());
        if (Partitioning.of(key, tasks) != task.partition()) {
          throw misplaced(record, key, task, tasks);
        }
        context.task().cause.during(record, value, join);
      }

      @Override
      public void beforeSavepoint() {
        join.beforeSavepoint();
      }

      @Override
      public void rollBack() {
        join.rollBack();
      }
    };
  }

  private Misplaced misplaced(RecordContext record, byte[] key, TaskId task, int tasks) {
    Origin origin = record.origin();
    return new Misplaced(
        ("The join '%s' would miss matches: %s has the key %s in partition %d, and Kafka's Java"
                + " producer puts that key in partition %d. Another partitioner has placed it. Shuffle"
                + " that flow before the join.")
            .formatted(
                spec.name(),
                origin == null
                    ? "an input of the stage " + task.stage()
                    : "the topic " + origin.topic(),
                Texts.printable(key),
                task.partition(),
                Partitioning.of(key, tasks)));
  }

  /** Passes on the result of a pair. It is no one record's, and has only their key. */
  void emit(
      OperatorContext context,
      byte[] key,
      long time,
      @Nullable Object left,
      @Nullable Object right) {
    context.currentStep().release();
    context.next().accept(context.made(keys, key, time), joiner.function().apply(left, right));
    context.enter();
  }

  ValueCodec codec(OperatorContext context, boolean right) {
    return context
        .task()
        .pipeline
        .codecs()
        .of(spec.name() + (right ? "-right" : "-left"), right ? rightValues : leftValues, null);
  }
}
