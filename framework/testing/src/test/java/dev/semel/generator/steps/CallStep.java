package dev.semel.generator.steps;

import static java.time.Duration.ofMillis;

import dev.semel.Async;
import dev.semel.Call;
import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Wiring;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** As {@link MapStep}, by a call. The simulator picks how long each takes. */
public record CallStep(Form form, int maxInFlight) implements Step {
  public enum Form {
    ASYNC,
    BLOCKING,
    BATCH,
    /**
     * A flaky call never answers. The simulator awaits that in real time, so the limit is short.
     */
    TIMING_OUT
  }

  @Override
  public Shape shape(Shape in, Shape other) {
    return in.needKeys().without(Shape.Trait.BATCHED);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    Async async = Async.named(at.name).maxInFlight(maxInFlight).maxBatch(3);
    Function<Call<String, String>, String> answer =
        call -> MapStep.map(at.name, at.checked(call.value()));
    Flow<String, String> answers =
        switch (form) {
          case ASYNC ->
              at.in()
                  .mapAsync(
                      async, call -> CompletableFuture.completedFuture(call).thenApply(answer));
          case BLOCKING -> at.in().mapBlocking(async, answer::apply);
          case BATCH ->
              at.in()
                  .mapAsyncBatch(
                      async,
                      calls ->
                          CompletableFuture.completedFuture(calls.stream().map(answer).toList()));
          case TIMING_OUT ->
              at.in()
                  .mapAsync(
                      async.timeout(ofMillis(2)),
                      call ->
                          at.failsThisTime(call.value())
                              ? new CompletableFuture<String>()
                              : CompletableFuture.completedFuture(
                                  MapStep.map(at.name, at.unlessBad(call.value()))));
        };
    // Under a stalled process, so short a limit may pass for any call.
    return form == Form.TIMING_OUT ? at.alwaysGuarded(answers) : at.guarded(answers);
  }

  @Override
  public void accept(Meaning at, Item item) {
    at.handOver("call " + at.name, item, () -> new MapStep().accept(at, item));
  }
}
