package dev.semel.internal.table;

import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import java.util.Locale;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A join of two tables, as the author described it.
 *
 * @param keys the topic whose keys its results have
 */
public record TableJoin(
    String name,
    Type type,
    TopicSpec keys,
    Side left,
    Side right,
    BiFunction<@Nullable Object, @Nullable Object, @Nullable Object> function) {
  /** Which rows without a match have a result. */
  public enum Type {
    INNER,
    LEFT,
    OUTER;

    boolean hasResult(boolean left, boolean right) {
      return (left && right) || (left && this != INNER) || (right && this == OUTER);
    }
  }

  /** {@code by} says what the rows are matched by. */
  StateSpec state(String by) {
    return StateSpec.ofBytes(
            name, new StateKind.TableJoin(type.name().toLowerCase(Locale.ROOT) + " by " + by))
        .holding(left.rows(), right.rows());
  }
}
