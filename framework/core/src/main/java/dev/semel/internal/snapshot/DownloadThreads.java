package dev.semel.internal.snapshot;

import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The threads that all downloads of an instance share. Thread-safe. */
final class DownloadThreads implements AutoCloseable {
  private static final int THREADS = 8;

  private final ThreadPoolExecutor pool;
  private final AtomicLong bytes = new AtomicLong();

  DownloadThreads() {
    pool =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            10,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work -> {
              Thread thread = new Thread(work, "semel-download");
              thread.setDaemon(true);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
  }

  /** Returns once all items are done. */
  <T> void forEach(List<T> items, Consumer<T> work) throws InterruptedException {
    pool.invokeAll(
        items.stream().map(item -> Executors.callable(() -> work.accept(item))).toList());
  }

  void noteBytes(int more) {
    bytes.addAndGet(more);
  }

  /** Returns how many they have got so far. */
  long bytes() {
    return bytes.get();
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
