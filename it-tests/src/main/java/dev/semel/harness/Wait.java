package dev.semel.harness;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Bounded waits. The bound detects a stall, and says nothing about speed. */
public final class Wait {
  public static final Duration LIMIT = Duration.ofMinutes(2);

  private static final Duration PAUSE = Duration.ofMillis(100);

  private Wait() {}

  /** Waits for a condition. An exception counts as "not yet", but a failed assertion ends it. */
  public static void until(String what, Callable<Boolean> condition) {
    until(what, LIMIT, condition);
  }

  public static void until(String what, Duration limit, Callable<Boolean> condition) {
    retrying(what, limit, () -> condition.call() ? true : null);
  }

  /** Repeats a call until it neither throws an exception nor returns null. */
  public static <T> T retrying(String what, Callable<@Nullable T> call) {
    return retrying(what, LIMIT, call);
  }

  private static <T> T retrying(String what, Duration limit, Callable<@Nullable T> call) {
    long deadline = System.nanoTime() + limit.toNanos();
    Exception last = null;
    while (System.nanoTime() - deadline < 0) {
      try {
        T result = call.call();
        if (result != null) {
          return result;
        }
      } catch (InterruptedException e) {
        throw new AssertionError("Interrupted while waiting for " + what + ".", e);
      } catch (Exception e) {
        last = e;
      }
      sleep(PAUSE);
    }
    throw new Expired(what, limit, last);
  }

  public static void sleep(Duration duration) {
    try {
      Thread.sleep(duration.toMillis());
    } catch (InterruptedException e) {
      throw new AssertionError("Interrupted.", e);
    }
  }

  public static <T extends @Nullable Object> T get(Future<T> future) {
    return unchecked(() -> future.get(LIMIT.toSeconds(), TimeUnit.SECONDS));
  }

  /** Makes the call, and wraps a checked exception in an {@link IllegalStateException}. */
  public static <T extends @Nullable Object> T unchecked(Callable<T> call) {
    try {
      return call.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** What was waited for did not happen. */
  public static final class Expired extends AssertionError {
    private Expired(String what, Duration limit, @Nullable Exception last) {
      super("Waited " + limit.toSeconds() + " s in vain for " + what + ".", last);
    }
  }
}
