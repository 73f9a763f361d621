package dev.semel.chaos.history;

import dev.semel.harness.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Writes the input, and remembers it. No record's fate is ever in doubt: one producer retries until
 * Kafka acknowledges, and the other never commits. Thread-safe.
 */
final class Feeder implements AutoCloseable {
  /** Key number N is "kN", in partition N modulo the number of partitions. */
  record Order(int key, Op op, Long timestamp) {}

  private final String servers;
  private final String topic;
  private final KafkaProducer<String, String> producer;
  private final AtomicLong nextId = new AtomicLong();
  private final Object sending = new Object();
  private final List<Input> inputs = new ArrayList<>();
  private final Map<TopicPartition, Long> ends = new ConcurrentHashMap<>();
  private final Set<Long> aborted = ConcurrentHashMap.newKeySet();
  private KafkaProducer<String, String> aborter;

  Feeder(String servers, String topic) {
    this.servers = servers;
    this.topic = topic;
    this.producer = producer(Map.of("request.timeout.ms", 10_000));
  }

  private KafkaProducer<String, String> producer(Map<String, Object> more) {
    Map<String, Object> settings = new HashMap<>(more);
    settings.put("bootstrap.servers", servers);
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  List<Input> send(List<Order> orders) {
    synchronized (sending) {
      long firstId = nextId.getAndAdd(orders.size());
      List<Future<RecordMetadata>> receipts = new ArrayList<>();
      for (Order order : orders) {
        receipts.add(producer.send(record(firstId + receipts.size(), order)));
      }
      List<Input> sent = new ArrayList<>();
      for (Order order : orders) {
        RecordMetadata at = Wait.get(receipts.get(sent.size()));
        long id = firstId + sent.size();
        sent.add(new Input(id, "k" + order.key(), order.op(), at.partition(), at.offset()));
        ends.put(new TopicPartition(topic, at.partition()), at.offset() + 1);
      }
      inputs.addAll(sent);
      return sent;
    }
  }

  synchronized void sendAndAbort(List<Order> orders) {
    try {
      if (aborter == null) {
        aborter =
            producer(
                Map.of(
                    "transactional.id", "aborter-" + topic,
                    "transaction.timeout.ms", 10_000,
                    "request.timeout.ms", 5_000,
                    "delivery.timeout.ms", 10_000,
                    "max.block.ms", 10_000));
        aborter.initTransactions();
      }
      aborter.beginTransaction();
      for (Order order : orders) {
        long id = nextId.getAndIncrement();
        var unused = aborter.send(record(id, order), (at, failure) -> noteAborted(id, failure));
      }
      aborter.flush();
      aborter.abortTransaction();
    } catch (KafkaException e) {
      // A broker died. The next producer aborts what this one leaves, or else its timeout does.
      closeAborter();
    }
  }

  private void noteAborted(long id, Exception failure) {
    if (failure == null) {
      aborted.add(id);
    }
  }

  private ProducerRecord<String, String> record(long id, Order order) {
    int partition = order.key() % History.PARTITIONS;
    return new ProducerRecord<>(
        topic, partition, order.timestamp(), "k" + order.key(), id + " " + order.op());
  }

  void forget(Input input) {
    synchronized (sending) {
      inputs.remove(input);
    }
  }

  List<Input> inputs() {
    synchronized (sending) {
      return List.copyOf(inputs);
    }
  }

  /** Returns the ids of the aborted records that are known to be in the log. */
  Set<Long> aborted() {
    return Set.copyOf(aborted);
  }

  Map<TopicPartition, Long> ends() {
    return Map.copyOf(ends);
  }

  private synchronized void closeAborter() {
    if (aborter != null) {
      aborter.close(Duration.ZERO);
      aborter = null;
    }
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    closeAborter();
  }
}
