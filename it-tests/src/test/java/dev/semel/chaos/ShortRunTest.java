package dev.semel.chaos;

import static dev.semel.chaos.workload.Finding.Kind.DUPLICATE;
import static dev.semel.chaos.workload.Finding.Kind.LOSS;
import static dev.semel.chaos.workload.Finding.Kind.STALL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.cluster.Cluster;
import dev.semel.chaos.cluster.Flavor;
import dev.semel.chaos.proxy.Step;
import dev.semel.chaos.proxy.Trap;
import dev.semel.chaos.rig.Fault;
import dev.semel.chaos.rig.Protocol;
import dev.semel.chaos.rig.RandomFaults;
import dev.semel.chaos.rig.Worker;
import dev.semel.chaos.workload.Report;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The part of the suite that every build runs. */
@Order(1)
class ShortRunTest extends ChaosTest {
  private static final long SEED = Long.getLong("semel.chaos.seed", 1);

  @AfterAll
  static void leaveTheProcessorsToOtherTests() {
    Cluster.closeShared();
  }

  /** Each protocol gets half of the kinds. */
  @ParameterizedTest
  @EnumSource
  void randomFaultsLoseAndDoubleNothing(Protocol protocol) {
    setUp(Flavor.CURRENT, protocol);
    List<Fault> deck = RandomFaults.shuffled(new Random(SEED));
    var faults = new RandomFaults(rig, SEED + protocol.name().length());

    int half = deck.size() / 2;
    (protocol == Protocol.CLASSIC ? deck.subList(half, deck.size()) : deck.subList(0, half))
        .forEach(faults::strike);

    Report report = rig.assertExact();
    assertThat(report.abortedRecords()).isPositive();
    System.out.println("Seed " + SEED + ", " + protocol + ": " + faults.struck() + ". " + report);
  }

  @Test
  void theCheckerFindsDuplicatesUnderAtLeastOnce() {
    Report report = killAt(Step.PLAIN_OFFSETS, "at_least_once");

    assertThat(report.kinds())
        .as(report.toString())
        .contains(DUPLICATE)
        .doesNotContain(LOSS, STALL);
  }

  @Test
  void theCheckerFindsLossUnderAtMostOnce() {
    Report report = killAt(Step.RECORDS, "at_most_once");

    assertThat(report.kinds())
        .as(report.toString())
        .contains(LOSS)
        .doesNotContain(DUPLICATE, STALL);
  }

  private Report killAt(Step step, String guarantee) {
    setUp(Flavor.CURRENT, Protocol.CLASSIC);
    rig.set("processing.guarantee", guarantee);
    Worker a = rig.run("a");
    Trap trap = rig.hold(a, step);
    a.kill();
    trap.cut();
    a.start();
    rig.awaitProgress();
    history.stopFlow();
    rig.awaitCaughtUp();
    // At most once, the last records are still to be sent when their offsets are committed.
    a.stop();
    return rig.finish();
  }
}
