package dev.semel.chaos.workload;

import dev.semel.chaos.cluster.Cluster;
import dev.semel.harness.Wait;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A workload whose input is the numbers from 0 on, each once. The number N is in partition N modulo
 * four.
 */
public abstract class Numbered implements Workload {
  protected static final int PARTITIONS = 4;

  protected final Cluster cluster;
  private final String name;
  private final KafkaProducer<String, String> producer;
  private Flow flow;
  private int sent;

  protected Numbered(Cluster cluster, String name) {
    this.cluster = cluster;
    this.name = name;
    cluster.topics().create(name + "-in", PARTITIONS, Map.of());
    cluster.topics().create(name + "-out", PARTITIONS, Map.of());
    producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", cluster.directServers(), "request.timeout.ms", 10_000),
            new StringSerializer(),
            new StringSerializer());
  }

  protected abstract String keyOf(int number);

  protected final synchronized void feed(int records) {
    IntStream.range(sent, sent + records)
        .mapToObj(
            n ->
                producer.send(
                    new ProducerRecord<>(
                        name + "-in", n % PARTITIONS, keyOf(n), String.valueOf(n))))
        .toList()
        .forEach(Wait::get);
    sent += records;
  }

  protected final synchronized int sent() {
    return sent;
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public void startFlow() {
    flow = new Flow(Duration.ofMillis(200), () -> feed(40));
  }

  @Override
  public void stopFlow() {
    if (flow != null) {
      flow.stop();
      flow = null;
    }
  }

  @Override
  public final void nudge() {
    feed(PARTITIONS);
  }

  @Override
  public final synchronized Map<TopicPartition, Long> fed() {
    return IntStream.range(0, PARTITIONS)
        .boxed()
        .collect(
            Collectors.toMap(
                p -> new TopicPartition(name + "-in", p), p -> (long) sent / PARTITIONS));
  }

  @Override
  public void close() {
    try {
      stopFlow();
    } finally {
      producer.close(Duration.ZERO);
    }
  }
}
