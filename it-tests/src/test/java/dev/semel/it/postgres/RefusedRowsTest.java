package dev.semel.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.BadRecordException;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.it.TestKafka;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that break a constraint, and changes whose order a constraint can tell. */
class RefusedRowsTest extends SinkTest {
  private Pipeline withTwoBadRows() throws SQLException {
    createEntries(1);
    sendNumbers(1, 101, 1);
    return appending(
        postgres().append("entries", Entry.class),
        n -> n == 40 ? "a\0b" : n == 70 ? null : "row " + n);
  }

  @Test
  void aDeadLetterAndARejectEachHaveTheirCause() throws Exception {
    runToEnd(withTwoBadRows().onFailure(OnFailure.deadLetter()));

    assertThat(entries())
        .isEqualTo(
            numbers(1, 101).stream().filter(n -> !n.equals("40") && !n.equals("70")).toList());
    assertThat(kafka.read(name + "-dead-letters"))
        .singleElement()
        .satisfies(
            dead ->
                assertThat(dead.value() + TestKafka.header(dead, "semel.cause"))
                    .startsWith("40")
                    .contains("NUL"));
    assertThat(database.rows("SELECT sink, columns, sqlstate, cause FROM semel_rejects"))
        .singleElement()
        .asString()
        .startsWith("entries|{\"n\":\"70\",\"text\":null}|23502|null value in column \"text\"");
  }

  @Test
  void withoutAPolicyEachStopsThePipelineWithAllBeforeItWritten() throws Exception {
    assertThat(failureOf(withTwoBadRows()))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContainingAll("offset 39", "NUL");
    assertThat(entries()).isEqualTo(numbers(1, 40));

    Supplier<Pipeline> halfMended =
        () ->
            appending(postgres().append("entries", Entry.class), n -> n == 70 ? null : "row " + n);
    for (int start = 0; start < 2; start++) {
      assertThat(failureOf(halfMended.get()))
          .isInstanceOf(BadRecordException.class)
          .hasMessageContainingAll(
              "refuses the row", "topic " + input + ", partition 0, offset 69", "23502");
      assertThat(entries()).isEqualTo(numbers(1, 70));
    }

    database.execute("ALTER TABLE entries ALTER text DROP NOT NULL");
    runToEnd(halfMended.get());
    assertThat(entries()).isEqualTo(numbers(1, 101));
  }

  @Test
  void aRestartDoesNotResetTheCeilingOnRejects() throws Exception {
    createEntries(1);
    sendNumbers(0, 20, 1);

    for (int start = 0; start < 2; start++) {
      Pipeline job =
          appending(postgres().append("entries", Entry.class), n -> null)
              .onFailure(OnFailure.deadLetter())
              .maxDeadLetters(0, 3);
      assertThat(failureOf(job)).hasMessageContaining("raise maxDeadLetters");
      assertThat(database.number("SELECT count(*) FROM semel_rejects")).isEqualTo(3);
    }
  }

  @Test
  void aRetryWaitsForTheRowThatAForeignKeyRefersTo() throws Exception {
    kafka.createTopic(input, 1);
    database.execute(
        "CREATE TABLE known (n bigint PRIMARY KEY); CREATE TABLE entries (n bigint REFERENCES known, text text)");
    database.execute("INSERT INTO known VALUES (0), (2)");
    sendNumbers(0, 3, 1);
    start(
        appending(postgres())
            .onFailure(
                OnFailure.stop()
                    .afterRetries(1_000, Duration.ofMillis(100), Duration.ofMillis(200))
                    .when(SQLException.class)));
    eventually(() -> assertThat(status().at("/sinks/0/lastError").asText()).contains("23503"));
    assertThat(entries()).containsExactly("0");

    database.execute("INSERT INTO known VALUES (1)");

    awaitEntries(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"45000", "42501"})
  void aRowThatATriggerAlwaysRefusesIsARejectWhateverTheCode(String code) throws Exception {
    createEntries(1);
    database.execute(
        """
        CREATE FUNCTION not_three() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'No threes' USING ERRCODE = '%s'; END $$;
        CREATE TRIGGER picky BEFORE INSERT ON entries FOR EACH ROW WHEN (NEW.n = 3) EXECUTE FUNCTION not_three()"""
            .formatted(code));
    sendNumbers(0, 5, 1);

    runToEnd(appending(postgres()).onFailure(OnFailure.deadLetter()));

    assertThat(entries()).containsExactly("0", "1", "2", "4");
    assertThat(database.rows("SELECT cause FROM semel_rejects"))
        .singleElement()
        .asString()
        .startsWith("No threes");
  }

