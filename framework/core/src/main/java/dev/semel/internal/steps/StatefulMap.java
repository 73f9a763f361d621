package dev.semel.internal.steps;

import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.Sharing;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.KeyScope;
import org.jspecify.annotations.Nullable;

/** Makes one result of each record, by a function that may use the state of the record's key. */
public final class StatefulMap implements Operator {
  private final RecordFunction<@Nullable Object> function;
  private final KeyScope scope;
  private final Operator next;
  private final OperatorContext context;
  private final Sharing sharing;

  public StatefulMap(RecordFunction<@Nullable Object> function, OperatorContext context) {
    this.function = function;
    this.scope = context.state().scope();
    this.next = context.next();
    this.context = context;
    this.sharing = context.route().sharing();
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    scope.enter(record.sourceKey(), record.batch(), record.index());
    Object result = function.apply(record, sharing.take(value));
    scope.exit();
    next.accept(record, sharing.giveLatest(result, context));
  }
}
