package dev.semel.internal.task;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.operator.AsyncContext;
import dev.semel.internal.operator.BufferLimiter;
import dev.semel.internal.operator.CurrentStep;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.operator.SizeGuard;
import dev.semel.internal.operator.TaskContext;
import dev.semel.internal.plan.Chain;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.settings.Guarantee;
import dev.semel.internal.state.StateCache;
import dev.semel.internal.state.TaskState;
import dev.semel.internal.store.Store;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Builds the parts of one task that its sources of work share. Processing thread only. */
final class TaskParts {
  final TaskEnvironment environment;
  final Stage stage;
  final @Nullable TaskState state;
  final @Nullable StateCache cache;
  final SizeGuard sizes;
  final TaskSink sink;
  final TaskRowCounts rowCounts;
  final BufferLimiter limiter;
  final TaskTime time;
  final TaskContext context;
  final TaskMetrics metrics;
  final Chain chain;
  final WorkBatch.Firings firings;
  final DeadLetterWriter deadLetters;
  final FailureHandler failures;

  TaskParts(
      TaskStart start,
      TaskEnvironment environment,
      CurrentStep currentStep,
      AsyncContext asyncContext,
      BooleanSupplier abandoned) {
    TaskId id = start.tenure().task();
    this.environment = environment;
    stage = environment.plan().stage(id.stage());
    state = stateOf(start.store(), stage, environment);
    StateCache loaded = state == null ? null : state.cache();
    cache = loaded;
    sizes =
        new SizeGuard(environment.sizeLimits(), () -> loaded == null ? 0 : loaded.growthBytes());
    if (loaded != null) {
      loaded.onAddition(sizes::result);
    }
    TaskSink written = new TaskSink(environment, stage.name(), sizes, abandoned);
    sink = written;
    rowCounts = new TaskRowCounts(start, sink);
    limiter =
        new BufferLimiter(
            environment.scheduler()::nanos,
            () -> written.bytes() + (loaded == null ? 0 : loaded.bytes() + loaded.touchedBytes()),
            sizes);
    time = new TaskTime(start, stage, environment);
    context =
        new TaskContext(
            id,
            environment,
            asyncContext,
            time.clock,
            currentStep,
            limiter,
            sizes,
            state,
            sink,
            environment.plan().lateTopic());
    if (stage.waits()) {
      context.addPendingRecords(
          environment.budget().waitingBytes() / environment.tasks(stage.name()));
    }
    metrics = new TaskMetrics(environment, start.tenure(), stage);
    chain = new Chain(stage, time.routes, context, metrics.entered);
    firings = WorkBatch.Firings.all(context.timers, chain);
    deadLetters =
        new DeadLetterWriter(environment, id, sink, start.greatest(Stamp::deadThousandths));
    failures = new FailureHandler(environment, context, deadLetters);
  }

  private static @Nullable TaskState stateOf(
      @Nullable Store store, Stage stage, TaskEnvironment environment) {
    if (store == null) {
      return null;
    }
    // Semel places the keys of a shuffle itself, so growth cannot mislay them.
    Runnable onMiss = stage.sources().isEmpty() ? () -> {} : environment::doubtTopics;
    return new TaskState(
        environment.codecs(),
        environment.stateIds(),
        new StateCache(store, environment.changelogRules(stage.name()), onMiss),
        environment.guarantee() == Guarantee.EXACTLY_ONCE);
  }

  /** Returns whether the task may do work that could add to its pending records. */
  boolean hasRoom() {
    PendingRecords pendingRecords = context.pendingRecords();
    return pendingRecords == null || pendingRecords.accepting();
  }

  /** Returns whether a pending record must come before any further input or move of time. */
  boolean pendingStopsInput() {
    PendingRecords pendingRecords = context.pendingRecords();
    return pendingRecords != null && pendingRecords.stopsInput();
  }
}
