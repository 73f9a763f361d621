package dev.semel.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Only a key's latest row in a lookup table counts, and a bad one fails only those who need it. */
class LookupRowsTest {
  private static final Topic<String, String> ORDERS = Topic.json("orders", String.class);
  private static final Topic<String, Long> PRICES = Topic.json("prices", Long.class);
  private static final Topic<String, String> MISTYPED = Topic.json("prices", String.class);
  private static final Topic<String, String> BILLS = Topic.json("bills", String.class);

  private static Pipeline billing() {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(ORDERS)
        .leftLookup(PRICES, item -> item, (item, price) -> item + " " + price)
        .write(BILLS);
    return pipeline;
  }

  private static List<String> bills(Simulation simulation) {
    return simulation.records(BILLS).stream().map(ConsumerRecord::value).toList();
  }

  @SimulatedTest(faultSchedules = 3)
  void aRowThatWasCorrectedOrDeletedDoesNoHarm(Simulation simulation) {
    simulation.partitions(1).start(billing());
    simulation.send(MISTYPED, "tea", "3O").send(MISTYPED, "jam", "l2");
    simulation.send(PRICES, "egg", 5L).send(ORDERS, "o", "egg");
    assertThat(bills(simulation)).containsExactly("egg 5");

    simulation.send(PRICES, "tea", 30L).send(PRICES, "jam", null).send(ORDERS, "o", "tea");
    simulation.restart().send(ORDERS, "o", "tea").send(ORDERS, "o", "jam");

    assertThat(bills(simulation)).containsExactly("egg 5", "tea 30", "tea 30", "jam null");
  }

  @Test
  void withoutAPolicyARecordThatNeedsABadRowStopsThePipelineUntilThatIsCorrected() {
    var simulation = Simulation.withoutFaults().partitions(1).start(billing());
    simulation.send(PRICES, "tea", 20L).send(MISTYPED, "tea", "3O").send(ORDERS, "o", "tea");

    assertThatThrownBy(() -> bills(simulation))
        .hasMessageContainingAll(
            "orders", "lookup table", "prices", "offset 1", "Write the row again");

    simulation.send(PRICES, "tea", 30L).restart();
    assertThat(bills(simulation)).containsExactly("tea 30");
  }

  @SimulatedTest(faultSchedules = 3)
  void withDeadLettersItIsKeptForARedrive(Simulation simulation) {
    simulation.partitions(1).start(billing().onFailure(OnFailure.deadLetter()));
    simulation.send(PRICES, "tea", 20L).send(MISTYPED, "tea", "3O").send(PRICES, "egg", 5L);
    simulation.send(ORDERS, "o", "tea").send(ORDERS, "o", "egg");
    assertThat(bills(simulation)).containsExactly("egg 5");
    assertThat(simulation.deadLetters())
        .extracting(letter -> new String(letter.value(), UTF_8))
        .containsExactly("\"tea\"");

    simulation.send(PRICES, "tea", 30L).redrive();

    assertThat(bills(simulation)).containsExactly("egg 5", "tea 30");
  }

  @Test
  void aRowWithNoKeyIsPassedOverUnlessNoRowHasOne() {
    var simulation = Simulation.withoutFaults().partitions(1).start(billing());
    simulation.send(PRICES, null, 30L).send(ORDERS, "o", "tea");
    assertThatThrownBy(() -> bills(simulation)).hasMessageContainingAll("prices", "no key");

    simulation.send(PRICES, "tea", 30L).restart().send(ORDERS, "o", "jam");

    assertThat(bills(simulation)).containsExactly("tea 30", "jam null");
  }

  @Test
  void aRowWhoseKeyCannotBeReadFailsOnlyTheRecordsThatFindNoRow() {
    Topic<Id, Long> byId = Topic.of("prices", Json.serde(Id.class), Json.serde(Long.class));
    Pipeline pipeline = Pipeline.named("job").onFailure(OnFailure.deadLetter());
    pipeline
        .read(ORDERS)
        .leftLookup(byId, Id::new, (item, price) -> item + " " + price)
        .write(BILLS);
    var simulation = Simulation.withoutFaults().partitions(1).start(pipeline);
    simulation.send(PRICES, "{item:tea", 30L).send(byId, new Id("egg"), 5L);
    simulation.send(ORDERS, "o", "tea").send(ORDERS, "o", "egg");
    assertThat(bills(simulation)).containsExactly("egg 5");
    assertThat(simulation.deadLetters()).hasSize(1);

    simulation.send(PRICES, "{item:tea", null).redrive();

    assertThat(bills(simulation)).containsExactly("egg 5", "tea null");
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(longs = 30)
  void aRowIsNotPassedOverBecauseItsKeysSerdeWasDown(@Nullable Long price) {
    AtomicBoolean down = new AtomicBoolean();
    Serde<String> remote =
        Serdes.serdeFrom(
            (topic, key) -> key.getBytes(UTF_8),
            (topic, bytes) -> {
              if (down.get()) {
                throw new IllegalStateException("The registry gives no answer.");
              }
              return new String(bytes, UTF_8);
            });
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(ORDERS)
        .leftLookup(
            Topic.of("prices", remote, Json.serde(Long.class)),
            item -> item,
            (item, found) -> item + " " + found)
        .write(BILLS);
    var simulation = Simulation.withoutFaults().partitions(1).start(pipeline);
    simulation.send(PRICES, "tea", 20L).send(ORDERS, "o", "tea");
    assertThat(bills(simulation)).containsExactly("tea 20");

    down.set(true);
    simulation.send(PRICES, "tea", price).advance(Duration.ofSeconds(5));
    down.set(false);
    simulation.send(ORDERS, "o", "tea");

    assertThatThrownBy(() -> bills(simulation))
        .hasMessageContainingAll("prices", "offset 1", "Start the pipeline again");
    assertThat(bills(simulation.restart())).containsExactly("tea 20", "tea " + price);
  }

  record Id(String item) {}
}
