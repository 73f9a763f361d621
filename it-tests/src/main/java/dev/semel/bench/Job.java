package dev.semel.bench;

import dev.semel.Pipeline;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.Topology;

/** One task, written once for each engine. It reads {@link #INPUT} and writes {@link #OUTPUT}. */
interface Job {
  String INPUT = "input";
  String OUTPUT = "output";

  String name();

  /** Returns what feeds and times this job. */
  Meter meter(Length length);

  OutputCheck check(Input input);

  /** Adds the job's steps to an empty pipeline. */
  void describe(Pipeline pipeline);

  Topology topology();

  /** Returns what suits Kafka Streams on this job, beyond what suits it on all. */
  default Map<String, String> streamsSettings() {
    return Map.of();
  }

  /** Returns settings for both Semel and Kafka Streams, which know them by the same names. */
  default Map<String, String> settings() {
    return Map.of();
  }

  /** Returns how many runs fit in a quick suite. */
  default int quickRuns() {
    return 2;
  }

  default List<Engine> engines(Length length) {
    return List.of(Engine.KAFKA_STREAMS, Engine.SEMEL);
  }
}
