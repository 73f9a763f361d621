package dev.semel.internal.join;

import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.operator.TwoInputOperator;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.ValueCodec;
import dev.semel.internal.steps.Joiner;
import java.util.List;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * A join of two flows as the author described it.
 *
 * @param keys the topic whose keys the flows have
 */
public record JoinStep(
    JoinSpec spec, TopicSpec keys, Serde<?> leftValues, Serde<?> rightValues, Joiner joiner) {
  StateSpec cells() {
    StateKind kind =
        joiner.outer() && spec.kind() instanceof StateKind.JoinWithin bounds
            ? new StateKind.OuterJoinWithin(bounds)
            : spec.kind();
    return StateSpec.ofBytes(spec.name(), kind).holding(leftValues, rightValues);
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

  public TwoInputOperator operator(OperatorContext context) {
    if (spec instanceof JoinSpec.Ever ever) {
      return new EverJoin(this, ever, context);
    }

    return spec instanceof JoinSpec.Interval interval
        ? new IntervalJoin(this, interval, context)
        : new AsOfJoin(this, context);
  }

  /** Passes on the result of a pair. It is no one record's, and has only their key. */
  void emit(
      OperatorContext context,
      byte[] key,
      long time,
      @Nullable Object left,
      @Nullable Object right) {
    context.next().accept(context.made(keys, key, time), joiner.function().apply(left, right));
  }

  ValueCodec codec(OperatorContext context, boolean right) {
    return context
        .task()
        .pipeline
        .codecs()
        .of(StateSpec.sideOf(spec.name(), right), right ? rightValues : leftValues, null);
  }
}
