package dev.semel.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Debezium;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Change events that cannot be read. The real connector's are in the tests against brokers. */
class DebeziumEventsTest {
  record Row(BigDecimal price, Instant at) {}

  record HalfKey(int shop) {}

  private static final Topic<String, String> EVENTS =
      Topic.of("db.t", Serdes.String(), Serdes.String());
  private static final Topic<String, String> OUT = Topic.json("out", String.class);

  private static Simulation reading(Class<?> keyType) {
    Pipeline pipeline = Pipeline.named("job").onFailure(OnFailure.deadLetter());
    Debezium.table(pipeline, "db.t", keyType, Row.class)
        .map(Row::toString)
        .toFlow()
        .rekey((key, row) -> "" + key)
        .write(OUT);
    return Simulation.withoutFaults().start(pipeline);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"id":1}          | {"op":"c","after":{"price":"BOI="}}        | price,decimal.handling.mode=string
          {"id":1}          | {"op":"c","after":{"at":1700000000}}       | column 'at',unknown unit,isostring
          {"id":1}          | {"op":"c","after":{"price":"NAN"}}         | price,not a finite number
          {"id":1}          | {"price":1}                                | not a change event,Pipeline.table
          {"id":1}          | secret text                                | JsonConverter
                            | {"op":"c","after":{}}                      | no key,primary key
          {"id":1,"shop":2} | {"op":"c","after":{}}                      | not one column
          {"id":"secret"}   | {"op":"c","after":{}}                      | cannot be decoded
          """)
  void aBadEventIsADeadLetterThatNamesItsCause(String key, String value, String words) {
    Simulation simulation = reading(Long.class).send(EVENTS, key, value);

    assertThat(simulation.deadLetters().get(0).headers().lastHeader("semel.cause").value())
        .asString(UTF_8)
        .contains(words.split(",", -1))
        .doesNotContain("secret");
    assertThat(simulation.records(OUT)).isEmpty();
  }

  @Test
  void aKeyTypeThatLacksAColumnIsRefused() {
    Simulation simulation =
        reading(HalfKey.class)
            .send(EVENTS, "{\"shop\":1,\"item\":2}", "{\"op\":\"c\",\"after\":{}}");

    assertThat(simulation.deadLetters().get(0).headers().lastHeader("semel.cause").value())
        .asString(UTF_8)
        .contains("column 'item'");
  }

  @Test
  void aRedrivenEventDoesNotBringBackADeletedRow() {
    AtomicBoolean mended = new AtomicBoolean();
    Pipeline pipeline = Pipeline.named("job").onFailure(OnFailure.deadLetter());
    Debezium.table(pipeline, "db.t", String.class, Row.class)
        .map(row -> "" + 1 / (mended.get() ? 1 : 0))
        .write(OUT);
    Simulation simulation = Simulation.withoutFaults().start(pipeline);
    for (String key : List.of("gone", "kept")) {
      simulation.send(EVENTS, "{\"id\":\"" + key + "\"}", "{\"op\":\"c\",\"after\":{}}");
    }
    assertThat(
            simulation
                .send(EVENTS, "{\"id\":\"gone\"}", "{\"op\":\"d\",\"after\":null}")
                .deadLetters())
        .hasSize(2);

    mended.set(true);

    assertThat(TableTest.rowsOf(simulation.redrive(), OUT)).isEqualTo(Map.of("kept", "1"));
  }

  @Test
  void aKeyTypeWithAFieldTooManyIsRefused() {
    record WideKey(int shop, String item) {}
    Simulation simulation =
        reading(WideKey.class).send(EVENTS, "{\"shop\":1}", "{\"op\":\"c\",\"after\":{}}");

    assertThat(simulation.deadLetters().get(0).headers().lastHeader("semel.cause").value())
        .asString(UTF_8)
        .contains("[item, shop]", "fewer columns");
  }

  @Test
  void topicsWithLongNamesThatEndAlikeAreRead() {
    Pipeline pipeline = Pipeline.named("job");
    List<String> topics = List.of("a" + ".t".repeat(80), "b" + ".t".repeat(80));
    topics.forEach(
        topic ->
            Debezium.table(pipeline, topic, String.class, Row.class).map(row -> "seen").write(OUT));
    Simulation simulation = Simulation.withoutFaults().start(pipeline);
    for (String topic : topics) {
      simulation.send(
          Topic.of(topic, Serdes.String(), Serdes.String()),
          "{\"id\":\"" + topic.charAt(0) + "\"}",
          "{\"op\":\"c\",\"after\":{}}");
    }

    assertThat(TableTest.rowsOf(simulation, OUT)).containsOnlyKeys("a", "b");
  }

  private static final String PLAIN_KEY = "{\"id\":1}";
  private static final String KEY_WITH_SCHEMA =
      "{\"schema\":{\"type\":\"struct\"},\"payload\":{\"id\":1}}";

  private static Simulation send(
      Simulation simulation, int partition, long seconds, String key, String price) {
    String event = "{\"op\":\"u\",\"after\":{\"price\":\"" + price + "\"}}";
    simulation
        .send(EVENTS, new ProducerRecord<>("db.t", partition, 1_000 * seconds, key, event))
        .records(OUT);
    return simulation;
  }

  @Test
  void theFormOfKeysMayChangeWhileThePipelineKeepsUp() {
    Simulation simulation = send(reading(Long.class), 0, 1, PLAIN_KEY, "1");
    send(simulation, 1, 2, KEY_WITH_SCHEMA, "2");
    send(simulation, 0, 3, PLAIN_KEY, "3");

    assertThat(simulation.values(OUT, "1")).hasSize(3).last().asString().contains("price=3");
    assertThat(simulation.records(OUT).get(0).headers().lastHeader("semel.key-form")).isNull();
  }

  @Test
  void anEventInAnEarlierFormThatComesLaterStopsThePipeline() {
    Simulation simulation = send(reading(Long.class), 1, 2, KEY_WITH_SCHEMA, "2").restart();

    assertThatThrownBy(() -> send(simulation, 0, 1, PLAIN_KEY, "1"))
        .hasMessageContainingAll(
            "changed how it writes the keys of db.t", "new snapshot", "--table db.t");
  }
}
