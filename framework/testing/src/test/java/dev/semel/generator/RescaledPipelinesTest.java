package dev.semel.generator;

import dev.semel.generator.steps.ShuffleStep;
import dev.semel.internal.sim.Rescaler;
import dev.semel.internal.sim.Seeds;
import dev.semel.testing.Simulation;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random pipelines that are rescaled on the way must commit what the interpreter says, which knows
 * of no rescale.
 */
class RescaledPipelinesTest {
  private static final int USUAL_SEEDS = 150;

  private static Seeds seeds() {
    return RandomPipelinesTest.seeds(USUAL_SEEDS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"4 12", "12 4", "4 6 5"})
  void stagesBehindShufflesTakeAnyCount(String counts) {
    assertAllAgree(seeds().firstTier(), counts);
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"4 12", "12 4", "4 6 5"})
  void soDoThoseOfTheOtherSeeds(String counts) {
    assertAllAgree(seeds().secondTier(), counts);
  }

  private static void assertAllAgree(LongStream seeds, String text) {
    List<Integer> counts = Stream.of(text.split(" ", -1)).map(Integer::valueOf).toList();
    List<Consumer<Simulation>> rescales =
        counts.stream()
            .skip(1)
            .<Consumer<Simulation>>map(
                tasks -> simulation -> new Rescaler(simulation).rescaleBehindShuffles(tasks))
            .toList();
    assertAllAgree(seeds, seed -> shuffled(seed, counts.get(0)), rescales);
  }

  @Test
  void stagesThatReadTheirTopicsAreMultiplied() {
    assertAllAgree(
        seeds().firstTier(),
        RescaledPipelinesTest::indifferent,
        List.of(simulation -> new Rescaler(simulation).growSources(12)));
  }

  private static void assertAllAgree(
      LongStream seeds, LongFunction<Case> cases, List<Consumer<Simulation>> rescales) {
    Map<Long, Finding> findings = Collections.synchronizedMap(new TreeMap<>());
    seeds.forEach(
        seed ->
            Trial.run(cases.apply(seed), rescales).ifPresent(found -> findings.put(seed, found)));
    if (!findings.isEmpty()) {
      throw new AssertionError(
          "The seeds %s differ. Run one alone with -Dsemel.pipelines=N. The first gives:\n%s"
              .formatted(findings.keySet(), findings.values().iterator().next()));
    }
  }

  /** Returns a case with a shuffle. */
  private static Case shuffled(long seed, int partitions) {
    return firstFit(
        seed,
        partitions,
        one -> one.nodes().stream().anyMatch(node -> node.step() instanceof ShuffleStep));
  }

  /**
   * Returns a case whose result is the same with 4 partitions and with 12. Each partition has its
   * own watermark, so many have no such result.
   */
  private static Case indifferent(long seed) {
    return firstFit(
        seed,
        4,
        one -> {
          Expected few = Interpreter.run(one);
          Expected many = Interpreter.run(one.withPartitions(12));
          return few.late.isEmpty() && few.output.toString().equals(many.output.toString());
        });
  }

  private static Case firstFit(long seed, int partitions, Predicate<Case> wanted) {
    for (long next = seed * 1_000; ; next++) {
      Case made = Generator.caseOf(next);
      Case one =
          made.withPartitions(partitions)
              .withNodes(made.nodes().stream().map(RescaledPipelinesTest::withoutCount).toList());
      try {
        Interpreter.run(one);
        if (wanted.test(one)) {
          return one;
        }
      } catch (Unfit e) {
        // It has no one right result with so many partitions.
      }
    }
  }

  /** A count in the code would have to change with each rescale. */
  private static Node withoutCount(Node node) {
    return node.step() instanceof ShuffleStep
        ? new Node(node.name(), new ShuffleStep(0), node.inputs(), node.trouble())
        : node;
  }
}
