package dev.semel.generator;

import static org.assertj.core.api.Assertions.assertThat;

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
}
