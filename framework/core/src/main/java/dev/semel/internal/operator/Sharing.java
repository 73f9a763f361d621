package dev.semel.internal.operator;

import dev.semel.internal.copy.Copies;
import dev.semel.internal.state.Immutability;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Which objects a step's state could come to share with other steps. State is kept decoded, so a
 * later step that changed one of those would change the state, and the reverse.
 *
 * @param input whether the state may keep a part of a value that another step can reach too
 * @param results whether a result may have a part of the state
 * @param thinned whether of each key's results only an epoch's last goes on, and no other step can
 *     change the state before it does
 * @param policies whether a step that fails may be passed over
 */
public record Sharing(boolean input, boolean results, boolean thinned, boolean policies) {
  /** A result that {@code LatestPerKey} makes only if it is the one to go on. */
  public record Deferred(OperatorContext maker, Supplier<@Nullable Object> result) {
    /** Makes it, as the work of the step that deferred it. */
    public @Nullable Object get() {
      CurrentStep current = maker.task().currentStep;
      int caller = current.step();
      maker.enter();
      Object made = result.get();
      current.enter(caller);
      return made;
    }
  }

  /** Returns what the step's function may keep. */
  public @Nullable Object take(@Nullable Object value) {
    return input ? Copies.of(value) : value;
  }

  /** Returns what later steps may change and hold. */
  public @Nullable Object give(@Nullable Object result) {
    return results ? Copies.of(result) : result;
  }

  /** As {@link #give}, for a step that has a result for each record that may change its state. */
  public @Nullable Object giveLatest(@Nullable Object result, OperatorContext context) {
    if (!thinned || !results || Immutability.holdsForObject(result)) {
      return give(result);
    }
    return new Deferred(context, () -> give(result));
  }
}
