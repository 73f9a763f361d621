package dev.semel.it.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Debezium;
import dev.semel.OnFailure;
import dev.semel.Running;
import dev.semel.Table;
import dev.semel.it.TestKafka;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The real connector on a real database. */
class DebeziumTest extends DatabaseTest {
  record Note(String color) {}

  record Typed(
      String fullName,
      BigDecimal price,
      BigDecimal anyScale,
      LocalDate day,
      LocalTime clock,
      LocalDateTime local,
      Instant coarse,
      Instant zoned,
      UUID token,
      List<BigDecimal> steps,
      Note note,
      boolean active) {}

  record Line(int shop, String item) {}

  record Sale(int shop, String item, long count) {}

  record Text(String body, int n) {}

  static Stream<Map<String, String>> converters() {
    Map<String, String> bare = new HashMap<>(NO_SCHEMAS);
    bare.putAll(Map.of("decimal.handling.mode", "string", "time.precision.mode", "isostring"));
    return Stream.of(Map.of(), bare);
  }

  @ParameterizedTest
  @MethodSource("converters")
  void theUsualTypesArriveAndRowsFollowUpdatesAndDeletes(Map<String, String> settings)
      throws Exception {
    String topic =
        create(
            "typed",
            "id bigint PRIMARY KEY, full_name text, price numeric(12, 2), any_scale numeric, day date, clock time,"
                + " local timestamp, coarse timestamp(3), zoned timestamptz, token uuid, steps numeric(4, 1)[], note jsonb,"
                + " active boolean, unused bytea",
            3);
    UUID token = UUID.randomUUID();
    database.execute(
        ("INSERT INTO typed SELECT n, 'Zoë \"Z\"', -12.50, 0.12345678901234567890123, '1969-12-31', '23:59:58.000001',"
                + " '2024-02-29 01:02:03.456789', '2024-02-29 01:02:03.456', '2024-06-01 12:00:00+02', '%s', '{1.5, -2}',"
                + " '{\"color\": \"red\"}', true, 'x' FROM generate_series(1, 3) n")
            .formatted(token));
    Typed full =
        new Typed(
            "Zoë \"Z\"",
            new BigDecimal("-12.50"),
            new BigDecimal("0.12345678901234567890123"),
            LocalDate.of(1969, 12, 31),
            LocalTime.of(23, 59, 58, 1_000),
            LocalDateTime.parse("2024-02-29T01:02:03.456789"),
            Instant.parse("2024-02-29T01:02:03.456Z"),
            Instant.parse("2024-06-01T10:00:00Z"),
            token,
            List.of(new BigDecimal("1.5"), new BigDecimal("-2.0")),
            new Note("red"),
            true);
    Table<Long, Typed> rows =
        Debezium.table(pipeline, topic, Long.class, Typed.class).stored("typed");
    rows.map(Typed::toString).toFlow().rekey((id, row) -> id.toString()).write(text(output));
    capture(settings);
    Running running = start(pipeline);
    awaitRows(output, Map.of("1", full.toString(), "2", full.toString(), "3", full.toString()));

    database.execute("DELETE FROM typed WHERE id = 1; UPDATE typed SET id = 4 WHERE id = 2");
    database.execute(
        "INSERT INTO typed (id, active) VALUES (5, false); ALTER TABLE typed ADD COLUMN later int");
    database.execute(
        "UPDATE typed SET later = 1 WHERE id = 3; INSERT INTO typed (id, active) VALUES (6, false)");

    String empty =
        new Typed(null, null, null, null, null, null, null, null, null, null, null, false)
            .toString();
    awaitRows(output, Map.of("3", full.toString(), "4", full.toString(), "5", empty, "6", empty));
    var view = running.state("typed", Long.class, Typed.class);
    eventually(
        () ->
            assertThat(view.range(null, null, 10))
                .extracting(Map.Entry::getKey)
                .containsExactly(3L, 4L, 5L, 6L));
    assertThat(view.get(4L)).contains(full);
    assertThat(view.get(1L)).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("converters")
  void infinitiesKeepTheirOrderAndANullIsNotItsColumnsDefault(Map<String, String> settings)
      throws Exception {
    record Ends(Instant zoned, LocalDateTime local, LocalDate day, String region) {}
    String table = "ends" + settings.size();
    String topic =
        create(
            table,
            "id text PRIMARY KEY, zoned timestamptz, local timestamp, day date, region text DEFAULT 'EU'",
            1);
    String insert =
        "INSERT INTO "
            + table
            + " SELECT '%s' || t, t::timestamptz, t::timestamp, t::date, NULL"
            + " FROM unnest(ARRAY['infinity', '-infinity']) t";
    database.execute(insert.formatted("snapshot "));
    Debezium.table(pipeline, topic, String.class, Ends.class)
        .map(
            row ->
                IntStream.of(
                            row.zoned().atOffset(ZoneOffset.UTC).getYear(),
                            row.local().getYear(),
                            row.day().getYear())
                        .mapToObj(
                            year ->
                                year > 290_000 ? "last " : year < -290_000 ? "first " : year + " ")
                        .collect(Collectors.joining())
                    + row.region())
        .write(text(output));
    capture(settings);
    start(pipeline);
    String last = "last last last null";
    String first = "first first first null";
    awaitRows(output, Map.of("snapshot infinity", last, "snapshot -infinity", first));

    database.execute(insert.formatted("log "));

    awaitRows(
        output,
        Map.of(
            "snapshot infinity",
            last,
            "snapshot -infinity",
            first,
            "log infinity",
            last,
            "log -infinity",
            first));
  }

  @Test
  void aForeignKeyOfTwoColumnsMatchesOverTopicsOfDifferentSizes() throws Exception {
    var stock =
        Debezium.table(
            pipeline,
            create("stock", "item text, shop int, count bigint, PRIMARY KEY (item, shop)", 2),
            Line.class,
            Sale.class);
    Debezium.table(
            pipeline,
            create("sales", "id uuid PRIMARY KEY, shop int, item text, count bigint", 5),
            UUID.class,
            Sale.class)
        .joinOn(
            "stock",
            stock,
            sale -> new Line(sale.shop(), sale.item()),
            (sale, held) -> new Sale(0, sale.item(), sale.count() * held.count()))
        .groupBy(
            "items", Serdes.String(), Sale::item, Aggregate.sum(Sale::count).map(String::valueOf))
        .write(text(output));
    String sql =
        "SELECT item, SUM(s.count * h.count) FROM sales s JOIN stock h USING (item, shop) GROUP BY item";
    database.execute(
        "INSERT INTO stock SELECT 'i' || n % 7, n / 7, n FROM generate_series(0, 30) n");
    database.execute(
        "INSERT INTO sales SELECT gen_random_uuid(), n % 6, 'i' || n % 7, n FROM generate_series(0, 200) n");
    capture(NO_SCHEMAS);
    start(pipeline);
    awaitRows(output, database.query(sql));

    database.execute(
        "DELETE FROM stock WHERE item = 'i3'; UPDATE stock SET count = -count WHERE shop = 1");
    database.execute(
        "UPDATE sales SET shop = 0 WHERE count % 4 = 0; DELETE FROM sales WHERE count > 150");

    awaitRows(output, database.query(sql));
    assertThat(kafka.config(output, "cleanup.policy")).isEqualTo("compact");
  }

  @Test
  void aLargeValueThatTheDatabaseLeavesOutIsABadRecordAndATruncationAStop() throws Exception {
    String topic = create("texts", "id text PRIMARY KEY, body text, n int", 1);
    database.execute(
        "ALTER TABLE texts ALTER body SET STORAGE EXTERNAL; INSERT INTO texts VALUES ('a', repeat('x', 9000), 1)");
    Debezium.table(pipeline.onFailure(OnFailure.deadLetter()), topic, String.class, Text.class)
        .map(row -> row.body().length() + " " + row.n())
        .write(text(output));
    capture(Map.of("skipped.operations", "none"));
    Running running = start(pipeline);
    awaitRows(output, Map.of("a", "9000 1"));

    database.execute("UPDATE texts SET n = 2");
    database.execute("ALTER TABLE texts REPLICA IDENTITY FULL; UPDATE texts SET n = 3");
    awaitRows(output, Map.of("a", "9000 3"));
    assertThat(kafka.values(output)).containsExactly("9000 1", "9000 3");
    assertThat(kafka.read(name + "-dead-letters"))
        .singleElement()
        .satisfies(
            dead ->
                assertThat(TestKafka.header(dead, "semel.cause"))
                    .contains("body", "REPLICA IDENTITY FULL"));

    database.execute("TRUNCATE texts");
    assertThat(failureOf(running)).hasMessageContainingAll("truncates", "--reset-state");
  }
}
