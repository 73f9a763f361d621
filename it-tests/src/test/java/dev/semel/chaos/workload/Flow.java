package dev.semel.chaos.workload;

import dev.semel.harness.Wait;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Repeats a bit of feeding on a thread of its own, until it is stopped. The common pool will not
 * do: from Java 25 on it may have one thread, which {@link Process#onExit} needs too.
 */
public final class Flow {
  private final CompletableFuture<Void> done;
  private volatile boolean stopping;

  public Flow(Duration pause, Runnable feed) {
    done =
        CompletableFuture.runAsync(
            () -> {
              while (!stopping) {
                feed.run();
                Wait.sleep(pause);
              }
            },
            work -> {
              Thread thread = new Thread(work, "chaos-flow");
              thread.setDaemon(true);
              thread.start();
            });
  }

  /** Waits for the feeding in progress, and throws if any has failed. */
  public void stop() {
    stopping = true;
    Wait.get(done);
  }
}
