package dev.semel.capture;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Copies a database's change events to Kafka. Takes the brokers, and then the engine's settings as
 * NAME=VALUE.
 */
public final class CaptureMain {
  private CaptureMain() {}

  public static void main(String[] args) {
    Properties settings = new Properties();
    Stream.of(args)
        .skip(1)
        .map(setting -> setting.split("=", 2))
        .forEach(pair -> settings.put(pair[0], pair[1]));
    try (var producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", args[0]), new StringSerializer(), new StringSerializer())) {
      DebeziumEngine.create(Json.class)
          .using(settings)
          .notifying(
              (events, committer) -> {
                send(events, producer);
                for (ChangeEvent<String, String> event : events) {
                  committer.markProcessed(event);
                }
                committer.markBatchFinished();
              })
          .build()
          .run();
    }
    System.exit(1); // It returns only if it has failed.
  }

  private static void send(
      List<ChangeEvent<String, String>> events, KafkaProducer<String, String> producer)
      throws InterruptedException {
    List<Future<RecordMetadata>> sent =
        events.stream()
            .map(
                event ->
                    producer.send(
                        new ProducerRecord<>(event.destination(), event.key(), event.value())))
            .toList();
    try {
      for (Future<RecordMetadata> one : sent) {
        one.get();
      }
    } catch (ExecutionException e) {
      throw new IllegalStateException("An event was not written.", e);
    }
  }
}
