package dev.semel.internal.instance;

import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What an instance has opened, to be closed in reverse order whether it started or not. */
final class Resources {
  private static final Logger LOG = LoggerFactory.getLogger(Resources.class);

  private final Deque<Runnable> closers = new ArrayDeque<>();
  private boolean closed;

  synchronized void add(Runnable closer) {
    closers.addFirst(closer);
    if (closed) {
      close();
    }
  }

  synchronized void close() {
    closed = true;
    boolean interrupted = false;
    while (!closers.isEmpty()) {
      // An interrupt that ended the start would also keep Kafka's clients from closing.
      interrupted |= Thread.interrupted();
      try {
        closers.removeFirst().run();
      } catch (RuntimeException | Error e) {
        LOG.warn("Something did not close cleanly: {}", e.toString());
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
