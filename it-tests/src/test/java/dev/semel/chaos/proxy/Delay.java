package dev.semel.chaos.proxy;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Counts the replies to some requests, and makes each of them late. Thread-safe. */
public final class Delay implements Rule {
  private final Predicate<Request> test;
  private final Duration duration;
  private final AtomicInteger replies = new AtomicInteger();
  private volatile boolean ended;

  Delay(Predicate<Request> test, Duration duration) {
    this.test = test;
    this.duration = duration;
  }

  public int replies() {
    return replies.get();
  }

  public void end() {
    ended = true;
  }

  @Override
  public boolean onReply(Request request, byte[] reply) throws InterruptedException {
    if (!ended && test.test(request)) {
      replies.incrementAndGet();
      Thread.sleep(duration.toMillis());
    }
    return true;
  }
}
