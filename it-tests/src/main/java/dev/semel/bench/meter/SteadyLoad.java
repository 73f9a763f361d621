package dev.semel.bench.meter;

import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A thread that sends a range of the input on a fixed schedule, whatever the engine does. */
final class SteadyLoad implements AutoCloseable {
  static final Map<String, String> SENDER = Map.of("linger.ms", "2");

  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private final int from;
  private final long gapNanos;
  private final long startNanos = System.nanoTime();
  private final Thread sender;
  private volatile int next;
  private volatile boolean stopped;

  SteadyLoad(Feeder feeder, int from, int toExclusive, int recordsPerSecond) {
    this.from = from;
    this.gapNanos = TimeUnit.SECONDS.toNanos(1) / recordsPerSecond;
    this.sender = new Thread(() -> send(feeder, toExclusive), "sender");
    next = from;
    sender.start();
  }

  private void send(Feeder feeder, int toExclusive) {
    for (int index = from; index < toExclusive && !stopped; ) {
      if (System.nanoTime() - dueNanos(index) >= 0) {
        feeder.send(index++);
        next = index;
      } else {
        LockSupport.parkNanos(TICK_NANOS);
      }
    }
  }

  /** Returns the {@link System#nanoTime} at which a record is due. */
  long dueNanos(int index) {
    return startNanos + (index - from) * gapNanos;
  }

  /** Returns the index after the last one that was sent. */
  int sent() {
    return next;
  }

  @Override
  public void close() throws InterruptedException {
    stopped = true;
    sender.join();
  }
}
