package dev.semel.internal.async;

import static java.util.Objects.requireNonNull;

import dev.semel.Origin;
import dev.semel.internal.failure.Outage;
import dev.semel.internal.json.JsonSerde;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.AsyncContext;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.PipelineContext;
import dev.semel.internal.operator.Segment;
import dev.semel.internal.operator.Tracing;
import dev.semel.internal.operator.Turn;
import dev.semel.internal.operator.Waiter;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * Makes a call for each record, and passes on its result. The record is pending until then, so a
 * commit waits for no call, and the next owner of the task makes it again.
 *
 * <p>A call's identity is where its record was read, and how many others came of that record before
 * it. What has passed a step with state has no such name that a crash would not change. It gets a
 * random one, and is committed with it before its call is made.
 */
public final class CallStep extends Segment implements Operator {
  private static final int MIN_READY = 16;

  /** One call, until it ends or times out. */
  private static final class Flight {
    final List<Waiter> waiters;
    long deadlineNanos;
    @Nullable CompletionStage<?> stage;

    Flight(List<Waiter> waiters, long deadlineNanos) {
      this.waiters = waiters;
      this.deadlineNanos = deadlineNanos;
    }
  }

  private record Ending(Flight flight, @Nullable Object result, @Nullable Throwable failure) {}

  private final CallSpec spec;
  private final TopicSpec keys;
  private final TopicSpec values;
  private final Caller caller;
  private final Tracing tracing;
  private final Operator next;
  private final CallSlots line;
  private final int maxBatch;
  private final long enoughReady;
  private final long timeoutNanos;
  private final Deque<Waiter> ready = new ArrayDeque<>();

  /** Oldest first, and so in the order of their deadlines. */
  private final Set<Flight> flights = new LinkedHashSet<>();

  /** The one thing here that other threads touch. */
  private final Queue<Ending> endings = new ConcurrentLinkedQueue<>();

  /** All that one record gives rise to comes between two savepoints. */
  private final Map<String, Integer> ordinals = new HashMap<>();

  public CallStep(
      CallSpec spec, TopicSpec keys, Serde<?> values, Caller caller, OperatorContext context) {
    super("call", spec.name(), context);
    AsyncContext asyncContext = context.task().asyncContext;
    this.spec = spec;
    this.keys = keys;
    this.values =
        new TopicSpec(
            context.task().pipeline.pipelineName() + "-" + spec.name(),
            keys.keys(),
            JsonSerde.forStorage(values),
            keys.utf8Keys());
    this.caller = caller;
    this.tracing = context.task().pipeline.tracing();
    this.next = tracing.spanning("the result of " + spec.name(), false, context.next());
    this.line =
        asyncContext.shared(
            spec.name(),
            CallSlots.class,
            () -> new CallSlots(Math.max(1, spec.maxInFlight() / asyncContext.workers())));
    this.maxBatch = caller.batched() ? spec.maxBatch() : 1;
    this.enoughReady = Math.max(MIN_READY, (line.limit / 4 + 1L) * maxBatch);
    this.timeoutNanos =
        Math.min(Long.MAX_VALUE / 4, TimeUnit.MILLISECONDS.toNanos(spec.timeoutMillis()));
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    Headers headers = TopicSpec.editable(record.headers());
    byte[] encoded = values.encodeValue(headers, value);
    String parent = context.route().timingMatters() ? null : parentOf(record);
    String call =
        parent == null
            ? UUID.randomUUID().toString()
            : parent + "#" + ordinals.merge(parent, 1, Integer::sum);
    PendingRecord pendingRecord =
        new PendingRecord(
            name,
            record.sourceKey(),
            encoded == null ? null : encoded.clone(),
            headers.toArray(),
            record.timestamp(),
            record.eventTime(),
            record.lane(),
            record.origin(),
            call,
            context.redriven(record),
            record.timeliness(),
            generationOf(record));
    Waiter waiter = new Waiter(this, pendingRecord, record.position());
    context.pendingRecords().add(parent == null ? waiter.onceCommitted() : waiter);
  }

  private static int generationOf(RecordContext record) {
    PendingRecord entered = record.pendingRecord();
    return entered == null ? PendingRecord.PRESENT : entered.generation();
  }

  private @Nullable String parentOf(RecordContext record) {
    PendingRecord pendingRecord = record.pendingRecord();
    if (pendingRecord != null && !pendingRecord.call().isEmpty()) {
      return pendingRecord.call() + " " + pendingRecord.segment();
    }
    Origin origin = record.origin();
    PipelineContext pipeline = context.task().pipeline;
    return origin == null
        ? null
        : pipeline.incarnation()
            + ":"
            + pipeline.topicId(origin.topic())
            + ":"
            + origin.partition()
            + ":"
            + origin.offset()
            + (origin.row() == 0 ? "" : "." + origin.row())
            // A rescale may have made the shuffle anew, and another record have this place now.
            + (generationOf(record) == PendingRecord.PRESENT ? "" : "@" + generationOf(record));
  }

  @Override
  public void saved() {
    ordinals.clear();
  }

  @Override
  public void rollBack() {
    ordinals.clear();
  }

