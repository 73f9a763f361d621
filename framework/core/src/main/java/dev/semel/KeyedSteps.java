package dev.semel;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.aggregate.Accumulators;
import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.join.JoinSpec;
import dev.semel.internal.join.JoinStep;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Step;
import dev.semel.internal.plan.TimeAccess;
import dev.semel.internal.plan.Timing;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.shuffle.Combination;
import dev.semel.internal.state.StateAccess;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.steps.Joiner;
import dev.semel.internal.steps.ProcessStep;
import dev.semel.internal.steps.RunningAggregate;
import dev.semel.internal.steps.StatefulMap;
import dev.semel.internal.time.Deduplication;
import dev.semel.internal.time.Expiry;
import dev.semel.internal.time.KeyedTimers;
import dev.semel.internal.time.TimeSort;
import dev.semel.internal.time.Times;
import dev.semel.internal.window.WindowSpec;
import dev.semel.internal.window.WindowStep;
import dev.semel.state.State;
import dev.semel.window.Join;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * Adds the steps of a {@link Flow} that keep state. Types are erased here; the flow keeps them
 * right.
 */
final class KeyedSteps {
  private static final Timing WAITS_FOR_WATERMARK =
      Timing.of(Timing.Trait.DEFERS, Timing.Trait.FIRES, Timing.Trait.REFUSES);

  private KeyedSteps() {}

  static Place mapWithState(
      Place from, State<?> state, BiFunction<@Nullable Object, Object, @Nullable Object> function) {
    from.requireKeys("mapWithState");
    List<StateSpec> declared = specsOf(List.of(state));
    return from.mapping(
        "mapWithState",
        Step.Operate.of(
                operator -> {
                  Object handle = StateAccess.get().handle(state, operator.state());
                  Operator map =
                      new StatefulMap((record, value) -> function.apply(value, handle), operator);
                  if (declared.get(0).expiryMillis() == 0) {
                    return map;
                  }
                  Consumer<RecordContext> guard = Expiry.guard(declared, from.domain(), operator);
                  return (record, value) -> {
                    guard.accept(record);
                    map.accept(record, value);
                  };
                })
            .keeping(withExpiry(declared, from)));
  }

  /** {@code timers} names the step's timers if it has a {@code handler} for them. */
  static <K, V, R> Place process(
      Place from,
      Processor<K, V, R> processor,
      List<State<?>> states,
      String timers,
      @Nullable TimerHandler<K, R> handler) {
    List<StateSpec> declared = specsOf(states);
    List<StateSpec> kept = withExpiry(declared, from);
    if (handler != null) {
      if (from.timed() && from.batched()) {
        throw new SemelException(
            ("The timers '%s' follow mapBatch, so what fires would depend on where batches"
                    + " end. Put sortByTime between the two.")
                .formatted(timers));
      }
      kept.addAll(KeyedTimers.states(Names.check("timer", timers)));
    }
    if (!kept.isEmpty()) {
      from.requireKeys("process");
    }
    return from.mapping(
        "process",
        Step.Operate.of(
                operator ->
                    new ProcessStep(
                        step -> {
                          Context<K, R> context = contextOf(step, states, operator);
                          Consumer<RecordContext> guard =
                              Expiry.guard(declared, from.domain(), operator);
                          if (handler != null) {
                            KeyedTimers.Handler firing =
                                (record, millis, inEventTime) ->
                                    step.run(
                                        (same, none) -> {
                                          guard.accept(record);
                                          handler.onTimer(
                                              new Timer<>(typed(record.key()), millis, inEventTime),
                                              context);
                                        },
                                        record,
                                        null);
                            context.use(
                                new KeyedTimers(
                                    timers,
                                    from.requireKeys("process"),
                                    from.timed(),
                                    firing,
                                    operator));
                          }
                          return (record, value) -> {
                            guard.accept(record);
                            processor.process(new Message<>(record, typed(value)), context);
                          };
                        },
                        !kept.isEmpty(),
                        operator))
            .keeping(kept)
            .timed(
                handler != null && from.timed()
                    ? Timing.of(Timing.Trait.FIRES, Timing.Trait.TIMERS)
                    : Timing.NONE));
  }

  private static <K, R> Context<K, R> contextOf(
      ProcessStep step, List<State<?>> states, OperatorContext operator) {
    Map<State<?>, Object> handles = new HashMap<>();
    states.forEach(state -> handles.put(state, StateAccess.get().handle(state, operator.state())));
    return new Context<>(step, handles, operator.clock());
  }

  static Place aggregate(Place from, String name, Fold fold) {
    from.requireKeys("aggregate");
    StateSpec state = fold.state(Names.check("state", name), StateKind.Declared.VALUE);
    List<StateSpec> kept = new ArrayList<>(List.of(state));
    kept.addAll(Accumulators.states(fold, name, false));
    return from.mapping(
        "aggregate",
        Step.Operate.of(operator -> new RunningAggregate(state, fold, operator))
            .keeping(kept)
            .combining(fold.merger() == null ? null : new Combination(name, fold, null, true)));
  }

