package dev.semel.bench;

import dev.semel.Pipeline;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.Topology;

/**
 * One task, written once for each engine. It reads its {@link #inputs} and writes {@link #OUTPUT}.
 */
interface Job {
  String INPUT = "input";
  String SECOND_INPUT = "second-input";
  String OUTPUT = "output";

  /** Where event time starts, in the jobs that have it: the start of 2024. */
  long FIRST_MILLIS = 1_704_067_200_000L;

  String name();

  /** Returns what feeds and times this job. */
  Meter meter(Length length);

  Check check(Input input);

  default List<String> inputs() {
    return List.of(INPUT);
  }

  /** Returns the record at an index of the input. */
  default ProducerRecord<String, String> record(Input input, int index) {
    return new ProducerRecord<>(INPUT, input.key(index), input.json(index));
  }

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

  /** Returns the indexes of the records that must be dead letters. */
  default IntStream deadLetters(Input input) {
    return IntStream.empty();
  }

  /** Starts what watches one run. */
  default Watcher watcher() throws IOException {
    return Watcher.NONE;
  }

  default List<Engine> engines(Length length) {
    return List.of(Engine.KAFKA_STREAMS, Engine.SEMEL);
  }
}
