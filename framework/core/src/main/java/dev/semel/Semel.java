package dev.semel;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/**
 * Runs pipelines. To scale out, start the same program again, with a state directory of its own.
 *
 * <pre>{@code
 * try (var running = Semel.start(pipeline, Map.of("bootstrap.servers", "localhost:9092"))) {
 *   running.await();
 * }
 * }</pre>
 */
public final class Semel {
  private Semel() {}

  /**
   * Checks the settings and the cluster, creates missing output and internal topics, and starts the
   * workers. They join the group and restore their state in the background.
   *
   * @param settings Semel's own and Kafka's, under Kafka's names; only {@code bootstrap.servers} is
   *     required
   * @throws SemelException if a setting is misspelt or would break the guarantee, no broker
   *     answers, an input is missing, the state directory is in use, or kafka-clients is too old
   */
  public static Running start(Pipeline pipeline, Map<String, ?> settings) {
    return configure(pipeline).settings(settings).start(Startup.CALLERS.getCallerClass());
  }

  /** Begins a start that needs more than a map of settings. */
  public static Startup configure(Pipeline pipeline) {
    return new Startup(requireNonNull(pipeline, "pipeline"));
  }
}
