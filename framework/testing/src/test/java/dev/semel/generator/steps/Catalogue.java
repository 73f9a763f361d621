package dev.semel.generator.steps;

import dev.semel.generator.Dice;
import dev.semel.generator.Sink;
import dev.semel.generator.Step;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/**
 * Every kind of step, alone or in the runs in which it is most telling, and how often to try it.
 */
public final class Catalogue {
  private final Dice dice;
  private final List<Supplier<List<Step>>> runs = new ArrayList<>();

  public Catalogue(Dice dice) {
    this.dice = dice;
    add(3, () -> List.of(new MapStep()));
    add(1, () -> List.of(new FilterStep()));
    add(2, () -> List.of(new FlatMapStep(dice.toss())));
    add(1, () -> List.of(new LabelStep()));
    add(2, () -> List.of(new BranchStep()));
    add(4, () -> List.of(new MergeStep()));
    add(2, () -> List.of(new BatchStep()));
    add(1, () -> List.of(new LookupStep(dice.toss())));
    add(1, () -> List.of(keyBy()));
    add(2, () -> List.of(shuffle()));
    add(2, () -> List.of(keyBy(), shuffle()));
    add(2, () -> List.of(keyBy(), shuffle(), new SortStep()));
    add(1, () -> List.of(keyBy(), shuffle(), window()));
    add(6, () -> List.of(call()));
    add(4, () -> List.of(new StateStep(dice.oneOf(StateStep.Form.class), expiry())));
    add(2, () -> List.of(new AggregateStep(fold())));
    add(3, () -> List.of(new DeduplicateStep(1 + dice.below(4), dice.span())));
    add(2, () -> List.of(new SortStep()));
    add(6, () -> List.of(silence()));
    add(3, () -> List.of(new SortStep(), silence()));
    add(2, () -> List.of(call(), silence()));
    add(3, () -> List.of(new BucketStep(dice.span())));
    add(5, () -> List.of(window()));
    add(4, () -> List.of(new IntervalJoinStep(dice.span() - 5, dice.span() - 5, dice.toss())));
    add(2, () -> List.of(new IntervalJoinStep(dice.span() - 5, dice.span() - 5, true, true)));
    add(2, () -> List.of(new SlidingStep(dice.span(), fold())));
    add(5, () -> List.of(new AsOfJoinStep(dice.toss())));
    add(3, () -> List.of(new EverJoinStep()));
    add(2, () -> List.of(new FirstJoinStep()));
    add(2, () -> List.of(sink()));
  }

  private void add(int weight, Supplier<List<Step>> run) {
    runs.addAll(Collections.nCopies(weight, run));
  }

  /** Returns steps of which each is to follow the one before. */
  public List<Step> run() {
    return dice.oneOf(runs).get();
  }

  public Sink sink() {
    return switch (dice.below(12)) {
      case 0 -> new LatestStep();
      case 1 -> new TotalStep(fold());
      case 2 -> new ReminderStep();
      case 3, 4 -> new TableStep(dice.oneOf(TableStep.Form.class));
      default -> new WriteStep(dice.oneIn(5));
    };
  }

  private Step keyBy() {
    return new KeyByStep(1 + dice.below(4));
  }

  private Step shuffle() {
    return new ShuffleStep(dice.oneIn(4) ? 1 + dice.below(3) : 0);
  }

  private Step call() {
    return new CallStep(dice.oneOf(CallStep.Form.class), dice.oneOf(List.of(1, 4, 100)));
  }

  private Step silence() {
    return new SilenceStep(dice.span() - 5, !dice.oneIn(3), dice.toss(), dice.oneIn(3), expiry());
  }

  private Step window() {
    boolean early = dice.oneIn(4);
    return switch (dice.below(8)) {
      case 0 ->
          new WindowStep(
              new WindowStep.Calendar(
                  dice.oneOf(List.of(ChronoUnit.DAYS, ChronoUnit.WEEKS, ChronoUnit.MONTHS))),
              fold(),
              early);
      case 1, 2 -> new SessionStep(dice.span(), fold(), early);
      case 3, 4 ->
          new WindowStep(new WindowStep.Hopping(dice.span(), 2 + dice.below(3)), fold(), early);
      default -> new WindowStep(new WindowStep.Hopping(dice.span(), 1), fold(), early);
    };
  }

  private Fold fold() {
    return dice.oneOf(Fold.class);
  }

  private Expiry expiry() {
    return new Expiry(dice.oneIn(3) ? dice.span() : 0);
  }
}
