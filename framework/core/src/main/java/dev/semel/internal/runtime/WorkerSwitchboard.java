package dev.semel.internal.runtime;

import dev.semel.internal.operator.Switchboard;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One worker's {@link Switchboard}. */
final class WorkerSwitchboard implements Switchboard {
  private final Environment environment;
  private final Loop processor;
  private final Map<String, Object> shared = new HashMap<>();

  /** One piece of mail at a time is enough to rouse the processing thread. */
  private final AtomicBoolean roused = new AtomicBoolean();

  WorkerSwitchboard(Environment environment, Loop processor) {
    this.environment = environment;
    this.processor = processor;
  }

  @Override
  public <T> T shared(String name, Class<T> type, Supplier<T> maker) {
    return type.cast(shared.computeIfAbsent(name, unused -> maker.get()));
  }

  @Override
  public long nanos() {
    return environment.scheduler().nanos();
  }

  @Override
  public int workers() {
    return environment.budget().workers();
  }

  @Override
  public <T> CompletableFuture<T> offload(Callable<T> call) {
    return environment.scheduler().offload(call);
  }

  @Override
  public void watch(
      CompletionStage<?> stage,
      long timeoutNanos,
      BiConsumer<@Nullable Object, @Nullable Throwable> listener) {
    environment
        .scheduler()
        .watch(
            stage,
            timeoutNanos,
            (result, failure) -> {
              listener.accept(result, failure);
              if (!roused.getAndSet(true)) {
                processor.post(() -> roused.set(false));
              }
            });
  }
}
