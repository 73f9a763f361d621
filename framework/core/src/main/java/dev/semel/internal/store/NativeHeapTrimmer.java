package dev.semel.internal.store;

import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import javax.management.JMException;
import javax.management.ObjectName;
import org.slf4j.LoggerFactory;

/**
 * Gives the native memory that RocksDB has freed back to the system, on a thread of its own.
 *
 * <p>glibc keeps freed memory for the thread that allocated it. RocksDB's cache is filled by
 * several threads in turn, so each of them could otherwise come to hold the cache's whole size.
 */
final class NativeHeapTrimmer implements AutoCloseable {
  private static final long MIN_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Other threads may have to wait for a trim, so trims get a hundredth of the time at most. */
  private static final int PAUSE_PER_TRIM = 100;

  private final Thread thread = new Thread(NativeHeapTrimmer::run, "semel-memory-trim");

  NativeHeapTrimmer() {
    thread.setDaemon(true);
    thread.start();
  }

  private static void run() {
    try {
      long pauseNanos = MIN_PAUSE_NANOS;
      while (true) {
        TimeUnit.NANOSECONDS.sleep(pauseNanos);
        pauseNanos = Math.max(MIN_PAUSE_NANOS, PAUSE_PER_TRIM * trim());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (JMException e) {
      LoggerFactory.getLogger(NativeHeapTrimmer.class).debug("This JVM cannot trim its memory", e);
    }
  }

  /** Does as {@code jcmd PID System.trim_native_heap}, and returns the processor time taken. */
  private static long trim() throws JMException {
    var server = ManagementFactory.getPlatformMBeanServer();
    var commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
    var threads = ManagementFactory.getThreadMXBean();
    long start = threads.getCurrentThreadCpuTime();
    server.invoke(commands, "systemTrimNativeHeap", null, null);
    return threads.getCurrentThreadCpuTime() - start;
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
