package dev.semel;

/** What a step does when one of its timers comes due. See {@link Flow#processWithTimers}. */
@FunctionalInterface
public interface TimerHandler<K, R> {
  /** Handles one timer, with the state of its key. The rules given at {@link Flow} apply. */
  void onTimer(Timer<K> timer, Context<R> context);
}
