package dev.semel.internal.loop;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The real clocks, and a daemon thread for each loop, so that stuck code can't hold the JVM. */
public final class ThreadScheduler implements Scheduler {
  private static final Logger LOG = LoggerFactory.getLogger(ThreadScheduler.class);

  @Override
  public long nanos() {
    return System.nanoTime();
  }

  @Override
  public long millis() {
    return System.currentTimeMillis();
  }

  @Override
  public LoopThread start(String name, Loop loop, Consumer<Throwable> onFailure) {
    Thread thread = new Thread(() -> run(loop, onFailure), name);
    thread.setDaemon(true);
    loop.onMail(() -> LockSupport.unpark(thread));
    thread.start();
    return new RealThread(thread);
  }

  private void run(Loop loop, Consumer<Throwable> onFailure) {
    loop.outage().bindToThisThread();
    try {
      while (!loop.ending()) {
        awaitMail(loop, loop.step());
      }
    } catch (Throwable e) {
      loop.end();
      onFailure.accept(e);
    } finally {
      try {
        Thread.interrupted(); // Kafka's clients would skip their goodbyes.
        loop.close();
      } catch (RuntimeException e) {
        LOG.debug("{} did not close cleanly", Thread.currentThread().getName(), e);
      }
    }
  }

  @Override
  public void awaitMail(Loop loop, long nanos) {
    if (nanos > 0 && !loop.hasMail() && !loop.ending()) {
      Thread.interrupted(); // User code may leave the flag set, which would make this spin.
      LockSupport.parkNanos(nanos);
    }
  }

  @Override
  public <T> CompletableFuture<T> offload(Callable<T> call) {
    return CallThreads.run(call);
  }

  @Override
  public void watch(
      CompletionStage<?> call,
      long timeoutNanos,
      BiConsumer<@Nullable Object, @Nullable Throwable> listener) {
    var unused = call.whenComplete(listener);
  }

  private record RealThread(Thread thread) implements LoopThread {
    @Override
    public boolean join(long deadlineNanos) {
      try {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadlineNanos - System.nanoTime());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      return !thread.isAlive();
    }

    @Override
    public void interrupt() {
      thread.interrupt();
    }

    @Override
    public boolean isCurrent() {
      return thread.equals(Thread.currentThread());
    }

    @Override
    public StackTraceElement[] stack() {
      return thread.getStackTrace();
    }
  }
}
