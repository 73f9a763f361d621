package dev.semel.bench.engine;

import java.util.List;
import java.util.Map;

/** What every engine gets alike. */
public final class Tuning {
  public static final int PARTITIONS = 4;
  public static final int COMMIT_INTERVAL_MS = 100;
  static final long STATE_MEMORY_BYTES = 256L << 20;

  /** The setting by which a job has another budget. */
  public static final String STATE_MEMORY = "state.memory.bytes";

  /** With the heap touched at the start, resident memory less 512 MB is what lies outside it. */
  public static final List<String> JVM =
      List.of(
          "-Xms512m",
          "-Xmx512m",
          "-XX:+UseParallelGC",
          "-XX:+AlwaysPreTouch",
          "-XX:+ExitOnOutOfMemoryError");

  public static final Map<String, String> CONSUMER =
      Map.of(
          "max.poll.records", "2000",
          "max.partition.fetch.bytes", "1048576",
          "receive.buffer.bytes", "-1",
          "send.buffer.bytes", "-1");

  public static final Map<String, String> PRODUCER =
      Map.of(
          "batch.size", "262144",
          "linger.ms", "100",
          "compression.type", "none",
          "retry.backoff.ms", "1",
          "receive.buffer.bytes", "-1",
          "send.buffer.bytes", "-1");

  private Tuning() {}

  /** Adds the client settings under the prefixes that Semel and Kafka Streams both know. */
  static void addClients(Map<String, Object> settings) {
    CONSUMER.forEach((name, value) -> settings.put("consumer." + name, value));
    PRODUCER.forEach((name, value) -> settings.put("producer." + name, value));
  }

  /** Applies {@code overrides}. A bare client setting also displaces its prefixed forms. */
  static void override(Map<String, Object> settings, Map<String, String> overrides) {
    for (String name : overrides.keySet()) {
      settings.remove("consumer." + name);
      settings.remove("producer." + name);
    }
    settings.putAll(overrides);
  }
}
