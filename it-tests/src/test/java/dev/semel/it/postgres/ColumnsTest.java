package dev.semel.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.harness.Noise;
import dev.semel.postgres.Postgres;
import java.math.BigDecimal;
import java.nio.CharBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Java's types in PostgreSQL's, and tables that do not suit their sinks. */
class ColumnsTest extends SinkTest {
  enum Mood {
    GLAD {
      @Override
      public String toString() {
        return "not its name";
      }
    }
  }

  record Nested(String name, List<Integer> sizes) {}

  @SuppressWarnings("ArrayRecordComponent") // Authors' records have them.
  record All(
      String text,
      boolean flag,
      short small,
      Integer absent,
      long big,
      BigDecimal exact,
      float single,
      double wide,
      UUID id,
      byte[] bytes,
      LocalDate day,
      LocalDate ancient,
      LocalTime time,
      LocalDateTime local,
      Instant placedAt,
      ZonedDateTime zoned,
      Instant never,
      Duration span,
      Mood mood,
      List<String> tags,
      int[] counts,
      Set<Mood> moods,
      List<byte[]> blobs,
      Nested nested,
      List<Long> asJson,
      Map<String, BigDecimal> prices,
      Optional<Long> maybe,
      String address) {}

  private static final String NASTY = "a\tb\nc\r\\N \\. ' \" ; -- {,} é😀 ";
  private static final All ALL =
      new All(
          NASTY,
          true,
          Short.MIN_VALUE,
          null,
          Long.MAX_VALUE,
          new BigDecimal("1.2300E-10"),
          0.1f,
          Double.NEGATIVE_INFINITY,
          new UUID(1, 2),
          new byte[] {0, '\\', -1},
          LocalDate.of(12_345, 1, 2),
          LocalDate.of(-43, 3, 15),
          LocalTime.NOON,
          LocalDateTime.of(2025, 3, 30, 2, 30),
          Instant.parse("2025-01-02T03:04:05.678901Z"),
          ZonedDateTime.parse("2025-06-01T12:00+02:00[Europe/Berlin]"),
          Instant.MAX,
          Duration.ofMillis(-90_500),
          Mood.GLAD,
          Arrays.asList(NASTY, null, "NULL", ""),
          new int[] {1, -2},
          Set.of(Mood.GLAD),
          List.of(new byte[] {1}),
          new Nested(NASTY, List.of(1)),
          List.of(1L),
          Map.of("tea", new BigDecimal("1.50")),
          Optional.of(3L),
          "10.0.0.1");

  @Test
  void theUsualTypesArriveAsTheyAreByCopyAndByUpsert() throws Exception {
    kafka.createTopic(input, 1);
    database.execute(
        """
        ALTER ROLE tester SET DateStyle = 'ISO, DMY';
        CREATE TYPE mood AS ENUM ('GLAD');
        CREATE DOMAIN brief AS varchar(60);
        CREATE TABLE appended (key text, text brief, flag boolean, small smallint, absent integer, big bigint, exact numeric, single real,
          wide double precision, id uuid, bytes bytea, day date, ancient date, time time, local timestamp, "placedAt" timestamptz, zoned timestamptz,
          never timestamptz, span interval, mood mood, tags brief[], counts integer[], moods mood[], blobs bytea[], nested jsonb, as_json json,
          prices jsonb, maybe bigint, address inet);
        CREATE TABLE upserted (LIKE appended, PRIMARY KEY (key));
        SET TimeZone = 'UTC'""");
    var all = pipeline.read(numbersIn).map(n -> ALL);
    all.write(postgres().append("appended", All.class).key("key", String.class).json("asJson"));
    all.write(postgres().upsert("upserted", All.class).key("key", String.class).json("asJson"));
    kafka.send(input, NASTY, "1");

    runToEnd(pipeline);

    for (String table : List.of("appended", "upserted")) {
      assertThat(database.rows("SELECT key, text, tags[1], nested->>'name' FROM " + table))
          .containsExactly(String.join("|", NASTY, NASTY, NASTY, NASTY));
      assertThat(
              database.rows(
                  "SELECT flag, small, absent, big, exact::text, single, wide, id, bytes, tags[2:], counts, moods, blobs[1] FROM "
                      + table))
          .containsExactly(
              "t|-32768|null|9223372036854775807|0.00000000012300|0.1|-Infinity|00000000-0000-0001-0000-000000000002|\\x005cff|{NULL,\"NULL\",\"\"}|{1,-2}|{GLAD}|\\x01");
      assertThat(
              database.rows(
                  "SELECT day::text, ancient::text, time, local, \"placedAt\"::text, zoned::text, never, span FROM "
                      + table))
          .containsExactly(
              "12345-01-02|0044-03-15 BC|12:00:00|2025-03-30 02:30:00|2025-01-02 03:04:05.678901+00|2025-06-01 10:00:00+00|infinity|-00:01:30.5");
      assertThat(
              database.rows(
                  "SELECT mood, nested->'sizes', as_json, prices, maybe, address FROM " + table))
          .containsExactly("GLAD|[1]|[1]|{\"tea\": 1.50}|3|10.0.0.1");
    }
  }

