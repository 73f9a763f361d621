package dev.semel.generator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Flow;
import dev.semel.generator.steps.CallStep;
import dev.semel.generator.steps.Catalogue;
import dev.semel.generator.steps.ReadStep;
import dev.semel.generator.steps.WriteStep;
import dev.semel.internal.sim.Seeds;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RandomPipelinesTest {
  private static final int USUAL_SEEDS = 300;

  /** Returns the seeds that {@code -Dsemel.pipelines} names: one, or a range such as 1-20000. */
  static Seeds seeds(int usual) {
    String range = System.getProperty("semel.pipelines");
    if (range == null) {
      return Seeds.usual(usual);
    }
    String[] ends = range.split("-", 2);
    return Seeds.askedFor(Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]));
  }

  @Test
  void everyPipelineCommitsWhatTheInterpreterSays() {
    assertAllAgree(seeds(USUAL_SEEDS).firstTier());
  }

  @Test
  @Tag("slow")
  void soDoThoseOfTheOtherSeeds() {
    assertAllAgree(seeds(USUAL_SEEDS).secondTier());
  }

  private static void assertAllAgree(LongStream seeds) {
    Map<Long, Finding> findings = Collections.synchronizedMap(new TreeMap<>());
    seeds.forEach(
        seed -> Trial.run(Generator.caseOf(seed)).ifPresent(found -> findings.put(seed, found)));

    if (!findings.isEmpty()) {
      long first = findings.keySet().iterator().next();
      throw new AssertionError(
          "The seeds %s differ. Run one alone with -Dsemel.pipelines=N. The seed %d shrinks to this:\n%s"
              .formatted(findings.keySet(), first, Shrinker.shrink(findings.get(first))));
    }
  }

  /** A kind of step that is always found unfit would be tested by nothing. */
  @Test
  void theUsualSeedsHaveEveryKindOfStepAndOfResult() {
    Catalogue catalogue = new Catalogue(new Dice(1));
    List<Case> cases = LongStream.rangeClosed(1, USUAL_SEEDS).mapToObj(Generator::caseOf).toList();
    List<Expected> results = cases.stream().map(Interpreter::run).toList();

    assertThat(kindsOf(cases.stream().flatMap(one -> one.nodes().stream()).map(Node::step)))
        .containsAll(kindsOf(Stream.generate(catalogue::run).limit(10_000).flatMap(List::stream)));
    assertThat(results).filteredOn(one -> !one.late.isEmpty()).hasSizeGreaterThan(USUAL_SEEDS / 10);
    assertThat(results).filteredOn(one -> !one.dead.isEmpty()).hasSizeGreaterThan(USUAL_SEEDS / 10);
    assertThat(results).filteredOn(one -> !one.due.isEmpty()).hasSizeGreaterThan(USUAL_SEEDS / 2);
  }

  private static Set<String> kindsOf(Stream<Step> steps) {
    return steps.map(step -> step.getClass().getSimpleName()).collect(Collectors.toSet());
  }

  /** It is meant to pass all on, and loses one value. */
  private record LeakStep(String lost) implements Step {
    @Override
    public Flow<String, String> build(Wiring at) {
      return at.in().filter(value -> !lost.equals(value));
    }

    @Override
    public void accept(Meaning at, Item item) {
      at.emit(item);
    }
  }

  @Test
  void aLostRecordIsFoundAndShrunkToItself() {
    Trouble flaky = new Trouble(2, "xx", 0, false);
    List<Node> nodes =
        List.of(
            new Node("a", new ReadStep(ReadStep.Clock.FIELD, 0), List.of(), Trouble.NONE),
            new Node("leak", new LeakStep("a@7"), List.of("a"), Trouble.NONE),
            new Node("call", new CallStep(CallStep.Form.ASYNC, 4), List.of("leak"), flaky),
            new Node("out", new WriteStep(false), List.of("call"), flaky));
    List<Sent> input =
        IntStream.range(0, 20)
            .mapToObj(time -> new Sent("a", "k" + time % 3, "a@" + time, time, false))
            .toList();
    Case leaky = new Case(nodes, input, 3, new Case.Retries(1, 0), OptionalLong.of(1));

    assertThat(Shrinker.shrink(Trial.run(leaky).orElseThrow()))
        .hasToString(
            """
            Steps, with Retries[waitMillis=1, ofBad=0]:
              a = ReadStep[clock=FIELD, disorder=0]
              leak = LeakStep[lost=a@7] of a
              out = WriteStep[routed=false] of leak
            Input, over 1 partition(s):
              [0] a: k1=a@7
            No faults
            OUTPUT: the key k1 of out
              expected [a@7 at 7 stamped 7]
              found    []""");
  }
}
