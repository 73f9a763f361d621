package dev.semel.bench;

import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Writes payments to the input topic, outside any transaction. Any thread may call it. */
final class Feeder implements AutoCloseable {
  private final KafkaProducer<String, String> producer;
  private final Input input;
  private volatile @Nullable Exception failure;

  Feeder(Broker broker, Input input, Map<String, String> settings) {
    this.producer = broker.producer(settings);
    this.input = input;
  }

  void send(int index) {
    var unused = // The callback has the result.
        producer.send(
            new ProducerRecord<>(Job.INPUT, input.key(index), input.json(index)),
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