  @Test
  void namesAreQuotedAndLargeRowsArriveWhole() throws Exception {
    kafka.createTopic(input, 1);
    String odd = "x\"; DROP TABLE t; -- ? %s {fn}";
    String quoted = '"' + odd.replace("\"", "\"\"") + '"';
    database.execute(
        "CREATE SCHEMA %1$s; CREATE TABLE %1$s.%1$s (%1$s text PRIMARY KEY, n bigint, text text)"
            .formatted(quoted));
    database.execute("CREATE TABLE entries (n bigint, text text)");
    String large = Noise.text(1, 3_000_000).substring(0, 500_000).repeat(2);
    var entries =
        pipeline
            .read(numbersIn)
            .map(n -> n == null ? null : new Entry(n, n == 1 ? large : "small"));
    entries.write(
        postgres().upsert(odd + "." + odd, Entry.class).key(odd, String.class).named("odd"));
    entries.filter(Objects::nonNull).write(postgres().append("entries", Entry.class));
    sendNumbers(0, 3, 3);
    kafka.send(input, "k0", null);

    runToEnd(pipeline);

    assertThat(database.query("SELECT %1$s, text FROM %1$s.%1$s".formatted(quoted)))
        .isEqualTo(Map.of("k1", large, "k2", "small"));
    assertThat(database.rows("SELECT text FROM entries ORDER BY n"))
        .containsExactly("small", large, "small");
  }

  @Test
  void textThatIsTooLongIsNeverCutShort() throws Exception {
    kafka.createTopic(input, 1);
    database.execute(
        "CREATE DOMAIN brief AS varchar(3); CREATE TABLE entries (n bigint, text char(3))");
    database.execute("CREATE TABLE latest (id text PRIMARY KEY, n bigint, text brief)");
    List<String> texts = List.of("é😀 ", "abcd", "abc  ");
    var entries =
        pipeline
            .onFailure(OnFailure.deadLetter())
            .read(numbersIn)
            .map(n -> new Entry(n, texts.get(n.intValue())));
    entries.write(postgres().append("entries", Entry.class));
    entries.write(postgres().upsert("latest", Entry.class).key("id", String.class));
    record Listed(List<CharSequence> text) {}
    database.execute("CREATE TABLE lists (text varchar(3)[])");
    entries
        .map(entry -> new Listed(List.of("\" \\", CharBuffer.wrap(entry.text()))))
        .write(postgres().append("lists", Listed.class));
    sendNumbers(0, 3, 3);

    runToEnd(pipeline);

    assertThat(database.rows("SELECT text FROM entries UNION ALL SELECT text::char(3) FROM latest"))
        .containsExactly("é😀 ", "é😀 ");
    assertThat(database.rows("SELECT text[1], text[2] FROM lists")).containsExactly("\" \\|é😀 ");
    assertThat(
            database.rows(
                "SELECT sink, columns->>'text', sqlstate FROM semel_rejects WHERE sink <> 'lists'"))
        .containsExactlyInAnyOrder(
            "entries|abcd|22001", "entries|abc  |22001", "latest|abcd|22001", "latest|abc  |22001");
  }

  @Test
  void theStartIsRefusedWithTheStatementsThatMendTheTable() throws Exception {
    kafka.createTopic(input, 1);
    database.execute(
        """
        CREATE ROLE writer LOGIN PASSWORD 'hunter2';
        CREATE TABLE unfit (id text, n date, extra integer NOT NULL, made timestamptz NOT NULL DEFAULT now());
        CREATE UNIQUE INDEX ON unfit (id) WHERE n IS NULL""");
    Postgres asWriter = Postgres.at(database.url().replace("tester", "writer&password=hunter2"));
    Supplier<Pipeline> job =
        () -> {
          Pipeline own = Pipeline.named(name).onFailure(OnFailure.deadLetter());
          own.read(numbersIn)
              .map(n -> new Entry(n, "row"))
              .write(asWriter.upsert("unfit", Entry.class).key("id", String.class));
          return own;
        };

    String refusal = failureOf(job.get()).getMessage();

    assertThat(refusal)
        .contains(
            "has no column \"text\"",
            "\"n\" as date",
            "value for its column \"extra\"",
            "no primary key",
            "SELECT, INSERT, UPDATE, DELETE",
            "may not create")
        .doesNotContain("made", "hunter2");
    assertThat(kafka.topics()).noneMatch(topic -> topic.startsWith(name + "--"));

    database.execute(refusal.substring(refusal.indexOf("mend it: ") + "mend it: ".length()));
    kafka.send(input, "k", "5");
    runToEnd(job.get());
    assertThat(database.rows("SELECT id, n, text FROM unfit")).containsExactly("k|5|row");
  }

