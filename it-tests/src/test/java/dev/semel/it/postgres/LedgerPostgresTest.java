package dev.semel.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Noise;
import dev.semel.harness.PostgresServer;
import dev.semel.it.PipelineTest;
import dev.semel.it.ProcessTest;
import dev.semel.it.SemelProcess;
import dev.semel.it.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The example, in processes that are killed and frozen. */
class LedgerPostgresTest extends ProcessTest {
  private static final String NAME = "ledger-postgres";

  private PostgresServer database;
  private int sent;

  @BeforeEach
  void startDatabase() throws IOException {
    database = TestPostgres.start();
    kafka.createTopic("payments", 3);
  }

  @AfterEach
  void stopDatabase() throws SQLException {
    if (database != null) {
      database.close();
    }
  }

  private void createTables() throws SQLException {
    database.execute("CREATE TABLE entries (id text, account text, count bigint, balance bigint)");
    database.execute(
        "CREATE TABLE accounts (account text PRIMARY KEY, count bigint, balance bigint)");
  }

  private String param(String url) {
    return "--param=postgres.url=" + url + "&password=hunter2&sslmode=disable";
  }

  private SemelProcess ledger(String stateDir, String url) {
    return run(NAME, stateDir, param(url), "--set=session.timeout.ms=6000");
  }

  private void pay(int count) {
    sendPayments(count, 50);
    sent += count;
  }

  private void awaitExactTables() {
    PipelineTest.eventually(
        () ->
            assertThat(database.number("SELECT count(*) FROM entries"))
                .isGreaterThanOrEqualTo(sent));
    PipelineTest.eventually(
        () -> {
          Map<String, List<String>> found = new HashMap<>();
          database.read(
              "SELECT account, json_build_object('id', id, 'count', count, 'balance', balance) FROM entries ORDER BY count",
              row ->
                  found
                      .computeIfAbsent(row.get(0), unused -> new ArrayList<>())
                      .add(row.get(1).replace(" ", "")));
          assertThat(found).isEqualTo(expectedBalances());
          assertThat(database.rows("SELECT * FROM accounts ORDER BY account"))
              .isEqualTo(
                  database.rows(
                      "SELECT DISTINCT ON (account) account, count, balance FROM entries ORDER BY account, count DESC"));
        });
  }

  @Test
  void aFailedCommitALostReplyAndAKillLeaveEachRowOnceAndNoLock() throws Exception {
    createTables();
    database.execute(
        """
        CREATE SEQUENCE checks;
        CREATE FUNCTION fail_once() RETURNS trigger LANGUAGE plpgsql AS $$
          BEGIN IF nextval('checks') = 50 THEN RAISE 'Not this time'; END IF; RETURN NULL; END $$;
        CREATE CONSTRAINT TRIGGER late AFTER INSERT ON entries INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION fail_once()""");
    try (Relay relay = new Relay(database.port)) {
      SemelProcess first = ledger("a", database.urlAt(relay.port()));
      pay(300);
      awaitExactTables();
      relay.spoil("\0COMMIT\0", Relay.Harm.LOSE_REPLY, () -> pay(300));
      awaitExactTables();
      relay.spoil("\0COMMIT\0", Relay.Harm.LOSE_REPLY, () -> pay(400));
      first.kill();

      assertThat(run(NAME, "a", param(database.url()), "--to-end").succeeds() + first.err())
          .doesNotContain("hunter2");
    }

    awaitExactTables();
    assertThat(sent).isEqualTo(1_000);
    assertThat(database.number("SELECT last_value FROM checks")).isGreaterThan(1_000);
    assertThat(database.rows("SELECT mode FROM pg_locks WHERE mode = 'RowExclusiveLock'"))
        .isEmpty();
    assertThat(database.rows("SELECT to_regclass('semel_rejects')")).containsExactly("null");
  }

