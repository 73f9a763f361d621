package dev.semel.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.BadRecordException;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serdes;

/** A simulation meets stored state as a restart or a new version would. */
class RestartTest {
  private static final Topic<String, Long> PAYMENTS = Topic.json("payments", Long.class);
  private static final Topic<String, Long> REFUNDS = Topic.json("refunds", Long.class);
  private static final Topic<String, Long> BALANCES = Topic.json("balances", Long.class);
  private static final State<ValueState<Long>> BALANCE = State.json("balance", Long.class, 0L);

  record Account(long cents, int payments) {}

  private static Pipeline ledger(State<ValueState<Long>> state, UnaryOperator<Long> check) {
    Pipeline ledger = Pipeline.named("ledger");
    ledger
        .read(PAYMENTS)
        .map(check)
        .mapWithState(
            state,
            (cents, balance) -> {
              balance.set(balance.get() + cents);
              return balance.get();
            })
        .write(BALANCES);
    return ledger;
  }

  private static Pipeline ledger(State<ValueState<Long>> state) {
    return ledger(state, cents -> cents);
  }

  private static State<ValueState<Long>> storedInOneByte(Deserializer<Long> reader) {
    return State.value(
        "balance", Serdes.serdeFrom((topic, cents) -> new byte[] {cents.byteValue()}, reader), 0L);
  }

  @SimulatedTest
  void aSerdeThatLosesDataShowsAfterACommit(Simulation simulation) {
    simulation.start(ledger(storedInOneByte((topic, bytes) -> (long) bytes[0])));
    assertThat(simulation.send(PAYMENTS, "ada", 261L).values(BALANCES, "ada"))
        .containsExactly(261L);

    assertThat(simulation.send(PAYMENTS, "ada", 1L).values(BALANCES, "ada"))
        .containsExactly(261L, 6L);
  }

  @SimulatedTest(faultSchedules = 5)
  void aSerdeThatCannotReadItsOwnBytesStopsTheTest(Simulation simulation) {
    simulation.start(ledger(storedInOneByte((topic, bytes) -> (long) bytes[bytes[0]])));

    assertThatThrownBy(() -> simulation.send(PAYMENTS, "ada", 5L).records(BALANCES))
        .isInstanceOf(SemelException.class)
        .hasMessageContaining("'balance' cannot be decoded");
  }

  @SimulatedTest(faultSchedules = 50)
  void aRestartGoesOnFromWhatIsStored(Simulation simulation) {
    simulation.start(ledger(BALANCE)).send(PAYMENTS, "ada", 5L).restart().restart();

    assertThat(simulation.send(PAYMENTS, "ada", 7L).values(BALANCES, "ada"))
        .containsExactly(5L, 12L);
  }

  @SimulatedTest(faultSchedules = 50)
  void aSecondVersionMigratesTheStateAndReadsANewInput(Simulation simulation) {
    var accounts = State.json("balance", Account.class, new Account(0, 0));
    Pipeline second = Pipeline.named("ledger");
    second.migrateState("balance", 1, Json.serde(Long.class), cents -> new Account(cents, 1));
    second
        .read(PAYMENTS)
        .mapWithState(
            accounts,
            (cents, account) -> {
              account.set(new Account(account.get().cents() + cents, account.get().payments() + 1));
              return account.get().cents();
            })
        .write(BALANCES);
    second.read(REFUNDS).write(BALANCES);

    simulation.start(ledger(BALANCE)).send(PAYMENTS, "ada", 5L).deploy(second);
    simulation.send(PAYMENTS, "ada", 7L).send(REFUNDS, "bob", 1L);

    assertThat(simulation.values(BALANCES, "ada")).containsExactly(5L, 12L);
    assertThat(simulation.values(BALANCES, "bob")).containsExactly(1L);
    Account stored = simulation.state(accounts, PAYMENTS, "ada", ValueState::get);
    assertThat(stored).isEqualTo(new Account(12, 2));
  }

  @SimulatedTest(faultSchedules = 20)
  void aVersionThatWouldOrphanStateIsRefusedAndAnotherCanFollow(Simulation simulation) {
    var renamed = State.json("total", Long.class, 0L);
    simulation.start(ledger(BALANCE)).send(PAYMENTS, "ada", 5L);

    assertThatThrownBy(() -> simulation.deploy(ledger(renamed)))
        .isInstanceOf(SemelException.class)
        .hasMessageContaining("renameState");
    simulation.deploy(ledger(renamed).renameState("balance", "total")).send(PAYMENTS, "ada", 7L);

    assertThat(simulation.values(BALANCES, "ada")).containsExactly(5L, 12L);
  }

  @SimulatedTest(faultSchedules = 20)
  void aMendedVersionGoesOnWhereABadRecordStoppedTheFirst(Simulation simulation) {
    simulation.start(ledger(BALANCE, cents -> cents * cents / cents));
    simulation.send(PAYMENTS, "ada", 5L).send(PAYMENTS, "ada", 0L).send(PAYMENTS, "ada", 7L);

    assertThatThrownBy(simulation::restart).isInstanceOf(BadRecordException.class);
    assertThatThrownBy(() -> simulation.restart().records(BALANCES))
        .isInstanceOf(BadRecordException.class);

    assertThat(simulation.deploy(ledger(BALANCE)).values(BALANCES, "ada"))
        .containsExactly(5L, 5L, 12L);
  }

  @SimulatedTest
  void mistakesInTheTestAreNamed(Simulation simulation) {
    assertThatThrownBy(simulation::restart).hasMessageContaining("start(pipeline) first");
    simulation.start(ledger(BALANCE));

    assertThatThrownBy(() -> simulation.deploy(Pipeline.named("other")))
        .hasMessageContaining("must have that name, not other");
    assertThatThrownBy(() -> simulation.endInput().restart()).hasMessageContaining("been ended");
  }
}
