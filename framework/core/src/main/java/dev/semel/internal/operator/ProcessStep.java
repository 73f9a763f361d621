package dev.semel.internal.operator;

import dev.semel.internal.state.KeyScope;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a function that emits any number of results for a record, with or without state. */
public final class ProcessStep implements Operator {
  private final BiConsumer<Item, @Nullable Object> function;
  private final int step;
  private final Cursor cursor;
  private final @Nullable KeyScope scope;
  private final Operator next;
  private final Sharing sharing;
  private @Nullable Item current;

  /** A later step's failure, which passes through the function and must not end there. */
  private @Nullable Throwable failure;

  private int failedStep;

  /** {@code binder} makes the function, which emits through the step that it is given. */
  public ProcessStep(
      Function<ProcessStep, BiConsumer<Item, @Nullable Object>> binder,
      boolean keyed,
      Wiring wiring) {
    this.step = wiring.step();
    this.cursor = wiring.cursor();
    this.scope = keyed ? wiring.state().scope() : null;
    this.next = wiring.next();
    this.sharing = Sharing.of(wiring);
    this.function = binder.apply(this);
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    cursor.enter(step);
    run(function, item, sharing.take(value));
  }

  /** Runs this or another function of the step, for an item. */
  public void run(BiConsumer<Item, @Nullable Object> call, Item item, @Nullable Object value) {
    cursor.enter(step);
    if (scope != null) {
      scope.enter(item.sourceKey(), item.batch(), item.index());
    }
    current = item;
    try {
      call.accept(item, value);
    } finally {
      current = null;
      rethrowFailure();
    }
    if (scope != null) {
      scope.exit();
    }
  }

  /** Returns what the running function was called for. */
  public Item current() {
    if (current == null) {
      throw new IllegalStateException("A Context was used outside the call that it was given to.");
    }
    return current;
  }

  public void emit(@Nullable Object result) {
    Item item = current();
    rethrowFailure();
    try {
      next.accept(item, sharing.give(result));
    } catch (Throwable e) {
      failure = e;
      failedStep = cursor.step();
      throw e;
    }
    cursor.enter(step);
  }

  private void rethrowFailure() {
    if (failure != null) {
      cursor.enter(failedStep);
      ProcessStep.<RuntimeException>throwAsItIs(failure);
    }
  }

  /** Other JVM languages throw checked exceptions freely, so the failure may be of any class. */
  @SuppressWarnings("unchecked")
  static <T extends Throwable> void throwAsItIs(Throwable failure) throws T {
    throw (T) failure;
  }

  @Override
  public void discard() {
    failure = null;
  }
}
