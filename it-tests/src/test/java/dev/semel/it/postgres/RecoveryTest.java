package dev.semel.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.it.Web;
import dev.semel.postgres.Postgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Databases that go away, go back in time, or lose their offsets. */
class RecoveryTest extends SinkTest {
  @Test
  void throughAnOutageTheOtherStepsGoOnAndAllWhoWatchAreTold() throws Exception {
    createEntries(2);
    Pipeline job = Pipeline.named(name);
    var numbers = job.read(numbersIn);
    numbers.write(numbersOut);
    numbers
        .map(n -> new Entry(n, "row"))
        .write(Postgres.at(database.url() + "&password=hunter2").append("entries", Entry.class));
    Web web = Web.onFreePort();
    start(job, "http.listen", web.listen());
    sendNumbers(0, 100, 10);
    awaitEntries(100);

    database.crash();
    sendNumbers(100, 3_000, 10);

    eventually(() -> assertThat(kafka.values(output)).hasSize(3_000));
    eventually(
        () -> {
          JsonNode sink = Web.parse(web.text("/overview")).at("/status/value/sinks/0");
          assertThat(sink.path("failing").asBoolean()).isTrue();
          assertThat(sink.path("lag").asLong()).isBetween(2_900L, 3_000L);
          assertThat(web.text("/metrics"))
              .containsPattern("semel_sink_lag\\{.*sink=\"entries\".*} 29\\d\\d")
              .containsPattern("semel_sink_failing\\{.*} 2.0")
              .containsPattern("semel_sink_last_error_seconds\\{.*sqlstate=\"08001\"");
        });
    String status = command("status").succeeds();
    assertThat(status)
        .containsPattern(
            "The sink 'entries' has a lag of 29\\d\\d. It has been failing since .*refused");
    assertThat(status + web.text("/overview") + web.text("/metrics") + logged())
        .doesNotContain("password=hunter2");

    database.startAsStandby();
    eventually(() -> assertThat(web.text("/overview")).contains("read-only standby"));
    database.execute("SELECT pg_promote()");

    awaitEntries(3_000);
    eventually(
        () ->
            assertThat(command("status").succeeds())
                .contains("The sink 'entries' has a lag of 0. Its last error was at"));
    assertThat(web.text("/metrics")).containsPattern("semel_sink_rows_total\\{.*} 3000.0");
  }

  @Test
  void aRestoredDatabaseIsFilledAgainWhetherThePipelineRunsOrNot() throws Exception {
    createEntries(3);
    sendNumbers(0, 100, 10);
    List<Path> backups;
    try (Running running = start(appending(postgres()))) {
      awaitEntries(100);
      backups = List.of(database.backUp(), database.backUp());
      sendNumbers(100, 500, 10);
      awaitEntries(500);

      database.restore(backups.get(0));

      awaitEntries(500);
      eventually(() -> assertThat(status().path("lag").asLong()).isZero());
    }
    database.restore(backups.get(1));
    assertThat(entries()).hasSize(100);

    runToEnd(appending(postgres()));

    assertThat(entries()).isEqualTo(numbers(0, 500));
    assertThat(logged()).containsPattern("has gone back from offset .* of " + outbox);
  }

  @Test
  void rowsAreKeptFromWhenTheyAreWrittenHoweverLongTheyHaveWaited() throws Exception {
    createEntries(1);
    Duration keep = Duration.ofSeconds(2);
    Supplier<Pipeline> job =
        () -> appending(postgres().append("entries", Entry.class).keep(keep), n -> "row");
    Callable<Long> start =
        () ->
            kafka
                .admin()
                .listOffsets(Map.of(new TopicPartition(outbox, 0), OffsetSpec.earliest()))
                .all()
                .get()
                .values()
                .iterator()
                .next()
                .offset();
    database.crash();
    sendNumbers(0, 10, 1);
    try (Running running = start(job.get())) {
      eventually(() -> assertThat(kafka.committed(name)).isEqualTo(10));
    }
    sleep(keep.toMillis());
    database.start();

    runToEnd(job.get());
    assertThat(start.call()).isZero();

    sleep(keep.toMillis());
    runToEnd(job.get());
    assertThat(start.call()).isPositive();
    assertThat(entries()).isEqualTo(numbers(0, 10));
  }

  @Test
  void aRestoreBeyondWhatTheOutboxKeepsStopsThePipelineAndNamesTheGap() throws Exception {
    createEntries(1);
    Supplier<Pipeline> job =
        () -> appending(postgres().append("entries", Entry.class).keep(Duration.ZERO), n -> "row");
    sendNumbers(0, 10, 1);
    runToEnd(job.get());
    Path backup = database.backUp();
    sendNumbers(10, 20, 1);
    runToEnd(job.get());

    database.restore(backup);

    assertThat(failureOf(job.get()))
        .hasMessageContainingAll(
            "has gone back to offset",
            outbox + "-0",
            "neither in the table nor in the outbox",
            "semel sink");
    assertThat(entries()).hasSize(10);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DELETE FROM semel_offsets                   | has no offset for
          DROP TABLE semel_offsets                    | has no offset for
          UPDATE semel_offsets SET next_offset = 1000 | which ends at
          UPDATE semel_offsets SET format = 127       | written by a newer Semel
          """)
  void anOffsetThatIsGoneOrImpossibleStopsThePipeline(String damage, String words)
      throws Exception {
    createEntries(1);
    sendNumbers(0, 10, 1);
    runToEnd(appending(postgres()));

    database.execute(damage);

    assertThat(failureOf(appending(postgres()))).hasMessageContaining(words);
    assertThat(entries()).hasSize(10);
  }

  @Test
  void aReplayLeavesTheOutboxAndItsOffsetsAndSaysThatRowsRepeat() throws Exception {
    createEntries(2);
    Supplier<Pipeline> job =
        () -> {
          Pipeline own = Pipeline.named(name);
          own.read(numbersIn)
              .aggregate("count", Aggregate.count())
              .map(n -> new Entry(n, "row"))
              .write(postgres().append("entries", Entry.class));
          return own;
        };
    sendNumbers(0, 2, 1);
    runToEnd(job.get());

    assertThat(command("replay", "--to", outbox + ":0:0", "--keep-state").fails())
        .contains("semel sink");
    assertThat(command("replay", "--to", "earliest", "--reset-state", "--execute").succeeds())
        .contains("Appended rows will stand there twice")
        .doesNotContain(outbox);
    runToEnd(job.get());

    assertThat(entries()).containsExactly("1", "1", "2", "2");
  }

  @Test
  void aSinkCannotBeRemovedWhileItsOutboxHasRows() throws Exception {
    createEntries(1);
    database.crash();
    sendNumbers(0, 5, 1);
    try (Running earlier = start(appending(postgres()))) {
      eventually(() -> assertThat(kafka.committed(name)).isEqualTo(5));
    }

    assertThat(failureOf(copying())).hasMessageContainingAll(outbox, "still holds records");
  }

  @Test
  void aDeletedOutboxStopsThePipelineUntilAReplayAcceptsThat() throws Exception {
    createEntries(1);
    sendNumbers(0, 5, 1);
    runToEnd(appending(postgres()));
    kafka.deleteTopic(outbox);
    assertThat(failureOf(appending(postgres()))).hasMessageContainingAll(outbox, "was deleted");

    command("replay", "--to", "latest", "--execute").succeeds();
    sendNumbers(5, 8, 1);
    runToEnd(appending(postgres()));

    assertThat(entries()).isEqualTo(numbers(0, 8));
  }
}
