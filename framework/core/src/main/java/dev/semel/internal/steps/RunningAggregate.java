package dev.semel.internal.steps;

import dev.semel.internal.aggregate.Accumulators;
import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.Sharing;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.KeyedValue;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.ValueCodec;
import org.jspecify.annotations.Nullable;

/** Folds each key's values, and passes on the result so far after each. */
public final class RunningAggregate implements Operator {
  private final Fold fold;
  private final Accumulators accumulators;
  private final boolean lists;
  private final OperatorContext context;
  private final KeyScope scope;
  private final KeyedValue accumulator;
  private final Operator next;
  private final ValueCodec codec;

  /** A policy must meet each record whose result fails, and not only a key's last. */
  private final boolean defers;

  public RunningAggregate(StateSpec state, Fold fold, OperatorContext context) {
    this.fold = fold;
    this.accumulators = new Accumulators(fold, state.name(), false, context);
    this.lists = fold.hasLists();
    context.state().whenLarge(state, (key, stored) -> accumulators.shrink(stored));
    this.context = context;
    this.scope = context.state().scope();
    this.accumulator = context.state().value(state);
    this.next = context.next();
    this.codec = fold.codec(context, state.name());
    Sharing sharing = context.route().sharing();
    this.defers = sharing.thinned() && (fold.finishesAsItIs() || !sharing.policies());
    context.onPartial(
        state.name(),
        (record, partial) -> pass(record, accumulators.merge(open(record), codec.decode(partial))));
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    pass(record, accumulators.add(open(record), value));
  }

  private Object open(RecordContext record) {
    scope.enter(record.sourceKey(), record.batch(), record.index());
    return accumulator.get();
  }

  private void pass(RecordContext record, Object updated) {
    accumulator.set(updated);
    scope.exit();
    next.accept(
        record,
        defers && (lists || fold.exposes().test(updated)) && fold.fits().test(updated)
            ? new Sharing.Deferred(context, () -> resultOf(updated))
            : resultOf(updated));
  }

  private @Nullable Object resultOf(Object stored) {
    return fold.finisher().apply(fold.snapshot(accumulators.whole(stored), codec));
  }
}
