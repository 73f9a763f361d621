package dev.semel.bench.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.Json;
import dev.semel.bench.input.Payment;
import dev.semel.bench.job.Job;
import dev.semel.bench.job.PostgresJob;
import dev.semel.harness.Wait;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** What one would write to fill a table without Semel. Neither way is exactly once. */
final class JdbcEngine {
  private static final Duration POLL = Duration.ofMillis(10);
  private static final int ROWS_PER_POLL = 10_000;

  /** As in Semel's own transactions. */
  private static final int COPY_BYTES = 4 << 20;

  private static final int COPY_CHUNK_BYTES = 64 << 10;
  private static final String UPSERT =
      "INSERT INTO payments VALUES (?, ?, ?, ?, ?) ON CONFLICT (account) DO UPDATE"
          + " SET id = excluded.id, cents = excluded.cents, currency = excluded.currency, memo = excluded.memo";

  private final PostgresJob.Kind kind;
  private final Launch launch;
  private volatile boolean stopping;

  private JdbcEngine(PostgresJob.Kind kind, Launch launch) {
    this.kind = kind;
    this.launch = launch;
  }

  static AutoCloseable start(PostgresJob job, Launch launch, Consumer<Throwable> onFailure) {
    JdbcEngine engine = new JdbcEngine(job.kind, launch);
    Thread thread = new Thread(() -> Wait.unchecked(engine::run), "loop");
    thread.setUncaughtExceptionHandler((failed, failure) -> onFailure.accept(failure));
    thread.start();
    return () -> {
      engine.stopping = true;
      thread.join();
    };
  }

  private boolean run() throws SQLException {
    Map<String, Object> settings = new HashMap<>(Tuning.CONSUMER);
    settings.putAll(
        Map.of(
            "bootstrap.servers",
            launch.bootstrapServers(),
            "group.id",
            launch.group(),
            "enable.auto.commit",
            false,
            "auto.offset.reset",
            "earliest",
            "isolation.level",
            "read_committed",
            "max.poll.records",
            ROWS_PER_POLL));
    String url =
        System.getProperty(PostgresJob.URL)
            + "&reWriteBatchedInserts="
            + (kind == PostgresJob.Kind.UPSERT_MERGED);
    try (var consumer =
            new KafkaConsumer<>(
                settings, new StringDeserializer(), Json.serde(Payment.class).deserializer());
        Connection connection = DriverManager.getConnection(url)) {
      consumer.subscribe(List.of(Job.INPUT));
      if (kind.upserts()) {
        upsert(consumer, connection);
      } else {
        copy(consumer, connection);
      }
    }
    return true;
  }

  private void upsert(KafkaConsumer<String, Payment> consumer, Connection connection)
      throws SQLException {
    connection.setAutoCommit(false);
    try (PreparedStatement statement = connection.prepareStatement(UPSERT)) {
      while (!stopping) {
        ConsumerRecords<String, Payment> records = consumer.poll(POLL);
        Map<Object, Payment> rows = new LinkedHashMap<>();
        records.forEach(
            record ->
                rows.put(
                    kind == PostgresJob.Kind.UPSERT_MERGED ? record.key() : record,
                    record.value()));
        for (Payment payment : rows.values()) {
          statement.setString(1, payment.id());
          statement.setString(2, payment.account());
          statement.setLong(3, payment.cents());
          statement.setString(4, payment.currency());
          statement.setString(5, payment.memo());
          statement.addBatch();
        }
        if (!rows.isEmpty()) {
          statement.executeBatch();
          connection.commit();
          consumer.commitAsync();
        }
      }
    }
  }

  /** Holds all rows in memory until each partition has ended, so that only the copying is timed. */
  private void copy(KafkaConsumer<String, Payment> consumer, Connection connection)
      throws SQLException {
    List<byte[]> ready = new ArrayList<>();
    StringBuilder rows = new StringBuilder();
    List<Payment> ends = new ArrayList<>();
    while (!stopping) {
      for (ConsumerRecord<String, Payment> record : consumer.poll(POLL)) {
        if (record.value().memo() == null) {
          ends.add(record.value());
        } else {
          append(record.value(), rows);
        }
        if (rows.length() >= COPY_BYTES) {
          ready.add(take(rows));
        }
      }
      if (ends.size() == Tuning.PARTITIONS) {
        ends.forEach(end -> append(end, rows));
        ready.add(take(rows));
        consumer.commitSync();
        for (byte[] part : ready) {
          copy(part, connection);
        }
        ready.clear();
        ends.clear();
      }
    }
  }

  private static void append(Payment payment, StringBuilder rows) {
    rows.append(
            String.join(
                "\t",
                payment.id(),
                payment.account(),
                Long.toString(payment.cents()),
                payment.currency(),
                requireNonNullElse(payment.memo(), "\\N")))
        .append('\n');
  }

  private static byte[] take(StringBuilder rows) {
    byte[] bytes = rows.toString().getBytes(UTF_8);
    rows.setLength(0);
    return bytes;
  }

  private static void copy(byte[] rows, Connection connection) throws SQLException {
    CopyIn in =
        connection.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY payments FROM STDIN");
    for (int from = 0; from < rows.length; from += COPY_CHUNK_BYTES) {
      in.writeToCopy(rows, from, Math.min(COPY_CHUNK_BYTES, rows.length - from));
    }
    in.endCopy();
  }
}
