package dev.semel.cli.demo;

import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Sends payments at a steady rate, on a thread of its own. Payment N follows from N alone, so a
 * checker needs no record of what was sent.
 */
final class Payments implements AutoCloseable {
  static final int ACCOUNTS = 1_000;
  static final int PER_SECOND = 5_000;

  private final KafkaProducer<String, String> producer;
  private final Thread thread = new Thread(this::send, "demo-payments");
  private volatile boolean stopping;
  private volatile long sent;

  Payments(String servers) {
    producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", servers), new StringSerializer(), new StringSerializer());
    thread.start();
  }

  static String account(long payment) {
    return "a" + payment % ACCOUNTS;
  }

  static long cents(long payment) {
    return Math.floorMod((payment * 0x9E3779B97F4A7C15L) >> 20, 20_000L) - 9_000;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The check of the balances would miss a lost one.
  private void send() {
    long begunNanos = System.nanoTime();
    long next = 0;
    while (!stopping) {
      long due = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - begunNanos) * PER_SECOND / 1_000;
      for (; next < due; next++) {
        String json =
            "{\"id\":\"p"
                + next
                + "\",\"account\":\""
                + account(next)
                + "\",\"cents\":"
                + cents(next)
                + "}";
        producer.send(new ProducerRecord<>("payments", account(next), json));
      }
      sent = next;
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
    }
  }

  void sendBad(int number) {
    String cents = List.of("12.5", "\"twelve\"", "null").get(number % 3);
    var unused =
        producer.send(
            new ProducerRecord<>(
                "payments",
                account(number),
                "{\"id\":\"bad%d\",\"cents\":%s}".formatted(number, cents)));
  }

  long sent() {
    return sent;
  }

  /** Stops sending. All that {@link #sent} counts is then in Kafka. */
  @Override
  public void close() {
    stopping = true;
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    producer.close(Demo.PATIENCE);
  }
}
