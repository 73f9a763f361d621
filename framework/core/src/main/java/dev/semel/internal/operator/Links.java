package dev.semel.internal.operator;

import dev.semel.internal.copy.Copies;
import java.util.List;
import java.util.function.Consumer;

/**
 * What stands between a task's operators, and does for them the duties that all have. A link leaves
 * the {@link CurrentStep} as it is when an exception passes, so that names the thrower.
 */
public final class Links {
  private Links() {}

  /** Returns the way into one input of a step. {@code entered} counts records by step id. */
  public static Operator into(Operator input, OperatorContext context, long[] entered) {
    CurrentStep current = context.task().currentStep;
    Operator checked = context.task().keys.before(input, context.step());
    SizeGuard sizes = context.task().sizes;
    int step = context.step();
    return (record, value) -> {
      int caller = current.step();
      sizes.result(); // While the step that made the result is still the current one.
      current.enter(step);
      entered[step]++;
      checked.accept(record, value);
      current.enter(caller);
    };
  }

  /**
   * Returns the way out of a step that may pass on many stored or held records in one call. Each
   * counts as progress, so that the call is not taken for a hang.
   */
  public static Operator releasingTo(Operator next, TaskContext task) {
    CurrentStep current = task.currentStep;
    return (record, value) -> {
      current.release();
      next.accept(record, value);
    };
  }

  /**
   * Returns an operator that gives each record to all of {@code operators}, in order. None sees
   * what another does to its value.
   */
  public static Operator fanOut(List<Operator> operators) {
    if (operators.size() == 1) {
      return operators.get(0);
    }
    Operator[] all = operators.toArray(new Operator[0]);
    return (record, value) -> {
      for (int i = 0; i < all.length; i++) {
        all[i].accept(record, i == all.length - 1 ? value : Copies.of(value));
      }
    };
  }

  /** Makes a call other than {@code accept} to a step's operator. */
  public static void call(OperatorContext context, Operator operator, Consumer<Operator> call) {
    context.enter();
    call.accept(operator);
  }
}
