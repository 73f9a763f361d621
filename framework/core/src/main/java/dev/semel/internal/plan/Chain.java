package dev.semel.internal.plan;

import dev.semel.internal.model.SavepointParticipant;
import dev.semel.internal.operator.Links;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.Source;
import dev.semel.internal.operator.TaskContext;
import dev.semel.internal.operator.TwoInputOperator;
import dev.semel.internal.shuffle.Combination;
import dev.semel.internal.shuffle.Combiner;
import dev.semel.internal.shuffle.MessageSource;
import dev.semel.internal.shuffle.Receiver;
import dev.semel.internal.shuffle.Sender;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.steps.PlainSource;
import dev.semel.internal.time.EventTimeSpec;
import dev.semel.internal.time.TimedSource;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** A stage's operators, built and joined up for one task. */
public final class Chain implements SavepointParticipant {
  private record Built(Operator operator, OperatorContext context) {}

  private final Map<String, Source> sources = new HashMap<>();
  private final Map<Integer, String> names = new HashMap<>();
  private final Map<String, OperatorContext> senders = new LinkedHashMap<>();

  /** Each before all that it feeds, so that what one lets go is caught by the next. */
  private final List<Built> operators = new ArrayList<>();

  /** {@code entered} gets a count of the records that reach each step, by its id. */
  public Chain(Stage stage, RouteMap routes, TaskContext task, long[] entered) {
    BitSet rightInputs = new BitSet();
    stage.steps().forEach(step -> rightInputs.set(step.id(), step.has(Step.Fact.IS_RIGHT_INPUT)));
    Map<Step.Exit, List<Operator>> followers = new HashMap<>();
    for (int i = stage.steps().size() - 1; i >= 0; i--) {
      Step step = stage.steps().get(i);
      names.put(step.id(), step.name());
      OperatorContext context =
          new OperatorContext(step.id(), exitsOf(step, followers, task), routes.of(step), task);
      if (step.work() instanceof Step.Send send && send.shuffle().timed()) {
        senders.put(send.shuffle().topic().name(), context);
      }
      if (step.work() instanceof Step.Entry entry) {
        sources.put(entry.topic().name(), task.register(source(entry, context, entered)));
        continue;
      }
      Operator operator = operator(step.work(), context);
      operators.add(0, new Built(operator, context));
      for (Step.Exit input : step.inputs()) {
        Operator side =
            rightInputs.get(input.step()) ? ((TwoInputOperator) operator)::acceptRight : operator;
        followers
            .computeIfAbsent(input, unused -> new ArrayList<>())
            .add(0, Links.into(side, context, entered));
      }
    }
  }

  private static List<Operator> exitsOf(
      Step step, Map<Step.Exit, List<Operator>> followers, TaskContext task) {
    List<Operator> exits = new ArrayList<>();
    for (int exit = 0; exit < Step.MAX_EXITS; exit++) {
      Operator next =
          Links.fanOut(followers.getOrDefault(new Step.Exit(step.id(), exit), List.of()));
      if (exit == 0 && step.work() instanceof Step.Entry entry) {
        next =
            task.pipeline
                .tracing()
                .spanning(entry.topic().name(), entry instanceof Step.Read, next);
      }
      exits.add(step.has(Step.Fact.RELEASES) ? Links.releasingTo(next, task) : next);
    }
    return exits;
  }

  private static Source source(Step.Entry entry, OperatorContext context, long[] entered) {
    if (entry instanceof Step.Receive receive) {
      return receive.shuffle().content() == ShuffleSpec.Content.RECORDS
          ? new Receiver(receive.shuffle(), context, entered)
          : new MessageSource(receive.shuffle(), context);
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

  public void endOfRun() {
    callAll(Operator::endOfRun);
  }

  @Override
  public void beforeSavepoint() {
    callAll(Operator::beforeSavepoint);
  }

  @Override
  public void saved() {
    callAll(Operator::saved);
  }

  @Override
  public void rollBack() {
    callAll(Operator::rollBack);
  }

  private void callAll(Consumer<Operator> call) {
    for (Built step : operators) {
      Links.call(step.context, step.operator, call);
    }
  }
}
