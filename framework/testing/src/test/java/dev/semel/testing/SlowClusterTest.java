package dev.semel.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.internal.sim.kafka.Bandwidth;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Backlogs on clusters that are slow to take records. All times are simulated. */
class SlowClusterTest {
  private static final Topic<String, String> IN = text("in");
  private static final Topic<String, String> OUT = text("out");
  private static final Topic<String, Long> COUNTS = Topic.json("counts", Long.class);
  private static final String KILOBYTE = "x".repeat(1_000);
  private static final int KEYS = 10;

  private final Simulation simulation =
      Simulation.withoutFaults().set("transaction.timeout.ms", 20_000);

  private static Topic<String, String> text(String name) {
    return Topic.of(name, Serdes.String(), Serdes.String());
  }

  private static Pipeline copyingAndCounting() {
    Pipeline job = Pipeline.named("job");
    var input = job.read(IN);
    input.write(OUT);
    input.aggregate("count", Aggregate.count()).write(COUNTS);
    return job;
  }

  private static Bandwidth bandwidthOf(Simulation simulation) {
    return Insider.simulator(simulation).kafka().bandwidth;
  }

  private static void sendKilobytes(Simulation simulation, int count) {
    for (int n = 0; n < count; n++) {
      simulation.send(IN, "k" + n % KEYS, KILOBYTE);
    }
  }

  /** Commits what has been sent, and returns the seconds that it took. */
  private double settle() {
    Duration before = Insider.simulator(simulation).elapsed();
    Insider.simulator(simulation).settle();
    return Insider.simulator(simulation).elapsed().minus(before).toMillis() / 1e3;
  }

  private static void assertExact(Simulation simulation, int records) {
    assertThat(simulation.records(OUT).size()).isEqualTo(records);
    for (int key = 0; key < KEYS; key++) {
      assertThat(simulation.values(COUNTS, "k" + key))
          .as(simulation::toString)
          .isEqualTo(LongStream.rangeClosed(1, records / KEYS).boxed().toList());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBacklogGoesAtTheRateOfAQuotaOrALinkAndIsSentOnce(boolean quota) {
    simulation.start(copyingAndCounting());
    if (quota) {
      bandwidthOf(simulation).setQuota(200_000);
    } else {
      bandwidthOf(simulation).setLink(200_000, Duration.ofMillis(5));
    }
    sendKilobytes(simulation, 20_000);

    assertThat(settle()).isLessThan(100 / 0.8);
    assertExact(simulation, 20_000);
    assertThat(bandwidthOf(simulation).sentBytes()).isBetween(20_000_000L, 21_000_000L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"exactly_once", "at_least_once"})
  void anEpochThatOutlastsItsTimeIsNotSentAgain(String guarantee) {
    simulation.set("processing.guarantee", guarantee).start(copyingAndCounting());
    bandwidthOf(simulation).setQuota(10_000);
    sendKilobytes(simulation, 2_000);

    assertThat(settle()).isLessThan(200 / 0.8);
    // One epoch of the first size is half a megabyte.
    assertThat(bandwidthOf(simulation).sentBytes()).isBetween(2_100_000L, 2_700_000L);
    if (guarantee.equals("exactly_once")) {
      assertExact(simulation, 2_000);
    } else {
      assertThat(simulation.records(OUT)).hasSizeBetween(2_000, 2_600);
    }
  }

  @Test
  void epochsShrinkWhenAQuotaComesAndGrowWhenItGoes() {
    simulation.start(copyingAndCounting());
    sendKilobytes(simulation, 10_000);
    settle();

    bandwidthOf(simulation).setQuota(100_000);
    sendKilobytes(simulation, 10_000);
    assertThat(settle()).isLessThan(100 / 0.8);

    // At the size that suited the quota, this would be 200 commits and 20 seconds.
    bandwidthOf(simulation).setQuota(Bandwidth.UNLIMITED);
    bandwidthOf(simulation).setLink(Bandwidth.UNLIMITED, Duration.ofMillis(100));
    sendKilobytes(simulation, 20_000);
    assertThat(settle()).isLessThan(10);
    assertExact(simulation, 40_000);
  }

  @Test
  void slowRoundTripsDoNotKeepEpochsSmall() {
    simulation.start(copyingAndCounting());
    sendKilobytes(simulation, 100);
    settle();
    bandwidthOf(simulation).setLink(Bandwidth.UNLIMITED, Duration.ofSeconds(5));
    sendKilobytes(simulation, 20_000);

    // The least epochs would take 2,000 commits.
    assertThat(settle() / 5).isLessThan(40);
    assertExact(simulation, 20_100);
  }

  @Test
  void oneRecordWhoseResultsOutlastATransactionGetsALongerOne() {
    Pipeline job = Pipeline.named("job");
    job.read(IN)
        .flatMap(count -> Collections.nCopies(Integer.parseInt(count), KILOBYTE))
        .write(OUT);
    simulation.start(job);
    bandwidthOf(simulation).setLink(50_000, Duration.ZERO);
    List.of("1", "1500", "1", "1500", "1").forEach(count -> simulation.send(IN, "a", count));

    assertThat(simulation.records(OUT)).hasSize(3_003);
  }

  @Test
  void resultsThatOutlastTheLongestTransactionStopThePipeline() {
    Pipeline job = Pipeline.named("job");
    job.read(IN)
        .flatMap(count -> Collections.nCopies(Integer.parseInt(count), KILOBYTE))
        .write(OUT);
    simulation.start(job);
    bandwidthOf(simulation).setLongestTransaction(Duration.ofSeconds(40));
    bandwidthOf(simulation).setLink(50_000, Duration.ZERO);
    simulation.send(IN, "a", "2500");

    assertThatThrownBy(this::settle)
        .hasMessageContainingAll("The results of one record in in-", "40 s", "max.timeout.ms");
  }

  @Test
  void epochsThatAreDoneAgainInPartsCountOnceUnderOtherFaults() {
    LongStream.rangeClosed(1, 20)
        .parallel()
        .forEach(
            seed -> {
              var faulty = Simulation.withFaults(seed).start(copyingAndCounting());
              bandwidthOf(faulty).setLink(8_000, Duration.ZERO);
              sendKilobytes(faulty, 400);
              assertExact(faulty, 400);
            });
  }

  @Test
  void theLeastIntervalBoundsTheCommitsOfATrickle() {
    Pipeline job = Pipeline.named("job");
    job.read(IN).write(OUT);
    simulation.set("commit.min.interval.ms", 5_000).start(job);
    for (int n = 0; n < 10; n++) {
      simulation.send(IN, "a", "one");
      assertThat(settle()).isBetween(4.5, 5.5);
    }
    assertThat(simulation.records(OUT)).hasSize(10);
  }
}
