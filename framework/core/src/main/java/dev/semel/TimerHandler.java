package dev.semel;

import org.jspecify.annotations.Nullable;

/** What a step does when one of its timers comes due. See {@link Flow#processWithTimers}. */
@FunctionalInterface
public interface TimerHandler<K, R extends @Nullable Object> {
  /** Handles one timer, with the state of its key. The rules given at {@link Flow} apply. */
  void onTimer(Timer<K> timer, Context<K, R> context);
}
