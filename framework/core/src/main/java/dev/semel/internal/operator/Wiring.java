package dev.semel.internal.operator;

import dev.semel.internal.state.TaskState;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one operator is built from.
 *
 * @param step the id that the operator gives the cursor before it runs user code or a serde
 * @param exits what follows each of the step's exits; only a branch has two
 * @param stateOrNull null in a stage without state
 */
public record Wiring(
    int step,
    Cursor cursor,
    Holding holding,
    List<Operator> exits,
    @Nullable TaskState stateOrNull,
    Destination destination) {

  public Operator next() {
    return exits.get(0);
  }

  public TaskState state() {
    return Objects.requireNonNull(stateOrNull);
  }

  /** Returns an operator that gives each record to all of {@code operators}, in order. */
  public static Operator fanOut(List<Operator> operators) {
    if (operators.size() == 1) {
      return operators.get(0);
    }
    Operator[] all = operators.toArray(new Operator[0]);
    return (item, value) -> {
      for (Operator operator : all) {
        operator.accept(item, value);
      }
    };
  }
}