  static Place window(Place from, String name, Windows windows, Fold fold) {
    from.requireTime("window");
    WindowStep step =
        TimeAccess.get()
            .step(
                Names.check("window", name),
                requireNonNull(windows, "windows"),
                fold,
                from.requireKeys("window"));
    if (step.windows().needsMerge() && fold.merger() == null) {
      throw new SemelException(
          "The window '%s' has to merge results, and its aggregate has no function for that. Give Aggregate.of one."
              .formatted(name));
    }
    return from.batched(false)
        .mapping(
            "window",
            Step.Operate.of(step::operator)
                .keeping(step.states())
                .that(Step.Fact.RELEASES)
                .timed(WAITS_FOR_WATERMARK)
                .combining(
                    fold.merger() != null && !(step.windows() instanceof WindowSpec.Sliding)
                        ? new Combination(name, fold, step.windows(), step.early())
                        : null));
  }

  static Place join(Place left, Place right, Join join, Joiner joiner) {
    JoinSpec spec = TimeAccess.get().join(requireNonNull(join, "join"));
    if (joiner.outer() && !(spec instanceof JoinSpec.Interval)) {
      throw new SemelException(
          "The outer join '%s' needs an interval, to tell that a record has no match. Use Join.within."
              .formatted(spec.name()));
    }
    if (!(spec instanceof JoinSpec.Ever)) {
      left.requireTime("join");
      right.requireTime("join");
    } else if (joiner.keepsUnmatched()) {
      throw new SemelException(
          "The left join '%s' has no bound in time, so it could never tell that a record has no match. Use Join.within."
              .formatted(spec.name()));
    }
    TopicSpec keys = left.requireKeys("join");
    TopicSpec otherKeys = right.requireKeys("join");
    if (!keys.keys().serializer().getClass().equals(otherKeys.keys().serializer().getClass())) {
      throw new SemelException(
          "The join '%s' compares keys as bytes, and %s and %s serialize them differently. Shuffle one flow with the other's serde."
              .formatted(spec.name(), keys.name(), otherKeys.name()));
    }
    JoinStep step =
        new JoinStep(spec, keys, left.requireValues("join"), right.requireValues("join"), joiner);
    Place marked =
        right.mapping(
            "join",
            Step.Operate.RIGHT_INPUT.timed(
                spec instanceof JoinSpec.AsOf ? Timing.of(Timing.Trait.TABLE) : Timing.NONE));
    return left.merge(marked)
        .mapping(
            "join",
            Step.Operate.of(step::operator)
                .keeping(step.states())
                .that(Step.Fact.RELEASES)
                .timed(timingOf(spec, joiner)));
  }

  private static Timing timingOf(JoinSpec spec, Joiner joiner) {
    if (spec instanceof JoinSpec.Interval interval) {
      return joiner.keepsUnmatched()
          ? Timing.of(Timing.Trait.FIRES, Timing.Trait.REFUSES)
              .delayedBy(
                  Math.max(interval.afterMillis(), joiner.outer() ? interval.beforeMillis() : 0))
          : Timing.of(Timing.Trait.REFUSES);
    }
    return spec instanceof JoinSpec.AsOf ? WAITS_FOR_WATERMARK : Timing.NONE;
  }

  static Place deduplicate(
      Place from, String name, Function<@Nullable Object, @Nullable String> id, Duration period) {
    from.requireKeys("deduplicate");
    long millis = Times.positiveMillis("period", period);
    return from.keeping(
        "deduplicate",
        Step.Operate.of(operator -> new Deduplication(name, id, millis, from.domain(), operator))
            .keeping(Deduplication.states(Names.check("state", name), from.domain()))
            .timed(from.timed() ? Timing.of(Timing.Trait.REFUSES) : Timing.NONE));
  }

  static Place sortByTime(Place from, String name) {
    from.requireTime("sortByTime");
    TopicSpec keys = from.requireKeys("sortByTime");
    Serde<?> values = from.requireValues("sortByTime");
    return from.batched(false)
        .keeping(
            "sortByTime",
            Step.Operate.of(operator -> new TimeSort(name, keys, values, operator))
                .keeping(List.of(TimeSort.state(Names.check("state", name)).holding(values)))
                .timed(WAITS_FOR_WATERMARK));
  }

  private static List<StateSpec> specsOf(List<State<?>> states) {
    return states.stream().map(state -> StateAccess.get().spec(state)).toList();
  }

  private static List<StateSpec> withExpiry(List<StateSpec> declared, Place from) {
    List<StateSpec> all = new ArrayList<>(declared);
    all.addAll(Expiry.states(declared, from.domain()));
    return all;
  }

  /** Operators pass plain objects, and the signatures of {@link Flow} keep their types right. */
  @SuppressWarnings({
    "unchecked",
    "NullAway",
    "TypeParameterUnusedInFormals"
  }) // A tombstone is null, as documented.
  static <T> T typed(@Nullable Object value) {
    return (T) value;
  }
}
