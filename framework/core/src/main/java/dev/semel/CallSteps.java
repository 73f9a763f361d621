package dev.semel;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.async.Attempt;
import dev.semel.internal.async.CallSpec;
import dev.semel.internal.async.CallStep;
import dev.semel.internal.async.Caller;
import dev.semel.internal.operator.AsyncContext;
import dev.semel.internal.plan.Step;
import dev.semel.internal.plan.Timing;
import dev.semel.internal.record.TopicSpec;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/** Adds the steps of a {@link Flow} that call other systems. */
final class CallSteps {
  private record Adapted(
      boolean batched,
      boolean blocks,
      BiFunction<List<Attempt>, AsyncContext, @Nullable CompletionStage<?>> function)
      implements Caller {
    @Override
    public @Nullable CompletionStage<?> call(List<Attempt> attempts, AsyncContext asyncContext) {
      return function.apply(attempts, asyncContext);
    }
  }

  private CallSteps() {}

  static <K, V> Place async(
      Place from,
      Async async,
      Function<? super Call<K, V>, ? extends CompletionStage<?>> function) {
    return add(
        from,
        async,
        new Adapted(
            false,
            false,
            (attempts, asyncContext) -> function.apply(new Call<K, V>(attempts.get(0)))));
  }

  static <K, V> Place blocking(Place from, Async async, BlockingCall<K, V, ?> function) {
    return add(
        from,
        async,
        new Adapted(
            false,
            true,
            (attempts, asyncContext) ->
                asyncContext.offload(() -> function.apply(new Call<>(attempts.get(0))))));
  }

  static <K, V> Place batch(
      Place from,
      Async async,
      Function<? super List<Call<K, V>>, ? extends CompletionStage<?>> function) {
    return add(
        from,
        async,
        new Adapted(
            true,
            false,
            (attempts, asyncContext) ->
                function.apply(attempts.stream().map(Call<K, V>::new).toList())));
  }

  private static Place add(Place from, Async async, Caller caller) {
    CallSpec spec = requireNonNull(async, "async").spec();
    String kind = "call " + spec.name();
    TopicSpec keys = from.requireKeys(kind);
    Serde<?> values = from.requireValues(kind);
    Place calls =
        from.batched(false)
            .mapping(
                kind,
                Step.Operate.of(
                        context ->
                            context
                                .task()
                                .register(new CallStep(spec, keys, values, caller, context)))
                    .keeping(List.of(spec.state().holding(values)))
                    .timed(Timing.of(Timing.Trait.DEFERS)));
    calls.graph().rename(calls.exits().get(0).step(), kind);
    return calls;
  }
}