  /** The oracle is the database itself, given the changes one at a time. */
  @ParameterizedTest
  @ValueSource(
      strings = {"", ", UNIQUE (n)", ", CHECK (n <> 3)", ", EXCLUDE USING btree (n WITH =)"})
  void aBatchHasTheEffectOfItsChangesInOrder(String constraint) throws Exception {
    kafka.createTopic(input, 1);
    for (String table : List.of("batched", "single")) {
      database.execute(
          "CREATE TABLE %s (id text PRIMARY KEY, n bigint, text text, own text DEFAULT 'new'%s)"
              .formatted(table, constraint));
      database.execute(
          "INSERT INTO %s SELECT 'k' || i, 100 + i, '', 'old' FROM generate_series(0, 19) i"
              .formatted(table));
    }
    Random random = new Random(7);
    List<ProducerRecord<String, String>> changes = new ArrayList<>();
    int refused = 0;
    for (int i = 0; i < 400; i++) {
      String key = "k" + random.nextInt(20);
      Integer number = random.nextInt(25) == 0 ? null : random.nextInt(60);
      changes.add(new ProducerRecord<>(input, key, number == null ? null : "" + number));
      try {
        database.execute(
            number == null
                ? "DELETE FROM single WHERE id = '%s'".formatted(key)
                : "INSERT INTO single VALUES ('%s', %d, 'row') ON CONFLICT (id) DO UPDATE SET n = excluded.n, text = 'row'"
                    .formatted(key, number));
      } catch (SQLException e) {
        refused++;
      }
    }
    kafka.send(changes);
    pipeline
        .onFailure(OnFailure.deadLetter())
        .table(numbersIn)
        .map(n -> new Entry(n, "row"))
        .write(postgres().upsert("batched", Entry.class).key("id", String.class));

    runToEnd(pipeline);

    assertThat(database.rows("SELECT * FROM batched ORDER BY id"))
        .isEqualTo(database.rows("SELECT * FROM single ORDER BY id"));
    assertThat(database.rows("SELECT DISTINCT own FROM batched"))
        .containsExactlyInAnyOrder("old", "new");
    if (constraint.contains("(n)") || constraint.contains("EXCLUDE")) {
      assertThat(database.number("SELECT count(*) FROM semel_rejects"))
          .isPositive()
          .isEqualTo(refused);
    }
  }

  /** A change is KEY=VALUE, and a tombstone has no value. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          integer;        1=1 01=2 1=3 2=4 02=;     1|3
          integer;        1=3 2=4 02=;              1|3
          numeric(10, 2); 1=3 2.005=4 2.005=;       1.00|3
          brief;          glad=3 sad=4 sad=;        glad|3
          """)
  void keysThatOnlyTheDatabaseTakesForEqualAreOneRow(String type, String changes, String left)
      throws Exception {
    kafka.createTopic(input, 1);
    database.execute("CREATE TYPE mood AS ENUM ('glad', 'sad'); CREATE DOMAIN brief AS mood");
    database.execute(
        "CREATE TABLE latest (id %s PRIMARY KEY, n bigint, text text)".formatted(type));
    pipeline
        .read(numbersIn)
        .map(n -> n == null ? null : new Entry(n, "row"))
        .write(postgres().upsert("latest", Entry.class).key("id", String.class));
    kafka.send(
        Stream.of(changes.split(" ", -1))
            .map(change -> change.split("=", -1))
            .map(
                parts ->
                    new ProducerRecord<>(input, parts[0], parts[1].isEmpty() ? null : parts[1]))
            .toList());

    runToEnd(pipeline);

    assertThat(database.rows("SELECT id, n FROM latest")).containsExactly(left);
  }
}
