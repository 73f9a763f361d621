package dev.semel.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.semel.Aggregate;
import dev.semel.BadRecordException;
import dev.semel.Flow;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.SemelException;
import dev.semel.Table;
import dev.semel.Topic;
import dev.semel.testing.SimulatedTest;
import dev.semel.testing.Simulation;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What authors describe, and the text that it gives. The tests against a server read that back. */
class MappingTest {
  private static final Postgres DATABASE = Postgres.at("jdbc:postgresql://127.0.0.1:1/none");
  private static final Topic<String, String> IN = Topic.json("in", String.class);

  record Line(String text, long placedAt) {}

  record LineKey(int shop, BigDecimal item) {}

  static class Base<T> {
    static int shared;
    T id;
  }

  static final class Bean extends Base<Long> {
    private final Optional<String> note = Optional.empty();
    transient int cached;

    Optional<String> note() {
      return note;
    }
  }

  private final Pipeline job = Pipeline.named("job");

  private Flow<String, Line> lines() {
    return job.read(IN).map(text -> text == null ? null : new Line(text, 7));
  }

  private static Map<String, String> row(String... texts) {
    Map<String, String> row = new HashMap<>();
    for (int i = 0; i < texts.length; i += 2) {
      row.put(texts[i], texts[i + 1]);
    }
    return row;
  }

  @SimulatedTest(faultSchedules = 5)
  void aTableIsFollowedWithNoDatabase(Simulation simulation) {
    job.table(IN)
        .groupBy("counts", Serdes.String(), text -> text, Aggregate.count())
        .write(
            DATABASE.upsert("sales.counts", Long.class).key("word", String.class).value("times"));

    simulation.start(job).send(IN, "a", "gone").send(IN, "b", "x\t\\N\n").send(IN, "a", "x\t\\N\n");

    assertThat(simulation.rows("sales.counts"))
        .containsExactly(row("word", "x\t\\N\n", "times", "2"));
    assertThatThrownBy(() -> simulation.rows("counts")).hasMessageContaining("[sales.counts]");
  }

  @Test
  void fieldsGoToColumnsInSnakeCaseUnlessTheyAreRenamedOrLeftOut() {
    var lines = lines();
    lines.write(DATABASE.append("plain", Line.class));
    lines.write(
        DATABASE
            .append("other", Line.class)
            .column("text", "Body")
            .without("placedAt")
            .key("id", String.class));
    Bean bean = new Bean();
    bean.id = 5L;
    lines.map(line -> bean).write(DATABASE.append("beans", Bean.class));
    Simulation simulation = Simulation.withoutFaults().start(job).send(IN, "k", "é");

    assertThat(simulation.rows("plain")).containsExactly(row("text", "é", "placed_at", "7"));
    assertThat(simulation.rows("other")).containsExactly(row("id", "k", "Body", "é"));
    assertThat(simulation.rows("beans"))
        .containsExactly(row("id", "5", "note", bean.note().orElse(null)));
  }

  @Test
  void equalNumbersAreOneKey() {
    lines()
        .keyBy(line -> new LineKey(1, new BigDecimal(line.text)))
        .write(DATABASE.upsert("lines", Line.class).key(LineKey.class).partitions(7));
    Simulation simulation =
        Simulation.withoutFaults().start(job).send(IN, "k", "100").send(IN, "k", "100.00");

    assertThat(simulation.rows("lines"))
        .containsExactly(row("shop", "1", "item", "100", "text", "100.00", "placed_at", "7"));
  }

  static Stream<Arguments> badRecords() {
    var append = DATABASE.append("t", Line.class);
    var upsert = DATABASE.upsert("t", Line.class);
    return Stream.of(
        arguments(append, "k", "secret\0", "column text has the character NUL"),
        arguments(append, "k", "secret\uD83D", "half of a surrogate pair"),
        arguments(append, "k", null, "a tombstone, which cannot be appended"),
        arguments(upsert.key("id", String.class), null, "secret", "no key for the column id"),
        arguments(
            upsert.key("text", String.class),
            "k",
            "secret",
            "its field text differs from its key"));
  }

  @ParameterizedTest(name = "{3}")
  @MethodSource("badRecords")
  void aRecordThatNoTableCouldHoldIsADeadLetter(
      PostgresSink<? super String, Line> sink, String key, String text, String cause) {
    job.read(IN)
        .map(unused -> text == null ? null : new Line(text, 1))
        .write(sink)
        .onFailure(OnFailure.deadLetter());
    Simulation simulation = Simulation.withoutFaults().start(job).send(IN, key, "any");

    assertThat(simulation.deadLetters().get(0).headers().lastHeader("semel.cause").value())
        .asString(UTF_8)
        .contains(cause)
        .doesNotContain("secret");
    assertThat(simulation.rows("t")).isEmpty();
  }

