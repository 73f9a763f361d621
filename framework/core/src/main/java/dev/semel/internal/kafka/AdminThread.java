package dev.semel.internal.kafka;

import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Identity;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * The thread of an instance's admin client. If an {@link Error} ends it, Kafka only logs that, and
 * every later call times out as it would in an outage.
 */
public final class AdminThread {
  private AdminThread() {}

  /** Call it on the thread that has just connected. Kafka gives no handle but the thread's name. */
  public static void onDeath(
      ClientSettings settings, Identity first, Consumer<Throwable> listener) {
    String name =
        "kafka-admin-client-thread | " + settings.admin(first.transactionalId()).get("client.id");
    Thread[] threads = new Thread[2 * Thread.activeCount() + 16];
    Arrays.stream(threads, 0, Thread.enumerate(threads))
        .filter(thread -> thread.getName().equals(name))
        .forEach(thread -> thread.setUncaughtExceptionHandler((dead, e) -> listener.accept(e)));
  }
}
