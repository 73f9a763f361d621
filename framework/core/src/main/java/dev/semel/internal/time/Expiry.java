package dev.semel.internal.time;

import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.StepTimers;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TimerQueue;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Clears a key's share of one state once the key has not been used for a period. A use that comes
 * after the deadline clears it too, so the watermark's pace has no say.
 *
 * <p>A key's cell holds its deadline. The key has one entry on the timer queue, which is set again
 * if it fires and finds that the deadline has moved.
 */
public final class Expiry {
  private final long period;
  private final TimerService.Domain domain;
  private final OperatorContext context;
  private final Runnable eraser;
  private final Cells deadlines;
  private final StepTimers stepTimers;
  private final TimerQueue timerQueue;

  private Expiry(StateSpec state, TimerService.Domain domain, OperatorContext context) {
    this.period = state.expiryMillis();
    this.domain = domain;
    this.context = context;
    this.eraser = context.state().eraser(state);
    List<StateSpec> own = states(List.of(state), domain);
    this.deadlines = context.state().cells(own.get(0));
    this.stepTimers =
        context
            .task()
            .timers
            .createLast(context, domain, own.get(1), "expiry of the state", this::fire);
    this.timerQueue = stepTimers.timerQueue();
  }

  /** Returns what the expiry of these states keeps. */
  public static List<StateSpec> states(List<StateSpec> declared, TimerService.Domain domain) {
    return declared.stream()
        .filter(state -> state.expiryMillis() > 0)
        .flatMap(
            state ->
                Stream.of(
                    StateSpec.serving(state.name(), "deadlines", StateKind.BuiltIn.DEADLINES),
                    domain.timerQueue(state.name(), "expiry")))
        .toList();
  }

  /** Returns what a step must call with each record before it uses these states. */
  public static Consumer<RecordContext> guard(
      List<StateSpec> declared, TimerService.Domain domain, OperatorContext context) {
    Expiry[] all =
        declared.stream()
            .filter(state -> state.expiryMillis() > 0)
            .map(
                state ->
                    context
                        .task()
                        .shared(
                            state.name(), Expiry.class, () -> new Expiry(state, domain, context)))
            .toArray(Expiry[]::new);
    for (Expiry expiry : all) {
      expiry.stepTimers.alsoServe(context);
    }
    return record -> {
      for (Expiry expiry : all) {
        expiry.use(record);
      }
    };
  }

  private void use(RecordContext record) {
    byte[] key = KeyScope.require(record.sourceKey());
    long time =
        domain == TimerService.Domain.EVENT_TIME
            ? Times.progressOf(record)
            : context.clock().nowMillis();
    byte[] stored = deadlines.at(key).bytes();
    long deadline = stored == null ? Long.MIN_VALUE : ByteBuffer.wrap(stored).getLong();
    if (time + period > deadline) {
      deadlines.set(ByteBuffer.allocate(Long.BYTES).putLong(time + period).array());
    }
    if (stored == null) {
      timerQueue.add(time + period - 1, key, Times.NO_NOTE);
    } else if (time >= deadline) {
      erase(key);
    }
  }

  private void fire(long time, byte[] key, byte[] note) {
    long deadline = ByteBuffer.wrap(Objects.requireNonNull(deadlines.at(key).bytes())).getLong();
    if (deadline - 1 > time) {
      timerQueue.add(deadline - 1, key, Times.NO_NOTE);
    } else if (domain == TimerService.Domain.WALL_CLOCK
        || !stepTimers.horizon().closed()
        || time < stepTimers.horizon().watermark()) {
      deadlines.set(null);
      erase(key);
    }
  }

  private void erase(byte[] key) {
    KeyScope scope = context.state().scope();
    scope.enter(key, null, 0);
    eraser.run();
    scope.exit();
  }
}
