package dev.semel.internal.plan;

import dev.semel.internal.operator.LateRecords;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.operator.Source;
import dev.semel.internal.operator.TaskContext;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.shuffle.Combination;
import dev.semel.internal.shuffle.Combiner;
import dev.semel.internal.shuffle.Receiver;
import dev.semel.internal.shuffle.Sender;
import dev.semel.internal.steps.PlainSource;
import dev.semel.internal.time.EventTimeSpec;
import dev.semel.internal.time.TimedSource;
import java.util.ArrayList;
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
  private final Map<String, OperatorContext> senders = new LinkedHashMap<>();
  private final LateRecords late;
  private final TimerService timers;
  private final @Nullable PendingRecords pendingRecords;
  private final Runnable release = this::endOfRun;

  /** Each before all that it feeds, so that what one lets go is caught by the next. */
  private final List<Operator> operators = new ArrayList<>();

  /** {@code entered} gets a count of the records that reach each step, by its id. */
  public Chain(Stage stage, RouteMap routes, TaskContext taskContext, long[] entered) {
    late = taskContext.late;
    timers = taskContext.timers;
    pendingRecords = taskContext.pendingRecords();

    Map<Step.Exit, List<Operator>> followers = new HashMap<>();
    for (int i = stage.steps().size() - 1; i >= 0; i--) {
      Step step = stage.steps().get(i);
      names.put(step.id(), step.name());
      List<Operator> exits = new ArrayList<>();
      for (int exit = 0; exit < Step.MAX_EXITS; exit++) {
        exits.add(
            OperatorContext.fanOut(
                followers.getOrDefault(new Step.Exit(step.id(), exit), List.of())));
      }
      OperatorContext context = new OperatorContext(step.id(), exits, routes.of(step), taskContext);
      if (step.work() instanceof Step.Send send && send.shuffle().timed()) {
        senders.put(send.shuffle().topic().name(), context);
      }
      if (step.work() instanceof Step.Entry entry) {
        sources.put(entry.topic().name(), taskContext.register(source(entry, context)));
      } else {
        Operator operator = operator(step.work(), context);
        operators.add(0, operator);
        int id = step.id();
        Operator checked = taskContext.keys.before(operator, context);
        Operator counted =
            (record, value) -> {
              entered[id]++;
              checked.accept(record, value);
            };

        for (Step.Exit input : step.inputs()) {
          followers.computeIfAbsent(input, unused -> new ArrayList<>()).add(0, counted);
        }
      }
    }
  }

  private static Source source(Step.Entry entry, OperatorContext context) {
    if (entry instanceof Step.Receive receive) {
      return new Receiver(receive.shuffle(), context);
    }
    EventTimeSpec time = ((Step.Read) entry).time();
    return time == null
        ? new PlainSource(entry.topic(), context)
        : new TimedSource(entry.topic(), time, context);
  }

  private static Operator operator(Step.Work work, OperatorContext context) {
    if (work instanceof Step.Send send) {
      Combination combination = send.combination();
      return combination == null
          ? new Sender(send.shuffle(), context)
          : new Combiner(send.shuffle(), combination, context);
    }
    return ((Step.Operate) work).factory().apply(context);
  }

  public Source source(String topic) {
    return Objects.requireNonNull(sources.get(topic), topic);
  }

  /** Returns a step's name. Any thread may ask. */
  public String nameOf(int step) {
    return names.getOrDefault(step, "unknown");
  }

  /** Returns the steps that write shuffles with event time, by topic. */
  public Map<String, OperatorContext> timedSenders() {
    return senders;
  }

  public void fireNext() {
    timers.fireNext(release);
  }

  public void endOfRun() {
    operators.forEach(Operator::endOfRun);
  }

  public void beforeSavepoint() {
    operators.forEach(Operator::beforeSavepoint);
    timers.beforeSavepoint();
  }

  public void saved() {
    operators.forEach(Operator::saved);
    timers.saved();
    late.saved();
    if (pendingRecords != null) {
      pendingRecords.saved();
    }
  }

  public void rollBack() {
    operators.forEach(Operator::rollBack);
    timers.rollBack();
    late.rollBack();
    if (pendingRecords != null) {
      pendingRecords.rollBack();
    }
  }
}
