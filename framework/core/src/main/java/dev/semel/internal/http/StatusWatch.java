package dev.semel.internal.http;

import dev.semel.internal.admin.Cached;
import dev.semel.internal.admin.Status;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The pipeline's last known status, and its lag over the last minutes. Thread-safe. */
final class StatusWatch {
  private static final long KEPT_MILLIS = 300_000;

  /** How often it asks while no one is looking. */
  private static final long UNWATCHED_MILLIS = 10_000;

  record Point(long millis, long lag) {}

  private final Cached<Status> status;
  private final Deque<Point> history = new ArrayDeque<>();
  private volatile long askedMillis;

  StatusWatch(Supplier<Status> question) {
    status = new Cached<>(Duration.ofSeconds(1), () -> noted(question.get()));
  }

  private synchronized Status noted(Status read) {
    long now = System.currentTimeMillis();
    if (read.partitions().stream().allMatch(partition -> partition.lag() != null)) {
      history.addLast(new Point(now, read.lag()));
    }
    history.removeIf(point -> now - point.millis > KEPT_MILLIS);
    return read;
  }

  Optional<Cached.Dated<Status>> latest(Duration patience) {
    askedMillis = System.currentTimeMillis();
    return status.latest(patience);
  }

  /** Begins to ask, if no one has for a while. */
  void keepUp() {
    if (Math.abs(System.currentTimeMillis() - askedMillis) >= UNWATCHED_MILLIS) {
      var unused = latest(Duration.ZERO);
    }
  }

  synchronized List<Point> history() {
    return List.copyOf(history);
  }
}
