package dev.semel.internal.plan;

import dev.semel.internal.operator.Cursor;
import dev.semel.internal.operator.Destination;
import dev.semel.internal.operator.Holding;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.Source;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.state.TaskState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A stage's operators, built and joined up for one task. */
public final class Chain {
  private final Map<String, Source> sources = new HashMap<>();
  private final Map<Integer, String> names = new HashMap<>();

  /** Each before all that it feeds, so that what one lets go is caught by the next. */
  private final List<Operator> operators = new ArrayList<>();

  public Chain(
      Stage stage,
      Cursor cursor,
      Holding holding,
      @Nullable TaskState state,
      Destination destination) {
    Map<Step.Exit, List<Operator>> followers = new HashMap<>();
    for (int i = stage.steps().size() - 1; i >= 0; i--) {
      Step step = stage.steps().get(i);
      names.put(step.id(), step.name());
      List<Operator> exits = new ArrayList<>();
      for (int exit = 0; exit < Step.MAX_EXITS; exit++) {
        exits.add(Wiring.fanOut(followers.getOrDefault(new Step.Exit(step.id(), exit), List.of())));
      }
      Wiring wiring = new Wiring(step.id(), cursor, holding, exits, state, destination);
      if (step.work() instanceof Step.Read read) {
        sources.put(read.topic().name(), new Source(read.topic(), wiring));
      } else if (step.work() instanceof Step.Operate work) {
        Operator operator = work.factory().apply(wiring);
        operators.add(0, operator);
        for (Step.Exit input : step.inputs()) {
          followers.computeIfAbsent(input, unused -> new ArrayList<>()).add(0, operator);
        }
      }
    }
  }

  public Source source(String topic) {
    return Objects.requireNonNull(sources.get(topic), topic);
  }

  /** Returns a step's name. Any thread may ask. */
  public String nameOf(int step) {
    return names.getOrDefault(step, "unknown");
  }

  public void endOfRun() {
    operators.forEach(Operator::endOfRun);
  }

  public void beforeCut() {
    operators.forEach(Operator::beforeCut);
  }

  public void discard() {
    operators.forEach(Operator::discard);
  }
}
