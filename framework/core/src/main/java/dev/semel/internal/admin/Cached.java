package dev.semel.internal.admin;

import dev.semel.internal.loop.ContextLoader;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * An answer that is asked for at most so often, on a thread of its own, so that callers need not
 * wait for Kafka. Thread-safe.
 */
public final class Cached<T> {
  /**
   * Not virtual ones: a question may wait in a monitor, and so pin a carrier that users' calls
   * need.
   */
  private static final Executor THREADS =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "semel-questions");
            thread.setDaemon(true);
            return thread;
          });

  /** An answer, and when it was asked for. */
  public record Dated<T>(T value, long millis) {}

  private final Supplier<T> question;
  private final long maxAgeNanos;
  private @Nullable CompletableFuture<T> latest;
  private volatile long askedNanos;
  private volatile long answeredNanos;
  private volatile @Nullable Dated<T> known;

  public Cached(Duration maxAge, Supplier<T> question) {
    ContextLoader loader = ContextLoader.current();
    this.question = () -> loader.call(question);
    this.maxAgeNanos = maxAge.toNanos();
  }

  /**
   * Returns nothing if the question has failed, or has no answer within {@code patience} of when it
   * began. So many callers in a row wait only once.
   */
  public Optional<T> get(Duration patience) {
    try {
      CompletableFuture<T> answer = ask();
      return Optional.of(
          answer.get(askedNanos + patience.toNanos() - System.nanoTime(), TimeUnit.NANOSECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      LoggerFactory.getLogger(Cached.class).debug("A question to Kafka has no answer", e);
    }
    return Optional.empty();
  }

  /** As {@link #get}, but falls back on the last answer, however old. */
  public Optional<Dated<T>> latest(Duration patience) {
    var unused = get(patience);
    return Optional.ofNullable(known);
  }

  private synchronized CompletableFuture<T> ask() {
    if (latest == null || (latest.isDone() && System.nanoTime() - answeredNanos > maxAgeNanos)) {
      askedNanos = System.nanoTime();
      latest =
          CompletableFuture.supplyAsync(
              () -> {
                try {
                  long millis = System.currentTimeMillis();
                  T answer = question.get();
                  known = new Dated<>(answer, millis);
                  return answer;
                } finally {
                  answeredNanos = System.nanoTime();
                }
              },
              THREADS);
    }
    return latest;
  }
}
