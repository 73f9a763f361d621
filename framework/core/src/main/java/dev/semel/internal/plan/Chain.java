package dev.semel.internal.plan;

import dev.semel.internal.operator.Alarms;
import dev.semel.internal.operator.LateRecords;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.PlainSource;
import dev.semel.internal.operator.Source;
import dev.semel.internal.operator.WaitingRoom;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.operator.Workshop;
import dev.semel.internal.shuffle.Combination;
import dev.semel.internal.shuffle.Combiner;
import dev.semel.internal.shuffle.Receiver;
import dev.semel.internal.shuffle.Sender;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.time.EventTimeSpec;
import dev.semel.internal.time.TimedSource;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A stage's operators, built and joined up for one task. */
public final class Chain {
  private final Map<String, Source> sources = new HashMap<>();
  private final Map<Integer, String> names = new HashMap<>();
  private final Map<String, Wiring> senders = new LinkedHashMap<>();
  private final LateRecords late;
  private final Alarms alarms;
  private final @Nullable WaitingRoom room;
  private final Runnable release = this::endOfRun;

  /** Each before all that it feeds, so that what one lets go is caught by the next. */
  private final List<Operator> operators = new ArrayList<>();

  /** {@code entered} gets a count of the records that reach each step, by its id. */
  public Chain(Stage stage, RouteMap routes, Workshop shop, long[] entered) {
    late = shop.late;
    alarms = shop.alarms;
    room = shop.room();
    noteTimingMatters(stage, shop);
    Map<Step.Exit, List<Operator>> followers = new HashMap<>();
    for (int i = stage.steps().size() - 1; i >= 0; i--) {
      Step step = stage.steps().get(i);
      names.put(step.id(), step.name());
      List<Operator> exits = new ArrayList<>();
      for (int exit = 0; exit < Step.MAX_EXITS; exit++) {
        exits.add(Wiring.fanOut(followers.getOrDefault(new Step.Exit(step.id(), exit), List.of())));
      }
      Wiring wiring = new Wiring(step.id(), exits, routes.of(step), shop);
      if (step.work() instanceof Step.Send send && send.shuffle().timed()) {
        senders.put(send.shuffle().topic().name(), wiring);
      }
      if (step.work() instanceof Step.Entry entry) {
        sources.put(entry.topic().name(), shop.register(source(entry, wiring)));
      } else {
        Operator operator = operator(step.work(), wiring);
        operators.add(0, operator);
        int id = step.id();
        Operator checked = shop.keys.before(operator, wiring);
        Operator counted =
            (item, value) -> {
              entered[id]++;
              checked.accept(item, value);
            };

        for (Step.Exit input : step.inputs()) {
          followers.computeIfAbsent(input, unused -> new ArrayList<>()).add(0, counted);
        }
      }
    }
  }

  /**
   * What follows state, a table or a commit's end may come of other records, or in another shape,
   * after a crash.
   */
  private static void noteTimingMatters(Stage stage, Workshop shop) {
    BitSet sources = new BitSet();
    for (Step step : stage.steps()) {
      boolean after = step.inputs().stream().anyMatch(input -> sources.get(input.step()));
      if (after) {
        shop.noteTimingMatters(step.id());
      }
      sources.set(
          step.id(),
          after
              || (step.work() instanceof Step.Operate work
                  && (work.coalesces()
                      || !work.tables().isEmpty()
                      || work.states().stream()
                          .anyMatch(state -> !state.kind().equals(StateSpec.CALLS)))));
    }
  }

  private static Source source(Step.Entry entry, Wiring wiring) {
    if (entry instanceof Step.Receive receive) {
      return new Receiver(receive.shuffle(), wiring);
    }
    EventTimeSpec time = ((Step.Read) entry).time();
    return time == null
        ? new PlainSource(entry.topic(), wiring)
        : new TimedSource(entry.topic(), time, wiring);
  }

  private static Operator operator(Step.Work work, Wiring wiring) {
    if (work instanceof Step.Send send) {
      Combination combination = send.combination();
      return combination == null
          ? new Sender(send.shuffle(), wiring)
          : new Combiner(send.shuffle(), combination, wiring);
    }
    return ((Step.Operate) work).factory().apply(wiring);
  }

  public Source source(String topic) {
    return Objects.requireNonNull(sources.get(topic), topic);
  }

  /** Returns a step's name. Any thread may ask. */
  public String nameOf(int step) {
    return names.getOrDefault(step, "unknown");
  }

  /** Returns the steps that write shuffles with event time, by topic. */
  public Map<String, Wiring> timedSenders() {
    return senders;
  }

  public void fireNext() {
    alarms.fireNext(release);
  }

  public void endOfRun() {
    operators.forEach(Operator::endOfRun);
  }

  public void beforeCut() {
    operators.forEach(Operator::beforeCut);
    alarms.store();
  }

  public void saved() {
    operators.forEach(Operator::saved);
    alarms.saved();
    late.saved();
    if (room != null) {
      room.saved();
    }
  }

  public void discard() {
    operators.forEach(Operator::discard);
    alarms.discard();
    late.discard();
    if (room != null) {
      room.discard();
    }
  }
}
