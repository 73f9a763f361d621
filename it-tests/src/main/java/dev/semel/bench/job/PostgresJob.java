package dev.semel.bench.job;

import static java.util.Objects.requireNonNull;

import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Payment;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.RowLatencyMeter;
import dev.semel.bench.meter.RowsMeter;
import dev.semel.harness.PostgresServer;
import dev.semel.harness.Wait;
import dev.semel.postgres.Postgres;
import dev.semel.state.State;
import java.io.IOException;
import java.net.URL;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.streams.Topology;
import org.jspecify.annotations.Nullable;

/**
 * Writes payments to a PostgreSQL that each run has to itself, with the server's usual settings.
 */
public final class PostgresJob implements Job {
  /** The system property by which an engine finds the server. */
  public static final String URL = "bench.postgres.url";

  public static final String TABLE = "payments";
  public static final int ACCOUNTS = 100_000;

  /** What is written, and against which loop. */
  public enum Kind {
    /**
     * From Kafka to a table with no index, against {@code COPY} of rows that are ready in memory.
     */
    APPEND,
    /** Likewise, with a primary key. */
    APPEND_INDEXED,
    /** As the first, but the rows are in the outbox already, as they are after an outage. */
    APPEND_BACKLOG,
    /** Each account's last payment, against a consumer that runs a JDBC batch for each poll. */
    UPSERT,
    /**
     * Likewise, but that keeps only each key's last row of a poll, and has the driver merge
     * statements.
     */
    UPSERT_MERGED,
    /** The ledger with an append and an upsert, under a steady load. */
    LATENCY;

    public boolean upserts() {
      return this == UPSERT || this == UPSERT_MERGED;
    }
  }

  public final Kind kind;
  private @Nullable PostgresServer server;

  public PostgresJob(Kind kind) {
    this.kind = kind;
  }

  @Override
  public String name() {
    return kind.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  @Override
  public Meter meter(Length length) {
    if (kind == Kind.LATENCY) {
      return new RowLatencyMeter(this::server, 5_000, length.choose(4, 7), length.choose(5, 15));
    }
    int records =
        length.choose(600_000, 3_000_000) / (kind.upserts() || kind == Kind.APPEND_INDEXED ? 2 : 1);
    return new RowsMeter(this::server, kind, new Input(records, ACCOUNTS));
  }

  private PostgresServer server() {
    return requireNonNull(server);
  }

  @Override
  public Watcher watcher() throws IOException {
    if (!PostgresServer.installed()) {
      throw new IOException(PostgresServer.MISSING);
    }
    PostgresServer started = new PostgresServer();
    server = started;
    Wait.unchecked(
        () -> {
          started.execute(tables());
          return true;
        });
    return new Watcher(
        Map.of(),
        List.of("-D" + URL + "=" + started.url()),
        () ->
            Wait.unchecked(
                () -> {
                  started.close();
                  return true;
                }));
  }

  /** The partial index holds only the few rows by which the meter sees the end of the input. */
  private String tables() {
    if (kind == Kind.LATENCY) {
      return "CREATE TABLE entries (id text, account text, count bigint, balance bigint);"
          + " CREATE TABLE accounts (account text PRIMARY KEY, count bigint, balance bigint)";
    }
    return "CREATE TABLE payments (id text%s, account text%s, cents bigint, currency text, memo text); CREATE INDEX ON payments (account) WHERE memo IS NULL"
        .formatted(
            kind == Kind.APPEND_INDEXED ? " PRIMARY KEY" : "",
            kind.upserts() ? " PRIMARY KEY" : "");
  }

  @Override
  public void describe(Pipeline pipeline) {
    Postgres database = Postgres.at(requireNonNull(System.getProperty(URL)));
    var payments = pipeline.read(Topic.json(INPUT, Payment.class));
    if (kind != Kind.LATENCY) {
      payments.write(
          kind.upserts()
              ? database.upsert(TABLE, Payment.class).key("account", String.class)
              : database.append(TABLE, Payment.class));
      return;
    }
    var balances =
        payments.mapWithState(
            State.json("balance", LedgerJob.Account.class, LedgerJob.Account.EMPTY),
            (payment, account) -> {
              LedgerJob.Account next = account.get().plus(payment);
              account.set(next);
              return new LedgerJob.Balance(payment.id(), next.count(), next.balance());
            });
    balances.write(
        database.append("entries", LedgerJob.Balance.class).key("account", String.class));
    balances.write(
        database
            .upsert("accounts", LedgerJob.Balance.class)
            .key("account", String.class)
            .without("id"));
  }

  @Override
  public Topology topology() {
    throw new UnsupportedOperationException("Kafka Streams has no such sink.");
  }

  @Override
  public List<Engine> engines(Length length) {
    return kind == Kind.LATENCY ? List.of(Engine.SEMEL) : List.of(Engine.LOOP, Engine.SEMEL);
  }
}
