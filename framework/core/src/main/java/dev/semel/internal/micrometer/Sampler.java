package dev.semel.internal.micrometer;

import dev.semel.internal.instance.Instance;
import dev.semel.internal.metrics.InstanceMetrics;
import dev.semel.internal.worker.Worker;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/**
 * Looks at which step each worker is in, forty times a second, which times the steps at no cost to
 * a record. It also keeps the counts of the last minutes. Thread-safe.
 */
public final class Sampler implements AutoCloseable {
  private static final long GAP_MILLIS = 25;
  private static final int SECONDS_KEPT = 300;

  /** The counts since the start, at one time. */
  public record Point(long millis, long records, long commits, long commitNanos) {}

  private final Instance instance;
  private final AtomicLongArray stepNanos;
  private final Deque<Point> history = new ArrayDeque<>();
  private final Thread thread;
  private volatile Runnable eachSecond = () -> {};

  public Sampler(Instance instance) {
    this.instance = instance;
    this.stepNanos = new AtomicLongArray(instance.context().plan().stepCount());
    this.thread = new Thread(this::run, "semel-" + instance.context().pipelineName() + "-sampler");
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((dead, e) -> instance.fail(e));
    thread.start();
  }

  private void run() {
    long lastNanos = System.nanoTime();
    long pointNanos = lastNanos;
    while (!Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(GAP_MILLIS));
      long now = System.nanoTime();
      for (Worker worker : instance.workers()) {
        int step = worker.runningStep();
        if (step >= 0) {
          stepNanos.addAndGet(step, now - lastNanos);
        }
      }
      lastNanos = now;
      if (now - pointNanos >= TimeUnit.SECONDS.toNanos(1)) {
        pointNanos = now;
        addPoint();
        eachSecond.run();
      }
    }
  }

  private synchronized void addPoint() {
    InstanceMetrics metrics = instance.context().metrics();
    history.addLast(
        new Point(
            System.currentTimeMillis(),
            metrics.recordsIn.sum(),
            metrics.commits.sum(),
            metrics.commitNanos.sum()));
    if (history.size() > SECONDS_KEPT) {
      history.removeFirst();
    }
  }

  /** The work must not wait for anything. */
  public void eachSecond(Runnable work) {
    eachSecond = work;
  }

  public double stepSeconds(int step) {
    return stepNanos.get(step) / 1e9;
  }

  public synchronized List<Point> history() {
    return List.copyOf(history);
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