  @Test
  void soItIsWithNoTableAnUnloggedOneOrAWrongPassword() throws Exception {
    kafka.createTopic(input, 1);
    assertThat(failureOf(appending(postgres())))
        .hasMessageContaining("CREATE TABLE \"entries\" (\"n\" bigint, \"text\" text);");

    database.execute(
        "CREATE UNLOGGED TABLE entries (n bigint, text text); CREATE ROLE writer LOGIN PASSWORD 'other'");
    assertThat(failureOf(appending(postgres()))).hasMessageContaining("is unlogged");
    assertThat(
            failureOf(
                appending(
                    Postgres.at(database.url().replace("tester", "writer&password=hunter2")))))
        .hasMessageContaining("password authentication failed")
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (id text PRIMARY KEY DEFERRABLE, n bigint, text text); CREATE UNIQUE INDEX ON latest (id) | a deferrable constraint
          (id text PRIMARY KEY, n bigint GENERATED ALWAYS AS IDENTITY, text text) | computes its column "n"
          (id text PRIMARY KEY, n bigint, text text) PARTITION BY LIST (id); CREATE UNLOGGED TABLE part PARTITION OF latest DEFAULT | is unlogged
          """)
  void andWithATableThatWouldFailOrLoseRowsLater(String definition, String refusal)
      throws Exception {
    kafka.createTopic(input, 1);
    database.execute("CREATE TABLE latest " + definition);
    pipeline
        .read(numbersIn)
        .map(n -> new Entry(n, "row"))
        .write(postgres().upsert("latest", Entry.class).key("id", String.class));

    assertThat(failureOf(pipeline)).hasMessageContaining(refusal);
  }

  @Test
  void aTriggerMayFillAColumnAndSayMuch() throws Exception {
    createEntries(1);
    database.execute(
        """
        ALTER TABLE entries ADD twice bigint NOT NULL;
        CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS $$
          BEGIN NEW.twice = 2 * NEW.n; RAISE NOTICE '%', NEW.text; RETURN NEW; END $$;
        CREATE TRIGGER filler BEFORE INSERT ON entries FOR EACH ROW EXECUTE FUNCTION fill()""");
    sendNumbers(0, 2_000, 1);

    runToEnd(appending(postgres().append("entries", Entry.class), n -> "x".repeat(4_000)));

    assertThat(database.number("SELECT count(*) FROM entries WHERE twice = 2 * n"))
        .isEqualTo(2_000);
  }

  @Test
  void aColumnMayWidenWhileThePipelineRunsAndOneThatGoesStopsIt() throws Exception {
    kafka.createTopic(input, 1);
    database.execute("CREATE TABLE latest (id text PRIMARY KEY, n smallint, text text)");
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(numbersIn)
        .map(n -> new Entry(n, "row"))
        .write(postgres().upsert("latest", Entry.class).key("id", String.class));
    Running running = start(pipeline);
    for (String number : List.of("1", "9000000000")) {
      kafka.send(input, "k", number);
      eventually(() -> assertThat(database.rows("SELECT n FROM latest")).containsExactly(number));
      database.execute("ALTER TABLE latest ALTER n TYPE bigint");
    }

    database.execute("ALTER TABLE latest DROP text");
    kafka.send(input, "k", "3");

    assertThat(failureOf(running))
        .hasMessageContainingAll("The sink 'latest' cannot go on", "ADD COLUMN \"text\" text");
    assertThat(status().at("/sinks/0/lastError").asText()).contains("has no column");
  }

  @Test
  void rowsOfAnEarlierVersionAreWrittenByTheirOwnLayout() throws Exception {
    record Wider(String text, long n, int more) {}
    createEntries(1);
    database.crash();
    sendNumbers(0, 5, 1);
    try (Running earlier = start(appending(postgres()))) {
      eventually(() -> assertThat(kafka.committed(name)).isEqualTo(5));
    }
    database.start();
    database.execute("ALTER TABLE entries ADD more integer DEFAULT -1");
    sendNumbers(5, 7, 1);
    pipeline
        .read(numbersIn)
        .map(n -> new Wider("new", n, 1))
        .write(postgres().append("entries", Wider.class));

    runToEnd(pipeline);

    assertThat(database.rows("SELECT n, text, more FROM entries WHERE n IN (4, 5) ORDER BY n"))
        .containsExactly("4|row 4|-1", "5|new|1");
    assertThat(entries()).isEqualTo(numbers(0, 7));
  }
}
