package dev.semel.internal.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.testing.Simulation;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SeedsTest {
  @Test
  void everySeedGivesTheResultOfARunWithoutFaults() {
    Seeds.dividedBy(1).firstTier().forEach(new Scenario());
  }

  @Test
  @Tag("slow")
  void soDoTheOtherSeeds() {
    Seeds.dividedBy(1).secondTier().forEach(new Scenario());
  }

  @Test
  void aCommitThatOutlastsItsHandOverIsFenced() {
    Seeds.dividedBy(50).firstTier().forEach(new HandOverScenario());
  }

  @Test
  @Tag("slow")
  void soItIsWithTheOtherSeeds() {
    Seeds.dividedBy(50).secondTier().forEach(new HandOverScenario());
  }

  @Test
  void eachRowOfASinkStandsOnce() {
    Seeds.dividedBy(5).firstTier().forEach(new SinkScenario());
  }

  @Test
  @Tag("slow")
  void soItDoesWithTheOtherSeeds() {
    Seeds.dividedBy(5).secondTier().forEach(new SinkScenario());
  }

  @Test
  void aSeedAlwaysGivesTheSameRun() {
    List<String> traces = new ArrayList<>();
    for (long seed : new long[] {7, 7, 8}) {
      Simulation simulation = Simulation.withFaults(seed);
      Scenario.run(simulation, new Random(1));
      traces.add(simulation.toString().lines().skip(1).toList().toString());
    }

    assertThat(traces.get(0)).isEqualTo(traces.get(1)).isNotEqualTo(traces.get(2));
  }

  @Test
  void atLeastOnceDoublesRecordsButLosesNone() {
    assertThat(deviationsUnder("at_least_once")).containsExactly("doubled");
  }

  @Test
  void atMostOnceLosesRecordsButDoublesNone() {
    assertThat(deviationsUnder("at_most_once")).containsExactly("lost");
  }

  /** Under at_least_once, a kill in the middle of an epoch's changes left a list with holes. */
  @Test
  void aListIsRefusedWithoutTransactions() {
    var simulation = Simulation.withoutFaults().set("processing.guarantee", "at_least_once");

    assertThatThrownBy(() -> simulation.start(Scenario.pipeline()))
        .hasMessageContaining("'recent' needs");
  }

  private static Set<String> deviationsUnder(String guarantee) {
    Set<String> deviations = new TreeSet<>();
    for (long seed = 1; seed <= 100; seed++) {
      Pipeline pipeline = Pipeline.named("job");
      pipeline.read(Scenario.RAW).write(Scenario.COPIES);
      pipeline.read(Scenario.EVENTS).aggregate("count", Aggregate.count());
      var simulation =
          Simulation.withFaults(seed).set("processing.guarantee", guarantee).start(pipeline);
      LongStream.range(0, 100)
          .forEach(
              n ->
                  simulation
                      .send(Scenario.RAW, "k" + n % 5, n)
                      .send(Scenario.EVENTS, "k" + n % 5, n));
      List<Long> copies =
          simulation.records(Scenario.COPIES).stream().map(record -> record.value()).toList();
      int distinct = Set.copyOf(copies).size();
      if (distinct < 100) {
        deviations.add("lost");
      }
      if (distinct < copies.size()) {
        deviations.add("doubled");
      }
    }
    return deviations;
  }
}
