package dev.semel.internal.operator;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the async steps of one worker's tasks share. Processing thread only, unless a method says
 * otherwise.
 */
public interface AsyncContext {
  /** Returns the worker's one object of this name. */
  <T> T shared(String name, Class<T> type, Supplier<T> maker);

  /** Returns how many workers the instance has. */
  int workers();

  long nanos();

  /** Runs blocking code on another thread. Cancelling the result interrupts it. */
  <T> CompletableFuture<T> offload(Callable<T> call);

  /**
   * Tells the listener, on any thread, how the stage ended, and then rouses the processing thread.
   */
  void watch(
      CompletionStage<?> stage,
      long timeoutNanos,
      BiConsumer<@Nullable Object, @Nullable Throwable> listener);
}
