package dev.semel.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.rig.Fault;
import dev.semel.chaos.rig.RandomFaults;
import dev.semel.chaos.workload.Report;
import java.time.Duration;
import java.util.Iterator;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;

/** Random faults for half of {@code semel.chaos.minutes} under each protocol. */
class LongRunTest extends ScenarioTest {
  private static final long SEED =
      Long.getLong("semel.chaos.seed", ThreadLocalRandom.current().nextLong(1_000_000));
  private static final Duration LENGTH =
      Duration.ofMinutes(Integer.getInteger("semel.chaos.minutes", 30)).dividedBy(2);

  @Test
  void randomFaultsLoseAndDoubleNothing() {
    String title = "Seed %d, %s, %d s".formatted(SEED, protocol, LENGTH.toSeconds());
    System.out.println(title + " of random faults begin.");
    rig.note(title);
    Random random = new Random(SEED + protocol.name().length());
    var faults = new RandomFaults(rig, random.nextLong());

    long end = System.nanoTime() + LENGTH.toNanos();
    Iterator<Fault> deck = RandomFaults.shuffled(random).iterator();
    while (System.nanoTime() - end < 0) {
      if (!deck.hasNext()) {
        deck = RandomFaults.shuffled(random).iterator();
      }
      faults.strike(deck.next());
    }

    Report report = rig.assertExact();
    assertThat(report.abortedRecords()).isPositive();
    System.out.println(title + ": " + faults.struck() + ". " + report);
  }
}
