package dev.semel.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.BadRecordException;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** The test kit, as an author uses it. */
class SimulationTest {
  private static final Topic<String, Long> PAYMENTS = Topic.json("payments", Long.class);
  private static final Topic<String, Long> BALANCES = Topic.json("balances", Long.class);
  private static final State<ValueState<Long>> BALANCE = State.json("balance", Long.class, 0L);

  private static Pipeline ledger() {
    Pipeline ledger = Pipeline.named("ledger");
    ledger
        .read(PAYMENTS)
        .mapWithState(
            BALANCE,
            (cents, balance) -> {
              balance.set(balance.get() + cents);
              return balance.get();
            })
        .write(BALANCES);
    return ledger;
  }

  @SimulatedTest(faultSchedules = 100)
  void booksEachPaymentOnce(Simulation simulation) {
    simulation
        .start(ledger())
        .send(PAYMENTS, "ada", 5L)
        .send(PAYMENTS, "bob", 1L)
        .send(PAYMENTS, "ada", 7L);

    assertThat(simulation.values(BALANCES, "ada")).containsExactly(5L, 12L);
    long balance = simulation.state(BALANCE, PAYMENTS, "ada", ValueState::get);
    assertThat(balance).isEqualTo(12);
  }

  @Test
  void faultsExposeStateThatIsKeptOutsideSemel() {
    int wrong = 0;
    for (long seed = 1; seed <= 100; seed++) {
      long[] counter = {0};
      Pipeline counting = Pipeline.named("counting");
      counting.read(PAYMENTS).map(cents -> ++counter[0]).write(BALANCES);
      var simulation =
          Simulation.withFaults(seed)
              .start(counting)
              .send(PAYMENTS, "ada", 0L)
              .send(PAYMENTS, "ada", 0L);
      wrong += simulation.values(BALANCES, "ada").equals(List.of(1L, 2L)) ? 0 : 1;
    }

    assertThat(wrong)
        .as("schedules that caught it, with only two records to work with")
        .isGreaterThan(5);
  }

  @SimulatedTest
  void spreadsKeysOverPartitionsAndDatesRecordsByItsClock(Simulation simulation) {
    simulation.partitions(2).start(ledger());
    List.of("a", "b", "c", "d", "e", "f").forEach(key -> simulation.send(PAYMENTS, key, 1L));
    simulation.advance(Duration.ofHours(2));
    List<Header> headers = List.of(new RecordHeader("trace", new byte[] {1}));
    simulation.send(PAYMENTS, new ProducerRecord<>("payments", 1, "late", 1L, headers));

    var records = simulation.records(BALANCES);

    assertThat(records).extracting(record -> record.partition()).containsOnly(0, 1);
    assertThat(records)
        .filteredOn(record -> record.key().equals("late"))
        .singleElement()
        .satisfies(
            record -> {
              assertThat(Instant.ofEpochMilli(record.timestamp()))
                  .isEqualTo("2025-01-01T02:00:00Z");
              assertThat(record.headers()).containsExactlyElementsOf(headers);
            });
  }

  @SimulatedTest(faultSchedules = 20)
  void aBadRecordStopsItAsItWouldForReal(Simulation simulation) {
    simulation
        .start(ledger())
        .send(Topic.of("payments", Serdes.String(), Serdes.String()), "ada", "1.5");

    assertThatThrownBy(() -> simulation.records(BALANCES))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("cannot be decoded");
  }

  @SimulatedTest
  void mistakesInTheTestAreNamed(Simulation simulation) {
    assertThatThrownBy(() -> simulation.send(PAYMENTS, "ada", 1L))
        .hasMessageContaining("start(pipeline) first");
    simulation.start(ledger());

    assertThatThrownBy(() -> simulation.send(BALANCES, "ada", 1L))
        .hasMessageContaining("reads [payments], not balances");
    assertThatThrownBy(
            () ->
                simulation.state(
                    State.json("other", Long.class, 0L), PAYMENTS, "ada", ValueState::get))
        .hasMessageContaining("no state named 'other'");
    assertThatThrownBy(() -> simulation.records(Topic.json("balance", Long.class)))
        .hasMessageContaining("writes [balances], not balance.");
    assertThat(simulation.records(BALANCES)).isEmpty();
    assertThat(simulation.deadLetters()).isEmpty();
  }

  @SimulatedTest
  void aTopicThatARouteHasNotPickedIsEmpty(Simulation simulation) {
    var refunds = Topic.json("refunds", Long.class);
    Pipeline sorter = Pipeline.named("sorter");
    sorter.read(PAYMENTS).route(cents -> cents < 0 ? refunds : BALANCES);
    simulation.start(sorter).send(PAYMENTS, "ada", 5L);

    assertThat(simulation.values(BALANCES, "ada")).containsExactly(5L);
    assertThat(simulation.records(refunds)).isEmpty();
  }
}
