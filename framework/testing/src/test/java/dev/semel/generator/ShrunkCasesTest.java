package dev.semel.generator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.generator.steps.CallStep;
import dev.semel.generator.steps.Expiry;
import dev.semel.generator.steps.Fold;
import dev.semel.generator.steps.ReadStep;
import dev.semel.generator.steps.SilenceStep;
import dev.semel.generator.steps.WindowStep;
import dev.semel.generator.steps.WriteStep;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

/**
 * Findings that are easier to keep as the cases that they shrank to than to tell in other words.
 */
class ShrunkCasesTest {
  private static Node node(String name, Step step, String input) {
    return new Node(name, step, List.of(input), Trouble.NONE);
  }

  private static Sent sent(String key, String name, long time) {
    return new Sent("a", key, name + "@" + time, time, false);
  }

  /**
   * The last record is behind, and sets a timer in each step for the moment at which k2's waits.
   */
  @Test
  void aTimerThatWaitsLetsNoOtherKeysTimerPassAnEarlierStepsOfTheSameTime() {
    Expiry never = new Expiry(0);
    List<Node> nodes =
        List.of(
            new Node("a", new ReadStep(ReadStep.Clock.FIELD, 45), List.of(), Trouble.NONE),
            node("Silence2", new SilenceStep(10, false, true, false, never), "a"),
            node("Silence3", new SilenceStep(25, false, false, false, never), "Silence2"),
            node(
                    "Window5",
                    new WindowStep(new WindowStep.Hopping(35, 1), Fold.NUMBERS, true),
                    "Silence3")
                .withTrouble(new Trouble(1, "xx", 0, false)),
            node("Write7", new WriteStep(false), "Window5"));
    List<Sent> input =
        List.of(sent("k2", "a6", 928), sent("k0", "a10", 1009), sent("k1", "a11", 918));

    assertThat(Trial.run(new Case(nodes, input, 1, new Case.Retries(300, 2), OptionalLong.empty())))
        .isEmpty();
  }

  /** Two records that are behind wait for their calls when the first step's overdue timer fires. */
  @Test
  void anOverdueTimersCallHurriesNoEarlierCallPastALaterStepsTimer() {
    Expiry never = new Expiry(0);
    List<Node> nodes =
        List.of(
            new Node("a", new ReadStep(ReadStep.Clock.FIELD, 0), List.of(), Trouble.NONE),
            node("first", new SilenceStep(25, false, true, false, never), "a"),
            node("call", new CallStep(CallStep.Form.ASYNC, 100), "first"),
            node("second", new SilenceStep(5, true, true, false, never), "call"),
            node("out", new WriteStep(false), "second"));
    List<Sent> input = List.of(sent("k", "a", 1438), sent("k", "b", 1413), sent("k", "c", 1402));

    assertThat(Trial.run(new Case(nodes, input, 1, new Case.Retries(1, 0), OptionalLong.empty())))
        .isEmpty();
  }

  /**
   * The last record's time is found in a retry. It is bad, and must still let the timers repeat.
   */
  @Test
  void aDeadLetterWhoseTimeWasFoundInARetryMovesTheWatermark() {
    List<Node> nodes =
        List.of(
            new Node(
                "a",
                new ReadStep(ReadStep.Clock.FIELD, 45),
                List.of(),
                new Trouble(1, "xxxx", 0, false)),
            node("Silence1", new SilenceStep(5, true, true, true, new Expiry(0)), "a")
                .withTrouble(new Trouble(0, "", 14, false)),
            node("Write7", new WriteStep(false), "Silence1"));
    List<Sent> input =
        List.of(sent("k0", "a13", 924), sent("k0", "a14", 934), sent("k0", "a22", 1186));

    assertThat(Trial.run(new Case(nodes, input, 1, new Case.Retries(300, 1), OptionalLong.empty())))
        .isEmpty();
  }
}
