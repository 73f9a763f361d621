package dev.semel.chaos.proxy;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Counts the replies to some requests, and makes each of them late. Thread-safe. */
public final class Delay implements Rule {
  private final Predicate<Request> test;
  private final Duration duration;
  private final AtomicInteger replies = new AtomicInteger();
  private final AtomicInteger granted = new AtomicInteger();
  private volatile boolean ended;

  Delay(Predicate<Request> test, Duration duration) {
    this.test = test;
    this.duration = duration;
  }

  public int replies() {
    return replies.get();
  }

  /** Returns how many of the replies had no error. */
  public int granted() {
    return granted.get();
  }

  public void end() {
    ended = true;
  }

  @Override
  public boolean onReply(Request request, byte[] reply) throws InterruptedException {
    if (!ended && test.test(request)) {
      replies.incrementAndGet();
      if (request.errorsIn(reply).isEmpty()) {
        granted.incrementAndGet();
      }
      Thread.sleep(duration.toMillis());
    }
    return true;
  }
}
