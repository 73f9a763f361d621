package dev.semel.chaos;

import dev.semel.chaos.cluster.Flavor;
import dev.semel.chaos.rig.Protocol;
import dev.semel.chaos.rig.RandomFaults;
import dev.semel.chaos.timed.Timed;
import java.util.Random;
import org.junit.jupiter.api.Tag;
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
    strikeAndCheck(protocol);
  }

  private void strikeAndCheck(Protocol protocol) {
    Random random = new Random(SEED + protocol.name().length());
    var faults = new RandomFaults(rig, random.nextLong());
    RandomFaults.shuffled(random).forEach(faults::strike);
    System.out.println(
        "Seed " + SEED + ", " + protocol + ": " + faults.struck() + ". " + rig.assertExact());
  }
}
