package dev.semel.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.calls.Calls;
import dev.semel.chaos.cluster.Flavor;
import dev.semel.chaos.rig.Fault;
import dev.semel.chaos.rig.Protocol;
import dev.semel.chaos.rig.RandomFaults;
import dev.semel.chaos.rig.Worker;
import dev.semel.chaos.shop.Shopping;
import dev.semel.chaos.timed.Timed;
import dev.semel.harness.Child;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each kind of random fault once, on pipelines other than the usual one. */
@Tag("chaos")
class WorkloadsTest extends ChaosTest {
  private static final long SEED = Long.getLong("semel.chaos.seed", 1);

  @ParameterizedTest
  @EnumSource
  void windowsJoinsAndTimersBehindShuffles(Protocol protocol) {
    setUp(Flavor.CURRENT, protocol, Timed::new);
    var faults = new RandomFaults(rig, SEED + protocol.name().length());

    RandomFaults.shuffled(new Random(SEED)).forEach(faults::strike);

    check(protocol, faults);
  }

  @ParameterizedTest
  @EnumSource
  void theShopsTables(Protocol protocol) {
    setUp(Flavor.CURRENT, protocol, Shopping::new);
    var faults = new RandomFaults(rig, SEED + protocol.name().length());

    RandomFaults.shuffled(new Random(SEED)).forEach(faults::strike);

    check(protocol, faults);
  }

  @ParameterizedTest
  @EnumSource
  void callsRetriesDeadLettersAndRedrives(Protocol protocol) {
    Calls calls = setUp(Flavor.CURRENT, protocol, Calls::new);
    var faults = new RandomFaults(rig, SEED + protocol.name().length());
    List<Fault> deck = RandomFaults.shuffled(new Random(SEED));
    deck.subList(0, deck.size() / 2).forEach(faults::strike);
    faults.strike(Fault.KILL_IN_COMMIT);

    calls.mend();
    for (Fault fault : deck.subList(deck.size() / 2, deck.size())) {
      Child redrive = rig.semel("redrive", "--step", "service", "--execute");
      faults.strike(fault);
      redrive.kill();
    }
    calls.stopFlow();
    rig.await(
        "every number to be served",
        () ->
            rig.semel("redrive", "--step", "service", "--execute").awaitExit() == 0
                && calls.allServed());

    assertThat(calls.refused()).isPositive();
    assertThat(calls.repeats()).as("calls that a fault made repeat").isPositive();
    System.out.println(calls.refused() + " redriven, and " + calls.repeats() + " calls repeated.");
    check(protocol, faults);
  }

  @ParameterizedTest
  @EnumSource
  void storesThatComeFromSnapshots(Protocol protocol, @TempDir Path snapshots) {
    setUp(Flavor.CURRENT, protocol);
    rig.set("state.snapshots.uri", snapshots.toUri());
    rig.set("state.snapshots.interval.ms", 500);
    var faults = new RandomFaults(rig, SEED + protocol.name().length());
    RandomFaults.shuffled(new Random(SEED)).forEach(faults::strike);

    Worker last = rig.running().get(0);
    rig.running().forEach(Worker::kill);
    last.disk().lose();
    last.start().awaitLog("from a snapshot");

    check(protocol, faults);
  }

  private void check(Protocol protocol, RandomFaults faults) {
    System.out.println(
        "Seed " + SEED + ", " + protocol + ": " + faults.struck() + ". " + rig.assertExact());
  }
}
