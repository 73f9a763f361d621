package dev.semel.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.TaskState;
import dev.semel.internal.watermark.TaskClock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What all the operators of one task share. Processing thread only. */
public final class TaskContext {
  public final TaskId id;
  public final PipelineContext pipeline;
  public final AsyncContext asyncContext;
  public final TaskClock clock;
  public final TimerService timers;
  public final MarkService marks = new MarkService();
  public final KeyChecks keys;
  public final LateRecords late;
  public final Cause cause;
  public final SizeGuard sizes;
  final CurrentStep currentStep;
  final BufferLimiter limiter;
  final @Nullable TaskState state;
  final Destination destination;

  /** By state id, what takes the partial aggregates that come through a shuffle. */
  private final Map<Integer, BiConsumer<RecordContext, byte[]>> mergers = new HashMap<>();

  private final Map<String, Object> shared = new HashMap<>();
  private final List<Segment> segments = new ArrayList<>();

  private final List<Consumer<Waiter>> deadLetterListeners = new ArrayList<>();
  private @Nullable PendingRecords pendingRecords;
  private Consumer<Waiter> beforeCall = waiter -> {};

  public TaskContext(
      TaskId task,
      PipelineContext pipeline,
      AsyncContext asyncContext,
      TaskClock clock,
      CurrentStep currentStep,
      BufferLimiter limiter,
      SizeGuard sizes,
      @Nullable TaskState state,
      Destination destination,
      String lateTopic) {
    this.id = task;
    this.cause = new Cause(task.partition());
    this.pipeline = pipeline;
    this.asyncContext = asyncContext;
    this.clock = clock;
    this.timers = new TimerService(clock, cause);
    this.late = new LateRecords(destination, lateTopic);
    this.keys = new KeyChecks(pipeline.keyLedgers(), task.partition());
    this.currentStep = currentStep;
    this.limiter = limiter;
    this.sizes = sizes;
    this.state = state;
    this.destination = destination;
  }

  /** Lets the task have pending records, before its operators are made. */
  public void addPendingRecords(long maxBytes) {
    pendingRecords =
        new PendingRecords(
            requireNonNull(state).cells(PendingRecords.state(id.stage())),
            segments,
            limiter,
            timers,
            maxBytes);
    timers.waitFor(pendingRecords);
  }

  /** Returns null in a stage with no calls and no retries. */
  public @Nullable PendingRecords pendingRecords() {
    return pendingRecords;
  }

  public <S extends Segment> S register(S segment) {
    segments.add(segment);
    if (segment instanceof Source source) {
      timers.order(source);
    }
    return segment;
  }

  public @Nullable Segment segment(String name) {
    for (Segment segment : segments) {
      if (segment.name.equals(name)) {
        return segment;
      }
    }
    return null;
  }

  /** Returns the segment that a stored pending record waits for. */
  public Segment requireSegment(String name) {
    Segment segment = segment(name);
    if (segment == null) {
      throw new SemelException(
          "Records of the task %s still wait for the %s, which has left the pipeline. Run the earlier version with --to-end --keep-open first."
              .formatted(id, name));
    }
    return segment;
  }

  /** Returns what entered the segment that a record is in, or null if that was a firing. */
  public @Nullable PendingRecord pendingRecordOf(RecordContext record) {
    InputBatch batch = record.batch();
    return batch != null
            && segment(Source.nameFor(batch.partition().topic())) instanceof Source source
        ? source.pendingRecordOf(batch, record.index())
        : record.pendingRecord();
  }

  /** Sets who hears that user code is about to begin a call, which is outside any batch of work. */
  public void onCall(Consumer<Waiter> listener) {
    beforeCall = listener;
  }

  public void beforeCall(Waiter waiter) {
    beforeCall.accept(waiter);
    waiter.segment.context.enter();
  }

  /** Adds a listener that hears of each new dead letter, and may change state with it. */
  public void onDeadLetter(Consumer<Waiter> listener) {
    deadLetterListeners.add(listener);
  }

  public void deadLettered(Waiter waiter) {
    deadLetterListeners.forEach(listener -> listener.accept(waiter));
  }

  void onPartial(String state, BiConsumer<RecordContext, byte[]> merger) {
    mergers.put(pipeline.stateId(state), merger);
  }

  /** Returns null for a state that has left the pipeline. */
  public @Nullable BiConsumer<RecordContext, byte[]> mergerOf(int stateId) {
    return mergers.get(stateId);
  }

  /** Returns the one object of this name in the task, which several steps may ask for. */
  public <T> T shared(String name, Class<T> type, Supplier<T> maker) {
    return type.cast(shared.computeIfAbsent(name, unused -> maker.get()));
  }
}
