package dev.semel.cli.demo;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.SemelException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Reads a topic of JSON from its start, as any {@code read_committed} consumer would. */
final class CommittedReader implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final KafkaConsumer<String, String> consumer;
  private final List<TopicPartition> partitions;
  private final BiConsumer<String, JsonNode> sink;

  CommittedReader(String servers, String topic, BiConsumer<String, JsonNode> sink) {
    this.sink = sink;
    consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                servers,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                50,
                "max.poll.records",
                10_000),
            new StringDeserializer(),
            new StringDeserializer());
    partitions =
        consumer.partitionsFor(topic).stream()
            .map(partition -> new TopicPartition(topic, partition.partition()))
            .toList();
    consumer.assign(partitions);
  }

  void poll() {
    for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(50))) {
      try {
        sink.accept(record.key(), JSON.readTree(record.value()));
      } catch (JsonProcessingException e) {
        throw new SemelException("The topic " + record.topic() + " holds bad JSON.", e);
      }
    }
  }

  /** Returns whether all that is committed now has been read. */
  boolean atEnd() {
    return consumer.endOffsets(partitions).entrySet().stream()
        .allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
