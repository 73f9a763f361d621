package dev.semel.internal.snapshot;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * The threads that all downloads of an instance share. The newest snapshot goes first, since its
 * task has the least changelog left to read. Thread-safe.
 */
final class DownloadThreads implements AutoCloseable {
  /** So many hide the waits for a network. */
  static final int THREADS = 8;

  /** Tasks arrive together, and in this time the others usually find their snapshots too. */
  private static final long GATHER_MILLIS = 100;

  private record Job(long takenMillis, FutureTask<Boolean> work) {}

  private final Queue<Job> jobs =
      new PriorityBlockingQueue<>(THREADS, Comparator.comparingLong(Job::takenMillis).reversed());

  /** Where files come quickly, the threads would otherwise starve the tasks that have a store. */
  private final Semaphore cores =
      new Semaphore(Math.max(1, Runtime.getRuntime().availableProcessors() / 2));

  private final ScheduledThreadPoolExecutor pool;
  private final AtomicLong bytes = new AtomicLong();

  DownloadThreads() {
    pool =
        new ScheduledThreadPoolExecutor(
            THREADS,
            work -> {
              Thread thread = new Thread(work, "semel-download");
              thread.setDaemon(true);
              return thread;
            });
    pool.setKeepAliveTime(10, TimeUnit.SECONDS);
    pool.allowCoreThreadTimeOut(true);
  }

  /**
   * Returns once all items of a snapshot are done. {@code work} must not throw. An interrupt
   * cancels what is left.
   */
  <T> void forEach(long takenMillis, List<T> items, Consumer<T> work) throws InterruptedException {
    List<Job> own =
        items.stream()
            .map(item -> new Job(takenMillis, new FutureTask<>(() -> work.accept(item), true)))
            .toList();
    try {
      for (Job job : own) {
        jobs.add(job);
        var unused =
            pool.schedule(() -> jobs.remove().work.run(), GATHER_MILLIS, TimeUnit.MILLISECONDS);
      }
      for (Job job : own) {
        job.work.get();
      }
    } catch (ExecutionException e) {
      throw new IllegalStateException(e.getCause());
    } finally {
      own.forEach(job -> job.work.cancel(true));
    }
  }

  /** Returns the hash of what it has copied. */
  String copy(InputStream in, OutputStream out, long maxBytes) throws IOException {
    return Sha256.copy(in, out, maxBytes, cores, this::noteBytes);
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
