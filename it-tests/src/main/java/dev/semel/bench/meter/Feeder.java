package dev.semel.bench.meter;

import dev.semel.bench.BenchException;
import dev.semel.bench.input.Input;
import dev.semel.bench.job.Job;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Writes records of the input, outside any transaction. Any thread may call it. */
final class Feeder implements AutoCloseable {
  private final KafkaProducer<String, String> producer;
  private final IntFunction<ProducerRecord<String, String>> records;
  private volatile @Nullable Exception failure;

  Feeder(Broker broker, Input input, Map<String, String> settings) {
    this(
        broker,
        index -> new ProducerRecord<>(Job.INPUT, input.key(index), input.json(index)),
        settings);
  }

  Feeder(
      Broker broker,
      IntFunction<ProducerRecord<String, String>> records,
      Map<String, String> settings) {
    this.producer = broker.producer(settings);
    this.records = records;
  }

  void send(int index) {
    var unused = // The callback has the result.
        producer.send(
            records.apply(index),
            (written, e) -> {
              if (e != null) {
                failure = e;
              }
            });
  }

  /** Waits for all that was sent, and throws if any of it was not written. */
  @Override
  public void close() throws BenchException {
    producer.close();
    Exception cause = failure;
    if (cause != null) {
      throw new BenchException("Cannot write the input.", cause);
    }
  }
}
