package dev.semel.bench.meter;

import dev.semel.bench.BenchException;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Workload;
import dev.semel.bench.job.LedgerJob;
import dev.semel.bench.report.Figure;
import dev.semel.bench.report.Outcome;
import dev.semel.harness.PostgresServer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * As {@link LatencyMeter}, until a payment's entry can be read in the database. The reader takes
 * the rows out every few milliseconds, and its own delay counts.
 */
public final class RowLatencyMeter implements Meter {
  private static final int ACCOUNTS = 10_000;
  private static final int BURST_RECORDS = 200_000;
  private static final long PAUSE_MS = 5;

  private final Supplier<PostgresServer> server;
  private final int recordsPerSecond;
  private final int firstMeasured;
  private final Input input;

  public RowLatencyMeter(
      Supplier<PostgresServer> server,
      int recordsPerSecond,
      int warmUpSeconds,
      int measuredSeconds) {
    this.server = server;
    this.recordsPerSecond = recordsPerSecond;
    this.firstMeasured = BURST_RECORDS + warmUpSeconds * recordsPerSecond;
    this.input = new Input(firstMeasured + measuredSeconds * recordsPerSecond, ACCOUNTS);
  }

  @Override
  public Workload workload() {
    return new LedgerJob().on(input);
  }

  @Override
  public void measure(Run run) throws BenchException, IOException, InterruptedException {
    long[] seenNanos = new long[input.records()];
    try (Feeder feeder = new Feeder(run.broker(), input, SteadyLoad.SENDER)) {
      for (int index = 0; index < BURST_RECORDS; index++) {
        feeder.send(index);
      }
      readUpTo(BURST_RECORDS, 0, run, seenNanos);
      server.get().execute("VACUUM entries");
      try (var load = new SteadyLoad(feeder, BURST_RECORDS, input.records(), recordsPerSecond)) {
        int read = readUpTo(firstMeasured, BURST_RECORDS, run, seenNanos);
        Mark start = run.mark(read);
        run.report(run.mark(readUpTo(input.records(), read, run, seenNanos)).since(start));
        run.report(Map.of(Figure.OFFERED_PER_SECOND, (double) recordsPerSecond));
        run.report(
            LatencyMeter.percentiles(
                IntStream.range(firstMeasured, input.records())
                    .mapToLong(index -> seenNanos[index] - load.dueNanos(index))
                    .toArray()));
      }
      run.stop();
      if (server.get().number("SELECT (SELECT count(*) FROM entries) + sum(count) FROM accounts")
          != input.records()) {
        run.check()
            .reject("There are further entries, or the accounts do not count every payment.");
      }
    } catch (SQLException e) {
      throw new BenchException("The database failed.", e);
    }
  }

  /** Checks entries until there have been at least so many, and returns how many. */
  private int readUpTo(int wanted, int before, Run run, long[] seenNanos)
      throws BenchException, InterruptedException, SQLException {
    int read = before;
    for (long lastNanos = System.nanoTime(); read < wanted; Thread.sleep(PAUSE_MS)) {
      List<List<String>> rows = new ArrayList<>();
      server
          .get()
          .read(
              "WITH taken AS (DELETE FROM entries RETURNING *) SELECT account, id, count, balance FROM taken ORDER BY count",
              rows::add);
      long nowNanos = System.nanoTime();
      for (List<String> row : rows) {
        int index =
            run.check()
                .accept(
                    row.get(0),
                    "{\"id\":\""
                        + row.get(1)
                        + "\",\"count\":"
                        + row.get(2)
                        + ",\"balance\":"
                        + row.get(3)
                        + "}");
        if (index != Input.NONE) {
          seenNanos[index] = nowNanos;
        }
      }
      read += rows.size();
      lastNanos = rows.isEmpty() ? lastNanos : nowNanos;
      run.checkAlive();
      if (nowNanos - lastNanos > Run.STALL.toNanos()) {
        throw new BenchException("Only " + read + " of " + input.records() + " rows came.");
      }
    }
    return read;
  }

  @Override
  public double score(Outcome outcome) {
    return -outcome.get(Figure.LATENCY_P99_MS);
  }
}