  @Test
  void eachRowStandsOnceThroughKillsAFrozenWriterACrashAndARestore() throws Exception {
    createTables();
    SemelProcess frozen = ledger("a", database.url());
    pay(2_000);
    awaitExactTables();
    Path backup = database.backUp();

    // It freezes while it waits in its transactions, and then holds their offsets.
    try (Connection blocker = database.connect()) {
      blocker.setAutoCommit(false);
      blocker.createStatement().execute("LOCK entries, accounts");
      pay(2_000);
      PipelineTest.eventually(
          () ->
              assertThat(database.number("SELECT count(*) FROM pg_locks WHERE NOT granted"))
                  .isEqualTo(2));
      frozen.signal("STOP");
    }
    SemelProcess other = ledger("b", database.url());
    awaitExactTables();
    frozen.signal("CONT");

    pay(5_000);
    database.crash();
    pay(1_000);
    database.start();
    other.kill();
    pay(5_000);
    awaitExactTables();

    database.restore(backup);
    pay(1_000);
    frozen.kill();
    ledger("a", database.url());

    awaitExactTables();
  }

  @Test
  void anOutageTakesNoMemoryHoweverManyRowsWait() throws Exception {
    createTables();
    database.crash();
    int rows = 4_000;
    String padding = Noise.text(1, 50_000);
    for (int from = 0; from < rows; from += 200) {
      kafka.send(
          IntStream.range(from, from + 200)
              .mapToObj(
                  n ->
                      new ProducerRecord<>(
                          "payments",
                          "a" + n % 50,
                          "{\"id\":\"%d %s\",\"cents\":1}".formatted(n, padding)))
              .toList());
    }
    // The rows are twice as large as the heap.
    SemelProcess small =
        semel(
            List.of(
                "run", NAME, "--state-dir", scratch.resolve("a").toString(), param(database.url())),
            "-Xms96m -Xmx96m -XX:+ExitOnOutOfMemoryError");
    small.awaitLog("its rows wait in the outbox");
    PipelineTest.eventually(
        () ->
            assertThat(
                    kafka.offsets(NAME).entrySet().stream()
                        .filter(one -> one.getKey().topic().equals("payments"))
                        .mapToLong(one -> one.getValue().offset())
                        .sum())
                .as(small::err)
                .isEqualTo(rows));

    database.start();

    PipelineTest.eventually(
        () ->
            assertThat(
                    database.rows(
                        "SELECT count(*), (SELECT sum(count) FROM accounts) FROM entries"))
                .containsExactly("4000|4000"));
    assertThat(database.number("SELECT count(DISTINCT left(id, 5)) FROM entries")).isEqualTo(rows);
  }

  @Test
  void planPrintsWhatIsMissingAndSinkSetsTheOffsets() throws Exception {
    String url = param(database.url());
    assertThat(run(NAME, "a").fails()).contains("needs --param postgres.url");
    SemelProcess unfit = semel("plan", NAME, url, "--param=colour=red");
    assertThat(unfit.fails() + unfit.out())
        .contains("no use for --param colour")
        .doesNotContain("hunter2");
    for (String line : unfit.out().lines().filter(one -> one.contains("CREATE TABLE")).toList()) {
      database.execute(line);
    }
    assertThat(semel("plan", NAME, url).succeeds())
        .contains("Its table can take its rows", "ledger-postgres--entries-outbox")
        .doesNotContain("hunter2");
    pay(100);
    run(NAME, "a", url, "--to-end").succeeds();

    // Only the table is restored, which no one can tell.
    database.execute("TRUNCATE entries");
    assertThat(semel("sink", NAME, url, "--sink=entries", "--to=earliest").succeeds())
        .contains("Nothing has changed");
    assertThat(
            semel("sink", NAME, url, "--to=ledger-postgres--entries-outbox:0:99", "--execute")
                .fails())
        .contains("There is no offset 99");
    semel("sink", NAME, url, "--sink=entries", "--to=earliest", "--execute").succeeds();
    run(NAME, "a", url, "--to-end").succeeds();
    awaitExactTables();

    database.execute("DELETE FROM semel_offsets");
    assertThat(run(NAME, "a", url, "--to-end").fails()).contains("has no offset");
    assertThat(semel("sink", NAME, url, "--to=latest", "--execute").fails())
        .contains("Choose the sink");
    for (String sink : List.of("entries", "accounts")) {
      semel("sink", NAME, url, "--sink=" + sink, "--to=latest", "--execute").succeeds();
    }
    pay(100);
    run(NAME, "a", url, "--to-end").succeeds();
    awaitExactTables();
  }
}
