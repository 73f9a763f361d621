package dev.semel.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.Pipeline;
import dev.semel.harness.PostgresServer;
import dev.semel.it.PipelineTest;
import dev.semel.it.TestPostgres;
import dev.semel.it.Web;
import dev.semel.postgres.Postgres;
import dev.semel.postgres.PostgresSink;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.function.LongFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a server of its own, and a pipeline that makes an entry of each number. */
abstract class SinkTest extends PipelineTest {
  record Entry(long n, String text) {}

  PostgresServer database;
  final String outbox = name + "--entries-outbox";

  @BeforeEach
  void startDatabase() throws IOException {
    database = TestPostgres.start("fsync=off");
  }

  /** The instances stop later, and find their database gone. */
  @AfterEach
  void stopDatabase() throws SQLException {
    if (database != null) {
      database.close();
    }
  }

  Postgres postgres() {
    return Postgres.at(database.url());
  }

  /** Creates the input, and a table with no unique key. */
  void createEntries(int partitions) throws SQLException {
    kafka.createTopic(input, partitions);
    database.execute("CREATE TABLE entries (n bigint, text text NOT NULL)");
  }

  Pipeline appending(PostgresSink<Object, Entry> sink, LongFunction<String> text) {
    Pipeline job = Pipeline.named(name);
    job.read(numbersIn).map(n -> new Entry(n, text.apply(n))).write(sink);
    return job;
  }

  Pipeline appending(Postgres to) {
    return appending(to.append("entries", Entry.class), n -> "row " + n);
  }

  List<String> entries() throws SQLException {
    return database.rows("SELECT n FROM entries ORDER BY n");
  }

  void awaitEntries(int toExclusive) {
    eventually(() -> assertThat(entries()).isEqualTo(numbers(0, toExclusive)));
  }

  void assertNoLockIsLeft() {
    eventually(
        () ->
            assertThat(
                    database.rows(
                        "SELECT pid, mode FROM pg_locks WHERE pid <> pg_backend_pid() AND mode = 'RowExclusiveLock'"))
                .isEmpty());
  }

  JsonNode status() {
    return Web.parse(command("status", "--json").succeeds());
  }
}
