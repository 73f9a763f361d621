package dev.semel.internal.steps;

import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The operators that handle each record by itself and keep nothing. */
public final class Stateless {
  private Stateless() {}

  public static Operator map(RecordFunction<@Nullable Object> function, OperatorContext context) {
    Operator next = context.next();
    return (record, value) -> next.accept(record, function.apply(record, value));
  }

  /** Changes the key, headers or timestamp, and leaves the value. */
  public static Operator relabel(RecordFunction<RecordContext> function, OperatorContext context) {
    Operator next = context.next();
    return (record, value) -> next.accept(function.apply(record, value), value);
  }

  public static Operator flatMap(RecordFunction<Iterable<?>> function, OperatorContext context) {
    Operator next = context.next();
    return (record, value) -> {
      for (Object result : function.apply(record, value)) {
        next.accept(record, result);
      }
    };
  }

  /** Sends a record to the first exit if it passes the test, and to the second if not. */
  public static Operator branch(Predicate<@Nullable Object> test, OperatorContext context) {
    Operator passed = context.exits().get(0);
    Operator failed = context.exits().get(1);
    return (record, value) -> (test.test(value) ? passed : failed).accept(record, value);
  }
}
