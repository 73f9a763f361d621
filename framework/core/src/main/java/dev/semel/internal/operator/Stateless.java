package dev.semel.internal.operator;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The operators that handle each record by itself and keep nothing. */
public final class Stateless {
  private Stateless() {}

  public static Operator map(ItemFunction<@Nullable Object> function, Wiring wiring) {
    Operator next = wiring.next();
    return (item, value) -> {
      wiring.enter();
      next.accept(item, function.apply(item, value));
    };
  }

  /** Changes the key, headers or timestamp, and leaves the value. */
  public static Operator relabel(ItemFunction<Item> function, Wiring wiring) {
    Operator next = wiring.next();
    return (item, value) -> {
      wiring.enter();
      next.accept(function.apply(item, value), value);
    };
  }

  public static Operator flatMap(ItemFunction<Iterable<?>> function, Wiring wiring) {
    Operator next = wiring.next();
    return (item, value) -> {
      wiring.enter();
      for (Object result : function.apply(item, value)) {
        next.accept(item, result);
        wiring.enter();
      }
    };
  }

  /** Sends a record to the first exit if it passes the test, and to the second if not. */
  public static Operator branch(Predicate<@Nullable Object> test, Wiring wiring) {
    Operator passed = wiring.exits().get(0);
    Operator failed = wiring.exits().get(1);
    return (item, value) -> {
      wiring.enter();
      (test.test(value) ? passed : failed).accept(item, value);
    };
  }
}