  @Override
  protected void resume(PendingRecord pendingRecord, long position) {
    context.pendingRecords().add(new Waiter(this, pendingRecord, position));
  }

  @Override
  protected void ready(Waiter waiter) {
    ready.addLast(waiter);
    line.join(this);
  }

  @Override
  protected void proceed(Waiter waiter, @Nullable Object result) {
    next.accept(RecordContext.resumed(keys, waiter.pendingRecord, waiter.hold), result);
  }

  @Override
  protected boolean ownOrder() {
    return true;
  }

  @Override
  protected boolean saturated(int coming) {
    return ready.size() + coming >= enoughReady;
  }

  @Override
  protected long tend(long nowNanos, boolean mayCall) {
    for (Ending ending; (ending = endings.poll()) != null; ) {
      end(ending.flight, ending.result, ending.failure);
    }
    while (!flights.isEmpty() && nowNanos - flights.iterator().next().deadlineNanos >= 0) {
      Flight late = flights.iterator().next();
      end(
          late,
          null,
          new TimeoutException("The call had no answer within " + spec.timeoutMillis() + " ms"));
      if (late.stage != null) {
        cancel(late.stage);
      }
    }
    if (mayCall) {
      line.dial();
    }
    // Another task may yet begin a call of this one's.
    return flights.isEmpty()
        ? ready.isEmpty() ? Long.MAX_VALUE : timeoutNanos
        : flights.iterator().next().deadlineNanos - nowNanos;
  }

  private static void cancel(CompletionStage<?> stage) {
    try {
      stage.toCompletableFuture().cancel(true);
    } catch (UnsupportedOperationException e) {
      // A stage need not allow that. Its answer is ignored all the same.
    }
  }

  /** Begins a call for what is ready, and returns whether more is. */
  boolean callNext() {
    List<Waiter> waiters = new ArrayList<>(1);
    do {
      waiters.add(ready.removeFirst());
    } while (waiters.size() < maxBatch
        && !waiters.get(0).alone
        && !ready.isEmpty()
        && !ready.getFirst().alone);
    Flight flight = new Flight(waiters, context.task().asyncContext.nanos() + timeoutNanos);
    flights.add(flight);
    AsyncContext asyncContext = context.task().asyncContext;
    context.task().beforeCall(waiters.get(0));
    CompletionStage<?> stage;
    try {
      List<Attempt> attempts = new ArrayList<>(waiters.size());
      waiters.forEach(waiter -> attempts.add(attemptOf(waiter)));
      flight.deadlineNanos =
          asyncContext.nanos() + timeoutNanos; // Decoding may have waited for a registry.
      stage =
          tracing.calling(
              spec.name(),
              () -> attempts.stream().map(Attempt::record).toList(),
              () ->
                  requireNonNull(
                      caller.call(attempts, asyncContext),
                      "The function returned null in place of a future"));
    } catch (Outage.Unanswered e) {
      throw e;
    } catch (Exception | Error e) {
      stage = CompletableFuture.failedFuture(e);
    }
    flight.stage = stage;
    asyncContext.watch(
        stage, timeoutNanos, (result, failure) -> endings.add(new Ending(flight, result, failure)));
    return !ready.isEmpty();
  }

  /** Each gets objects of its own, which other threads may keep and change. */
  private Attempt attemptOf(Waiter waiter) {
    PendingRecord pendingRecord = waiter.pendingRecord;
    return new Attempt(
        RecordContext.resumed(keys, pendingRecord, waiter.hold),
        values.decodeValue(pendingRecord.headers(), pendingRecord.valueCopy()),
        waiter.attempts() + 1,
        context.task().pipeline.pipelineName() + " " + spec.name() + " " + pendingRecord.call());
  }

  /** Ignores a call that has ended before, as one that answers after its timeout has. */
  private void end(Flight flight, @Nullable Object result, @Nullable Throwable thrown) {
    if (!flights.remove(flight)) {
      return;
    }
    line.callsEnded(1);
    List<Waiter> waiters = flight.waiters;
    Throwable failure =
        thrown instanceof CompletionException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    List<?> results =
        !caller.batched()
            ? Collections.singletonList(result)
            : result instanceof List<?> list ? list : List.of();
    if (failure == null && results.size() != waiters.size()) {
      failure =
          new Rejection(
              "the batch call returned %d results for %d records, and must return one for each"
                  .formatted(results.size(), waiters.size()));
    }
    Iterator<?> each = results.iterator();
    for (Waiter waiter : waiters) {
      if (failure == null) {
        context.pendingRecords().offer(new Turn(waiter, each.next(), null));
      } else if (waiters.size() == 1 || failure instanceof Error) {
        context.pendingRecords().offer(new Turn(waiter, null, failure));
      } else {
        waiter.alone = true;
        ready(waiter);
      }
    }
  }

  @Override
  protected void close() {
    line.leave(this);
    line.callsEnded(flights.size());
    // An author's future may be shared with a call that lives on.
    for (Flight flight : flights) {
      if (caller.blocks() && flight.stage != null) {
        cancel(flight.stage);
      }
    }
    flights.clear();
    ready.clear();
  }
}
