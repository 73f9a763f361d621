package dev.semel.bench.meter;

import dev.semel.bench.BenchException;
import dev.semel.bench.check.Check;
import dev.semel.bench.check.TableCheck;
import dev.semel.bench.engine.Tuning;
import dev.semel.bench.input.Feed;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Workload;
import dev.semel.bench.job.Job;
import dev.semel.bench.job.PostgresJob;
import dev.semel.bench.report.Figure;
import dev.semel.bench.report.Outcome;
import dev.semel.harness.PostgresServer;
import dev.semel.harness.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Times how long a backlog of payments takes to reach a table. A third of the input warms the
 * engine up. The rest is written in one transaction, and so appears at once. Each partition of each
 * part ends with a payment that has no memo, and the time runs until those rows can be read.
 *
 * <p>For appends the time starts as the table begins to grow. That leaves out the reading that bare
 * {@code COPY} does first, and with it Semel's first commit.
 */
public final class RowsMeter implements Meter {
  private static final long PAUSE_MS = 10;

  private final Supplier<PostgresServer> server;
  private final PostgresJob.Kind kind;
  private final Input input;

  public RowsMeter(Supplier<PostgresServer> server, PostgresJob.Kind kind, Input input) {
    this.server = server;
    this.kind = kind;
    this.input = input;
  }

  @Override
  public Workload workload() {
    return new Workload(
        new Feed(input, List.of(Job.INPUT), input.records(), this::record),
        TableCheck::new,
        IntStream::empty);
  }

  private ProducerRecord<String, String> record(int index) {
    return new ProducerRecord<>(Job.INPUT, input.key(index), input.json(index));
  }

  @Override
  public void measure(Run run) throws BenchException, IOException, InterruptedException {
    Map<String, String> transactional = new HashMap<>(Tuning.PRODUCER);
    transactional.putAll(Map.of("transactional.id", "feed", "transaction.timeout.ms", "600000"));
    PostgresServer database = server.get();
    int warmUp = input.records() / 3;
    try (var producer = run.broker().producer(transactional);
        Connection blocker = database.connect();
        Statement lock = blocker.createStatement()) {
      producer.initTransactions();
      send(producer, 0, warmUp);
      producer.commitTransaction();
      awaitEnds(run, 1);
      send(producer, warmUp, input.records());
      run.broker().settle(Job.INPUT);
      database.execute("CHECKPOINT");
      long size = tableSize();
      boolean backlog = kind == PostgresJob.Kind.APPEND_BACKLOG;
      if (backlog) {
        lock.execute("BEGIN; LOCK payments IN SHARE MODE");
      }
      producer.commitTransaction();
      if (backlog) {
        run.awaitCommitted(input.records());
        lock.execute("COMMIT");
      }
      await(run, () -> kind.upserts() || tableSize() > size);
      Mark start = run.mark(warmUp);
      awaitEnds(run, 2);
      run.report(run.mark(input.records()).since(start));
      run.stop();
      check(run.check());
    } catch (SQLException e) {
      throw new BenchException("The database failed.", e);
    }
  }

  /** Leaves the transaction open. A send that fails makes its commit fail. */
  private void send(KafkaProducer<String, String> producer, int from, int toExclusive) {
    producer.beginTransaction();
    for (int index = from; index < toExclusive; index++) {
      var unused = producer.send(record(index));
    }
    for (int partition = 0; partition < Tuning.PARTITIONS; partition++) {
      String key = "end " + from + " " + partition;
      String end =
          "{\"id\":\"%1$s\",\"account\":\"%1$s\",\"cents\":0,\"currency\":\"EUR\",\"memo\":null}"
              .formatted(key);
      var unused = producer.send(new ProducerRecord<>(Job.INPUT, partition, key, end));
    }
    producer.flush();
  }

  private long tableSize() throws SQLException {
    return server.get().number("SELECT pg_relation_size('payments')");
  }

  private void awaitEnds(Run run, int parts) throws BenchException, InterruptedException {
    // Without statistics, the planner would read the whole table.
    await(
        run,
        () -> {
          server.get().execute("SET enable_seqscan = off");
          return server.get().number("SELECT count(*) FROM payments WHERE memo IS NULL")
              >= (long) parts * Tuning.PARTITIONS;
        });
  }

  private static void await(Run run, Callable<Boolean> condition)
      throws BenchException, InterruptedException {
    long begunNanos = System.nanoTime();
    while (!Wait.unchecked(condition)) {
      run.checkAlive();
      if (System.nanoTime() - begunNanos > Run.STALL.multipliedBy(3).toNanos()) {
        throw new BenchException("The rows did not reach the table.");
      }
      Thread.sleep(PAUSE_MS);
    }
  }

  /** Every payment must stand once, or for upserts the last of each account. */
  private void check(Check check) throws SQLException {
    BitSet expected = new BitSet();
    IntStream.range(0, input.records())
        .filter(index -> !kind.upserts() || input.next(index) == Input.NONE)
        .forEach(expected::set);
    server.get().execute("SET enable_seqscan = on");
    server
        .get()
        .read(
            "SELECT id, row_to_json(payments) FROM payments WHERE memo IS NOT NULL",
            row -> {
              int index = Integer.parseInt(row.get(0).substring(1));
              if (!expected.get(index) || !row.get(1).equals(input.json(index))) {
                check.reject("The row " + row.get(1) + " is wrong, or stands twice.");
              }
              expected.clear(index);
            });
    if (!expected.isEmpty()) {
      check.reject(expected.cardinality() + " rows are missing.");
    }
  }

  @Override
  public double score(Outcome outcome) {
    return outcome.get(Figure.RECORDS_PER_SECOND);
  }
}
