package dev.semel.internal.operator;

import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.KeyedValue;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.ValueCodec;
import org.jspecify.annotations.Nullable;

/** Folds each key's values, and passes on the result so far after each. */
public final class RunningAggregate implements Operator {
  private final Fold fold;
  private final Wiring wiring;
  private final KeyScope scope;
  private final KeyedValue accumulator;
  private final Operator next;
  private final ValueCodec codec;

  /** A policy must meet each record whose result fails, and not only a key's last. */
  private final boolean defers;

  public RunningAggregate(StateSpec state, Fold fold, Wiring wiring) {
    this.fold = fold;
    this.wiring = wiring;
    this.scope = wiring.state().scope();
    this.accumulator = wiring.state().value(state);
    this.next = wiring.next();
    this.codec = fold.codec(wiring, state.name());
    Sharing sharing = Sharing.of(wiring);
    this.defers = sharing.thinned() && (fold.finishesAsItIs() || !sharing.policies());
    wiring
        .shop()
        .onPartial(
            state.name(),
            (item, partial) -> pass(item, fold.merge(open(item), codec.decode(partial))));
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    pass(item, fold.add(open(item), value));
  }

  private Object open(Item item) {
    wiring.enter();
    scope.enter(item.sourceKey(), item.batch(), item.index());
    return accumulator.get();
  }

  private void pass(Item item, Object updated) {
    accumulator.set(updated);
    scope.exit();
    next.accept(
        item,
        defers && fold.exposes().test(updated) && fold.fits().test(updated)
            ? new Sharing.Deferred(() -> resultOf(updated))
            : resultOf(updated));
  }

  private @Nullable Object resultOf(Object stored) {
    wiring.enter();
    return fold.finisher().apply(fold.snapshot(stored, codec));
  }
}
