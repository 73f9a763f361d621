package dev.semel.internal.failure;

import dev.semel.internal.model.CauseChain;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A pipeline's rules for failures. Immutable.
 *
 * @param ofSteps by step id. They come before the pipeline's, and the first that matches holds
 * @param deadShare the share of records that may be dead letters for good
 * @param deadBurst how many dead letters a task may have beyond that share
 */
public record Policies(
    List<Rule> ofPipeline, Map<Integer, List<Rule>> ofSteps, double deadShare, int deadBurst) {
  /** Stands for no ceiling on dead letters. */
  public static final int ANY_BURST = Integer.MAX_VALUE;

  public Rule ruleFor(int step, Throwable failure) {
    for (List<Rule> rules : List.of(ofSteps.getOrDefault(step, List.of()), ofPipeline)) {
      for (Rule rule : rules) {
        if (CauseChain.find(rule.type(), failure) != null) {
          return rule;
        }
      }
    }
    return Rule.STOP;
  }

  public boolean mayRetry(int step) {
    return rulesOf(step).anyMatch(rule -> rule.retries() > 0);
  }

  public boolean mayDeadLetter(int step) {
    return rulesOf(step).anyMatch(Rule::deadLetter);
  }

  private Stream<Rule> rulesOf(int step) {
    return Stream.concat(ofPipeline.stream(), ofSteps.getOrDefault(step, List.of()).stream());
  }

  public boolean anyDeadLetters() {
    return Stream.concat(ofPipeline.stream(), ofSteps.values().stream().flatMap(List::stream))
        .anyMatch(Rule::deadLetter);
  }
}
