package dev.semel.bench.flink;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** The jobs on tables, in Flink SQL, from topics of upserts to one. */
final class SqlJobs {
  private static final String PURCHASE = "customer STRING, cents BIGINT, memo STRING";
  private static final String OTHER = "name STRING, region STRING";

  private final Kafka kafka;
  private final StreamTableEnvironment tables;

  SqlJobs(Kafka kafka) {
    this.kafka = kafka;
    this.tables = StreamTableEnvironment.create(kafka.environment());
  }

  void groupBy() {
    read("input", PURCHASE);
    write(
        "purchases BIGINT, cents BIGINT",
        "SELECT customer, COUNT(*), SUM(cents) FROM `input` GROUP BY customer");
  }

  /** {@code column} is the one of a purchase that has the other table's key. */
  void join(String column) {
    read("input", PURCHASE);
    read("second-input", OTHER);
    write(
        PURCHASE + ", " + OTHER,
        "SELECT p.k, customer, cents, memo, name, region FROM `input` p JOIN `second-input` o ON p.%s = o.k"
            .formatted(column));
  }

  void tpch() {
    read("customers", "custKey BIGINT, segment STRING");
    read("orders", "orderKey BIGINT, custKey BIGINT, orderDate DATE, shipPriority INT");
    read("items", "orderKey BIGINT, price DECIMAL(15, 2), discount DECIMAL(15, 2), shipDate DATE");
    write(
        "revenue STRING",
        """
        SELECT name, CAST(SUM(price * (1 - discount)) AS STRING)
        FROM items i JOIN (
          SELECT o.k, CONCAT_WS('|', o.k, CAST(orderDate AS STRING), CAST(shipPriority AS STRING)) AS name
          FROM orders o JOIN customers c ON CAST(o.custKey AS STRING) = c.k
          WHERE segment = 'BUILDING' AND orderDate < DATE '1995-03-15') w ON CAST(i.orderKey AS STRING) = w.k
        WHERE shipDate > DATE '1995-03-15'
        GROUP BY name""");
  }

  private void read(String topic, String columns) {
    Map<String, String> options = new HashMap<>();
    kafka.consumerSettings().forEach((name, value) -> options.put("properties." + name, value));
    options.put("properties.isolation.level", "read_committed");
    options.put("properties.register.consumer.metrics", "false");
    options.put("properties.group.id", kafka.group());
    create(topic, columns, options);
  }

  private void write(String columns, String query) {
    Map<String, String> options = new HashMap<>();
    kafka.producerSettings().forEach((name, value) -> options.put("properties." + name, value));
    options.put("properties.transaction.timeout.ms", "600000");
    options.put("properties.register.producer.metrics", "false");
    options.put("sink.delivery-guarantee", "exactly-once");
    options.put("sink.transactional-id-prefix", kafka.group());
    options.put("sink.transaction-naming-strategy", "POOLING");
    // Only a key's latest row of each flush is written, as with the other engines.
    options.put("sink.buffer-flush.max-rows", "20000");
    options.put("sink.buffer-flush.interval", "1 s");
    create("output", columns, options);
    tables.createStatementSet().addInsertSql("INSERT INTO `output` " + query).attachAsDataStream();
  }

  private void create(String topic, String columns, Map<String, String> options) {
    options.putAll(
        Map.of(
            "connector", "upsert-kafka",
            "topic", topic,
            "properties.bootstrap.servers", kafka.bootstrapServers(),
            "key.format", "raw",
            "value.format", "json",
            "value.fields-include", "EXCEPT_KEY"));
    tables.executeSql(
        "CREATE TABLE `%s` (k STRING, %s, PRIMARY KEY (k) NOT ENFORCED) WITH (%s)"
            .formatted(
                topic,
                columns,
                options.entrySet().stream()
                    .map(option -> "'%s' = '%s'".formatted(option.getKey(), option.getValue()))
                    .collect(Collectors.joining(", "))));
  }
}
