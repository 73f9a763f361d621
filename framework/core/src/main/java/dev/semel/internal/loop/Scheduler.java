package dev.semel.internal.loop;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Time and threads. */
public interface Scheduler {
  /** Returns a time that only goes forward, for intervals. */
  long nanos();

  /** Returns the wall clock. */
  long millis();

  /** Returns the wall clock as steps see it, which a simulation lets its test move. */
  default long pipelineMillis() {
    return millis();
  }

  /**
   * Returns whether a simulation has yet to write input that its test has sent. No partition counts
   * as caught up meanwhile.
   */
  default boolean inputComing() {
    return false;
  }

  /** Steps a loop until it ends or throws, then closes it. */
  LoopThread start(String name, Loop loop, Consumer<Throwable> onFailure);

  /** Holds a loop in the middle of its step until it has mail, or at most this long. */
  void awaitMail(Loop loop, long nanos);

  /** Runs blocking user code on another thread. Cancelling the result interrupts it. */
  <T> CompletableFuture<T> offload(Callable<T> call);

  /**
   * Tells the listener, on any thread, how a call ended. It need not once the timeout has passed.
   */
  void watch(
      CompletionStage<?> call,
      long timeoutNanos,
      BiConsumer<@Nullable Object, @Nullable Throwable> listener);

  /** A loop's thread. */
  interface LoopThread {
    /** Waits until the loop is closed, but not past the deadline. Returns whether it is. */
    boolean join(long deadlineNanos);

    void interrupt();

    boolean isCurrent();

    StackTraceElement[] stack();
  }
}
