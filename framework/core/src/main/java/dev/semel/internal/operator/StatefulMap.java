package dev.semel.internal.operator;

import dev.semel.internal.state.KeyScope;
import org.jspecify.annotations.Nullable;

/** Makes one result of each record, by a function that may use the state of the record's key. */
public final class StatefulMap implements Operator {
  private final ItemFunction<@Nullable Object> function;
  private final int step;
  private final Cursor cursor;
  private final KeyScope scope;
  private final Operator next;
  private final Wiring wiring;
  private final Sharing sharing;

  public StatefulMap(ItemFunction<@Nullable Object> function, Wiring wiring) {
    this.function = function;
    this.step = wiring.step();
    this.cursor = wiring.cursor();
    this.scope = wiring.state().scope();
    this.next = wiring.next();
    this.wiring = wiring;
    this.sharing = Sharing.of(wiring);
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    cursor.enter(step);
    scope.enter(item.sourceKey(), item.batch(), item.index());
    Object result = function.apply(item, sharing.take(value));
    scope.exit();
    next.accept(item, sharing.giveLatest(result, wiring));
  }
}
