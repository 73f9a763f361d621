package dev.semel.internal.kafka;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waits for the admin client. {@code action} completes the words "Kafka failed to". */
final class Answers {
  private Answers() {}

  static <T> T await(String action, Future<T> future) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      throw interrupted(action, e);
    } catch (ExecutionException e) {
      throw KafkaFault.of(action, e);
    }
  }

  /** Returns nothing if the call fails with one of {@code expected}. */
  static <T> Optional<T> awaitUnless(String action, Future<T> future, Class<?>... expected) {
    try {
      return Optional.ofNullable(await(action, future));
    } catch (KafkaFault e) {
      if (KafkaFault.causedBy(e, expected)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Returns whether the call has ended by the deadline, in whatever way. */
  static boolean endsBy(String action, Future<?> future, long deadlineNanos) {
    try {
      future.get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
      return true;
    } catch (InterruptedException e) {
      throw interrupted(action, e);
    } catch (ExecutionException | TimeoutException e) {
      return future.isDone();
    }
  }

  static void pause(String action, Duration duration) {
    try {
      Thread.sleep(duration.toMillis());
    } catch (InterruptedException e) {
      throw interrupted(action, e);
    }
  }

  private static KafkaFault interrupted(String action, InterruptedException e) {
    Thread.currentThread().interrupt();
    return KafkaFault.of(action, e);
  }
}
