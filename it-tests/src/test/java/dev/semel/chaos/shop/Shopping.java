package dev.semel.chaos.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.chaos.cluster.Cluster;
import dev.semel.chaos.workload.Finding;
import dev.semel.chaos.workload.Flow;
import dev.semel.chaos.workload.Report;
import dev.semel.chaos.workload.Workload;
import dev.semel.examples.Shop;
import dev.semel.harness.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Changes and deletes the shop's customers and purchases at random. At the end both of its tables
 * must equal a computation from scratch. On the way, each purchase's details must pair versions
 * that existed, and never go back to an earlier one.
 */
public final class Shopping implements Workload {
  private static final int PARTITIONS = 4;
  private static final int CUSTOMERS = 30;
  private static final int PURCHASES = 2_000;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The number of the change that wrote it is its name. */
  private record Customer(String name, String region) {}

  /** Likewise, its cents. */
  private record Purchase(String customer, long cents, String status) {}

  private record Details(String customer, long cents, String status, String name, String region) {}

  private record Revenue(long purchases, long cents, long largest) {}

  private final Cluster cluster;
  private final String name;
  private final KafkaProducer<String, String> producer;
  private final Random random = new Random(1);
  private final Map<String, Customer> customers = new HashMap<>();
  private final Map<String, Purchase> purchases = new HashMap<>();

  /** Each row that was ever written, with its key. */
  private final Set<List<Object>> versions = new HashSet<>();

  private final Map<TopicPartition, Long> fed = new HashMap<>();
  private Flow flow;
  private int changes;

  public Shopping(Cluster cluster, String name) {
    this.cluster = cluster;
    this.name = name;
    Stream.of("customers", "purchases", "purchase-details", "region-revenue")
        .forEach(topic -> cluster.topics().create(name + "-" + topic, PARTITIONS, Map.of()));
    producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", cluster.directServers(), "request.timeout.ms", 10_000),
            new StringSerializer(),
            new StringSerializer());
  }

  private synchronized void feed(int count) {
    List<Future<RecordMetadata>> sent = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      sent.add(i % 10 == 0 ? changeCustomer() : changePurchase());
    }
    sent.stream()
        .map(Wait::get)
        .forEach(
            written ->
                fed.merge(
                    new TopicPartition(written.topic(), written.partition()),
                    written.offset() + 1,
                    Math::max));
  }

  private Future<RecordMetadata> changeCustomer() {
    Customer row = new Customer("" + ++changes, "r" + random.nextInt(5));
    return send("customers", customers, "c" + random.nextInt(CUSTOMERS), row);
  }

  private Future<RecordMetadata> changePurchase() {
    String customer = random.nextInt(20) == 0 ? null : "c" + random.nextInt(CUSTOMERS);
    Purchase row = new Purchase(customer, ++changes, random.nextInt(4) == 0 ? "cancelled" : "open");
    return send("purchases", purchases, "p" + random.nextInt(PURCHASES), row);
  }

  private <T> Future<RecordMetadata> send(String topic, Map<String, T> table, String key, T row) {
    boolean deleted = random.nextInt(8) == 0;
    table.compute(key, (same, old) -> deleted ? null : row);
    if (!deleted) {
      versions.add(List.of(key, row));
    }
    String json = deleted ? null : Wait.unchecked(() -> JSON.writeValueAsString(row));
    return producer.send(new ProducerRecord<>(name + "-" + topic, key, json));
  }

  @Override
  public synchronized Report check() {
    Map<String, Details> details = new HashMap<>();
    Map<String, Revenue> revenue = new HashMap<>();
    purchases.forEach(
        (key, purchase) -> {
          Customer customer = customers.getOrDefault(purchase.customer(), new Customer(null, null));
          details.put(
              key,
              new Details(
                  purchase.customer(),
                  purchase.cents(),
                  purchase.status(),
                  customer.name(),
                  customer.region()));
          if (customer.region() != null && purchase.status().equals("open")) {
            revenue.merge(
                customer.region(),
                new Revenue(1, purchase.cents(), purchase.cents()),
                (one, other) ->
                    new Revenue(
                        one.purchases() + other.purchases(),
                        one.cents() + other.cents(),
                        Math.max(one.largest(), other.largest())));
          }
        });
    List<Finding> findings = new ArrayList<>(await("purchase-details", Details.class, details));
    findings.addAll(await("region-revenue", Revenue.class, revenue));
    history("purchase-details", Details.class)
        .forEach((key, rows) -> checkOnTheWay(key, rows, findings));
    return new Report(changes, 0, findings);
  }

  private <T> List<Finding> await(String topic, Class<T> type, Map<String, T> expected) {
    try {
      Wait.until("the rows of " + topic, () -> differences(topic, type, expected).isEmpty());
    } catch (Wait.Expired e) {
      // The comparison names what is wrong.
    }
    return differences(topic, type, expected);
  }

  private <T> List<Finding> differences(String topic, Class<T> type, Map<String, T> expected) {
    Map<String, T> rows = new HashMap<>();
    history(topic, type).forEach((key, all) -> rows.put(key, all.get(all.size() - 1)));
    return Stream.concat(rows.keySet().stream(), expected.keySet().stream())
        .distinct()
        .filter(key -> !Objects.equals(rows.get(key), expected.get(key)))
        .map(
            key ->
                new Finding(
                    Finding.Kind.WRONG_STATE,
                    key + " is " + rows.get(key) + ", not " + expected.get(key)))
        .toList();
  }

  private void checkOnTheWay(String key, List<Details> rows, List<Finding> findings) {
    long latestPurchase = 0;
    Map<String, Integer> latestCustomers = new HashMap<>();
    Details before = null;
    for (Details row : rows) {
      if (row == null && before == null) {
        findings.add(new Finding(Finding.Kind.DUPLICATE, "a tombstone of " + key));
      } else if (row != null) {
        if (!versions.contains(
                List.of(key, new Purchase(row.customer(), row.cents(), row.status())))
            || (row.name() != null
                && !versions.contains(
                    List.of(row.customer(), new Customer(row.name(), row.region()))))) {
          findings.add(new Finding(Finding.Kind.WRONG_STATE, key + " was " + row));
        }
        int customer = row.name() == null ? 0 : Integer.parseInt(row.name());
        if (row.cents() < latestPurchase
            || (customer > 0
                && latestCustomers.merge(row.customer(), customer, Math::max) > customer)) {
          findings.add(new Finding(Finding.Kind.REORDERING, key + " went back to " + row));
        }
        latestPurchase = row.cents();
      }
      before = row;
    }
  }

  private <T> Map<String, List<T>> history(String topic, Class<T> type) {
    Map<String, List<T>> rows = new HashMap<>();
    cluster.readCommitted(
        cluster.topics().partitions(name + "-" + topic),
        record ->
            rows.computeIfAbsent(new String(record.key(), UTF_8), key -> new ArrayList<>())
                .add(
                    record.value() == null
                        ? null
                        : Wait.unchecked(() -> JSON.readValue(record.value(), type))));
    return rows;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public List<String> inputs() {
    return Stream.of(
            "customers",
            "purchases",
            "-with-customer-shuffle",
            "-with-customer-answers-shuffle",
            "-by-region-shuffle")
        .map(topic -> name + "-" + topic)
        .toList();
  }

  @Override
  public List<Class<?>> topology() {
    return List.of(ShopPipeline.class, Shop.class);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of("shop.name", name);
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
  public void nudge() {
    feed(200);
  }

  @Override
  public synchronized Map<TopicPartition, Long> fed() {
    return Map.copyOf(fed);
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
