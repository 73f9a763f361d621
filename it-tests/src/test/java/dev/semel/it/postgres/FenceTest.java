package dev.semel.it.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Running;
import dev.semel.harness.PostgresServer;
import dev.semel.harness.Wait;
import dev.semel.internal.model.Position;
import dev.semel.internal.sink.Database;
import dev.semel.internal.sink.OutboxId;
import dev.semel.internal.sink.RowChange;
import dev.semel.internal.sink.SinkSpec;
import dev.semel.it.TestPostgres;
import dev.semel.postgres.Postgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Connections that break or freeze at each statement, on a table with no unique key. */
class FenceTest extends SinkTest {
  /** The offset's update, the start of the copy, its rows, and the commit. */
  private static final List<String> STATEMENTS =
      List.of("SET next_offset", "COPY \"", "\trow ", "\0COMMIT\0");

  @ParameterizedTest
  @EnumSource(Relay.Harm.class)
  void eachRowStandsOnce(Relay.Harm harm) throws Exception {
    createEntries(1);
    try (Relay relay = new Relay(database.port)) {
      start(appending(Postgres.at(database.urlAt(relay.port()) + "&sslmode=disable")));
      sendNumbers(0, 100, 10);
      awaitEntries(100);
      int sent = 100;
      for (String statement : STATEMENTS) {
        int from = sent;
        relay.spoil(statement, harm, () -> sendNumbers(from, from + 100, 10));
        sent += 100;
        awaitEntries(sent);
      }

      relay.thaw();
      sendNumbers(sent, sent + 1, 1);

      awaitEntries(sent + 1);
      throughout(Duration.ofMillis(500), () -> assertThat(entries()).hasSize(501));
      assertNoLockIsLeft();
    }
  }

  @Test
  void ofTwoWritersAtOneOffsetOnlyOnePasses() throws Exception {
    createEntries(1);
    var sink = (SinkSpec) postgres().append("entries", Entry.class).description();
    var id = new OutboxId(name, "entries", Uuid.randomUuid(), 0);
    Position to = Position.at(0).atRow(5);
    try (Database first = sink.database().get();
        Database second = sink.database().get()) {
      database.execute("ALTER ROLE tester SET default_transaction_isolation = serializable");
      first.register(id);
      assertThat(first.begin(id, Position.at(0), to)).isTrue();
      var rival =
          CompletableFuture.supplyAsync(() -> second.begin(id, Position.at(0), Position.at(9)));
      eventually(
          () ->
              assertThat(database.number("SELECT count(*) FROM pg_locks WHERE NOT granted"))
                  .isOne());

      first.commit();

      assertThat(Wait.get(rival)).isFalse();
      second.rollBack();
      assertThat(second.position(id)).isEqualTo(to);
    }
  }

  @Test
  void aWriteThatIsStuckUnderTlsCanBeEnded() throws Exception {
    createEntries(1);
    database.offerTls();
    database.execute(
        """
        CREATE FUNCTION nap() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(100); RETURN NEW; END $$;
        CREATE TRIGGER slow BEFORE INSERT ON entries FOR EACH ROW EXECUTE FUNCTION nap()""");
    var sink =
        (SinkSpec)
            Postgres.at(database.url() + "&sslmode=require")
                .append("entries", Entry.class)
                .description();
    var id = new OutboxId(name, "entries", Uuid.randomUuid(), 0);
    byte[] line = ("1\t" + "x".repeat(1 << 20) + "\n").getBytes(UTF_8);
    String sleepers = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    try (Database writer = sink.database().get()) {
      writer.register(id);
      assertThat(writer.begin(id, Position.at(0), Position.at(1))).isTrue();
      var writing =
          CompletableFuture.runAsync(
              () ->
                  writer.apply(
                      sink.layout(),
                      Collections.nCopies(100, new RowChange(false, line, 0, line.length))));
      eventually(() -> assertThat(database.number(sleepers)).isOne());
      throughout(Duration.ofMillis(500), () -> assertThat(writing).isNotDone());

      writer.abort();

      eventually(() -> assertThat(writing).isCompletedExceptionally());
      assertThat(database.number(sleepers)).as("the server has not given up first").isOne();
    }
  }

  @Test
  void ofSeveralHostsItTakesThePrimary() throws Exception {
    createEntries(1);
    try (PostgresServer standby = TestPostgres.start("fsync=off")) {
      standby.crash();
      standby.startAsStandby();
      sendNumbers(0, 3, 1);

      runToEnd(
          appending(
              Postgres.at(database.url().replace("//", "//127.0.0.1:" + standby.port + ","))));
    }
    assertThat(entries()).isEqualTo(numbers(0, 3));
  }

  @Test
  void aPoolThatTurnsAutoCommitOffServesAndKeepsNoPreparedStatement() throws Exception {
    createEntries(2);
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(database.url());
      pool.setAutoCommit(false);
      pool.setMaximumPoolSize(1);
      try (Running running = start(appending(Postgres.of(pool)))) {
        for (int sent = 0; sent < 10; sent++) {
          sendNumbers(sent, sent + 1, 10);
          awaitEntries(sent + 1);
        }
        database.crash();
        database.start();
        sendNumbers(10, 20, 10);
        awaitEntries(20);
      }
      try (Connection returned = pool.getConnection();
          ResultSet prepared =
              returned
                  .createStatement()
                  .executeQuery("SELECT statement FROM pg_prepared_statements")) {
        assertThat(prepared.next()).isFalse();
      }
    }
  }

  @Test
  void aRunToTheEndNeedsNoSecondConnection() throws Exception {
    createEntries(2);
    sendNumbers(0, 10, 10);
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(database.url());
      pool.setMaximumPoolSize(1);
      runToEnd(appending(Postgres.of(pool)));
    }
    assertThat(entries()).isEqualTo(numbers(0, 10));
  }
}
