package dev.semel.internal.steps;

import dev.semel.internal.model.CauseChain;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.Sharing;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.KeyScope;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a function that emits any number of results for a record, with or without state. */
public final class ProcessStep implements Operator {
  private final BiConsumer<RecordContext, @Nullable Object> function;
  private final @Nullable KeyScope scope;
  private final Operator next;
  private final Sharing sharing;
  private @Nullable RecordContext current;

  /** A later step's failure, which passes through the function and must not end there. */
  private @Nullable Throwable failure;

  /** {@code binder} makes the function, which emits through the step that it is given. */
  public ProcessStep(
      Function<ProcessStep, BiConsumer<RecordContext, @Nullable Object>> binder,
      boolean keyed,
      OperatorContext context) {
    this.scope = keyed ? context.state().scope() : null;
    this.next = context.next();
    this.sharing = context.route().sharing();
    this.function = binder.apply(this);
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    run(function, record, sharing.take(value));
  }

  /** Runs this or another function of the step, for a record. */
  public void run(
      BiConsumer<RecordContext, @Nullable Object> call,
      RecordContext record,
      @Nullable Object value) {
    if (scope != null) {
      scope.enter(record.sourceKey(), record.batch(), record.index());
    }
    current = record;
    try {
      call.accept(record, value);
    } finally {
      current = null;
      rethrowFailure();
    }
    if (scope != null) {
      scope.exit();
    }
  }

  /** Returns what the running function was called for. */
  public RecordContext current() {
    if (current == null) {
      throw new IllegalStateException("A Context was used outside the call that it was given to.");
    }
    return current;
  }

  public void emit(@Nullable Object result) {
    RecordContext record = current();
    rethrowFailure();
    try {
      next.accept(record, sharing.give(result));
    } catch (Throwable e) {
      failure = e;

      throw e;
    }
  }

  private void rethrowFailure() {
    if (failure != null) {
      CauseChain.<RuntimeException>throwAsItIs(failure);
    }
  }

  @Override
  public void rollBack() {
    failure = null;
  }
}