  @SimulatedTest(faultSchedules = 3)
  void aRefusedRowStopsThePipelineAndFollowsOnceItsTableIsMended(Simulation simulation) {
    lines().write(DATABASE.append("t", Line.class).without("placedAt"));
    simulation.start(job).refuseRows("t", row -> row.get("text").equals("b"));

    assertThatThrownBy(
            () -> simulation.send(IN, "k", "a").send(IN, "k", "b").send(IN, "k", "c").rows("t"))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContainingAll(
            "refuses the row",
            "made of the record at topic in",
            "offset 1",
            "semel sink job --to job--t-outbox:");

    assertThat(simulation.refuseRows("t", row -> false).restart().rows("t"))
        .containsExactly(row("text", "a"), row("text", "b"), row("text", "c"));
  }

  @Test
  void rejectsCountTowardTheCeilingOfDeadLetters() {
    job.onFailure(OnFailure.deadLetter()).maxDeadLetters(0, 2);
    lines().write(DATABASE.append("t", Line.class));
    Simulation simulation = Simulation.withoutFaults().start(job).refuseRows("t", row -> true);

    assertThat(simulation.send(IN, "k", "a").send(IN, "k", "b").rejects("t")).hasSize(2);
    assertThatThrownBy(() -> simulation.send(IN, "k", "c").rejects("t"))
        .hasMessageContaining("raise maxDeadLetters");
  }

  static Stream<Arguments> mistakes() {
    var append = DATABASE.append("t", Line.class);
    return Stream.of(
        arguments(DATABASE.upsert("t", Line.class), "needs the columns of the records' key"),
        arguments(DATABASE.append("t", String.class), "value(\"COLUMN\")"),
        arguments(append.without("txt"), "no field 'txt', only [text, placedAt]"),
        arguments(append.column("text", "placedAt"), "two fields for the column"),
        arguments(append.column("text", "x".repeat(64)), "1 to 63 bytes"),
        arguments(DATABASE.append("two words", Line.class), "unless named(...) gives it another"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("mistakes")
  void aMistakeIsRefusedAsThePipelineIsDescribed(PostgresSink<Object, Object> sink, String words) {
    assertThatThrownBy(() -> lines().write(sink))
        .isInstanceOf(SemelException.class)
        .hasMessageContaining(words);
  }

  @Test
  void soAreTwoSinksOfOneNameAndAnAppendOfATable() {
    var sink = DATABASE.append("t", String.class).value("text");
    Table<String, String> table = job.table(IN);
    table.toFlow().write(sink);

    assertThatThrownBy(() -> table.toFlow().write(sink))
        .hasMessageContaining("Two sinks are named 't'");
    assertThatThrownBy(() -> table.write(sink.named("u"))).hasMessageContaining("Use an upsert");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgres://ada:hunter2@127.0.0.1/db",
        "jdbc:postgresql://ada:hunter2@127.0.0.1/db",
        "jdbc:postgresql://127.0.0.1/db;password=hunter2",
        "jdbc:postgresql://127.0.0.1/db&password=hunter2",
        "jdbc:postgresql://127.0.0.1?password=hunter2",
        "jdbc:postgresql://127.0.0.1:99999/db?password=hunter2",
        "jdbc:postgresql://127.0.0.1/a/b?password=hunter2",
        "jdbc:postgresql://127.0.0.1/db?password=hunter2%"
      })
  void aBadUrlIsRefusedAndItsPasswordIsNowhere(String url) {
    ByteArrayOutputStream logged = new ByteArrayOutputStream();
    StreamHandler handler = new StreamHandler(logged, new SimpleFormatter());
    java.util.logging.Logger root = java.util.logging.Logger.getLogger("");
    root.addHandler(handler);
    try {
      assertThatThrownBy(() -> Postgres.at(url))
          .hasMessageContaining("jdbc:postgresql://HOST")
          .hasMessageNotContaining("hunter2")
          .hasNoCause();
    } finally {
      handler.flush();
      root.removeHandler(handler);
    }
    assertThat(logged.toString(UTF_8)).doesNotContain("hunter2");
  }
}
