package dev.semel.internal.worker;

import dev.semel.internal.loop.Loop;
import dev.semel.internal.operator.AsyncContext;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One worker's {@link AsyncContext}. */
final class WorkerAsyncContext implements AsyncContext {
  private final InstanceContext context;
  private final Loop processor;
  private final Map<String, Object> shared = new HashMap<>();

  /** One piece of mail at a time is enough to rouse the processing thread. */
  private final AtomicBoolean roused = new AtomicBoolean();

  WorkerAsyncContext(InstanceContext context, Loop processor) {
    this.context = context;
    this.processor = processor;
  }

  @Override
  public <T> T shared(String name, Class<T> type, Supplier<T> maker) {
    return type.cast(shared.computeIfAbsent(name, unused -> maker.get()));
  }

  @Override
  public long nanos() {
    return context.scheduler().nanos();
  }

  @Override
  public int workers() {
    return context.budget().workers();
  }

  @Override
  public <T> CompletableFuture<T> offload(Callable<T> call) {
    return context.scheduler().offload(context.tracing().carrying(call));
  }

  @Override
  public void watch(
      CompletionStage<?> stage,
      long timeoutNanos,
      BiConsumer<@Nullable Object, @Nullable Throwable> listener) {
    context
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
