package dev.semel.internal.loop;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * The threads of blocking calls: virtual where the JVM has them, and otherwise daemons that end
 * when idle.
 */
public final class CallThreads {
  private static final ExecutorService THREADS = create();

  private CallThreads() {}

  private static ExecutorService create() {
    try {
      return (ExecutorService)
          Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    } catch (ReflectiveOperationException before21) {
      return Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "semel-call");
            thread.setDaemon(true);
            return thread;
          });
    }
  }

  /** Cancelling the result interrupts the call. */
  public static <T> CompletableFuture<T> run(Callable<T> call) {
    CompletableFuture<T> result = new CompletableFuture<>();
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    Future<?> running =
        THREADS.submit(
            () -> {
              Thread.currentThread().setContextClassLoader(loader);
              try {
                result.complete(call.call());
              } catch (Throwable e) {
                result.completeExceptionally(e);
              }
            });
    var unused =
        result.whenComplete(
            (value, failure) -> {
              if (result.isCancelled()) {
                running.cancel(true);
              }
            });
    return result;
  }
}
