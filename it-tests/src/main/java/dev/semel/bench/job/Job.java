package dev.semel.bench.job;

import dev.semel.Pipeline;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.engine.Tuning;
import dev.semel.bench.meter.Meter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.apache.kafka.streams.Topology;

/** One task, written once for each engine. It writes {@link #OUTPUT}. */
public interface Job {
  String INPUT = "input";
  String SECOND_INPUT = "second-input";
  String OUTPUT = "output";

  /** Where event time starts, in the jobs that have it: the start of 2024. */
  long FIRST_MILLIS = 1_704_067_200_000L;

  String name();

  /** Returns what feeds and times this job. */
  Meter meter(Length length);

  /** Adds the job's steps to an empty pipeline. */
  void describe(Pipeline pipeline);

  Topology topology();

  /** Returns how many partitions each of its topics has. */
  default int partitions() {
    return Tuning.PARTITIONS;
  }

  /** Returns what suits Kafka Streams on this job, beyond what suits it on all. */
  default Map<String, String> streamsSettings() {
    return Map.of();
  }

  /** Returns what suits Flink on this job, beyond what suits it on all. */
  default Map<String, String> flinkSettings() {
    return Map.of();
  }

  /** Returns settings for both Semel and Kafka Streams, which know them by the same names. */
  default Map<String, String> settings() {
    return Map.of();
  }

  /** Returns settings for Semel alone, in a run that has this directory. */
  default Map<String, String> semelSettings(Path directory) {
    return Map.of();
  }

  /** Returns the threads that every engine gets, if the job does not leave that to trials. */
  default OptionalInt threads() {
    return OptionalInt.empty();
  }

  /** Starts what watches one run. */
  default Watcher watcher() throws IOException {
    return Watcher.NONE;
  }

  /** Returns the engines that run it only if they are named. */
  default List<Engine> enginesOnRequest() {
    return List.of();
  }

  default List<Engine> engines(Length length) {
    return List.of(Engine.KAFKA_STREAMS, Engine.SEMEL);
  }
}
