package dev.semel.internal.worker;

import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.GroupReader;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.metrics.PartitionProgress;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.outbox.SinkContext;
import dev.semel.internal.outbox.SinkLoop;
import dev.semel.internal.plan.Outbox;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.store.StoreFault;
import dev.semel.internal.task.ProcessingProbe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One consumer, one producer, and the tasks that the group gave them, run by four loops.
 *
 * <pre>
 * PollLoop ──batches──▶ ProcessLoop ──sealed epochs──▶ CommitLoop
 *   │  ▲                     ▲──────────settled──────────┘ │ │
 *   │  └─────────────────released, rewind──────────────────┘ │
 *   └─start─▶ RestoreLoop ◀──────────────finish──────────────┘
 * </pre>
 *
 * <p>The end of a tenure travels the same way as its records, behind them. So when it reaches the
 * restore loop, nothing of the tenure is left anywhere, and the task's next one may start.
 */
public final class Worker {
  private final InstanceContext context;
  private final Identity identity;
  private final String name;
  private final String run;
  private final RebuildPolicy rebuilds = new RebuildPolicy();
  private final ProcessingProbe probe = new ProcessingProbe();
  private final Watchdog watchdog;
  private final PollLoop poller;
  private final ProcessLoop processor;
  private final CommitLoop committer;
  private final RestoreLoop restorer;

  /** By the names of their stages. */
  private final Map<String, SinkLoop> sinks = new LinkedHashMap<>();

  private final Map<Loop, Scheduler.LoopThread> threads = new LinkedHashMap<>();

  /**
   * Creates the worker's clients, and starts nothing.
   *
   * @param run differs for each start of the instance
   */
  public Worker(InstanceContext context, int index, String run) {
    this.context = context;
    this.identity = context.identity(index);
    this.name = identity.pipeline() + "-" + index;
    this.run = run;
    Clients clients = context.clients();
    WorkerContext shared = new Shared();

    processor = new ProcessLoop(shared, context, probe);
    for (Outbox outbox : context.plan().outboxes()) {
      sinks.put(
          outbox.sink().outbox(),
          new SinkLoop(
              new SinkContext(
                  context.plan(),
                  outbox,
                  context.deployment(),
                  clients,
                  context.metrics(),
                  context.scheduler()),
              context.databases().of(outbox),
              clients.sideReader(outbox.sink().outbox() + "-" + index),
              processor::sinkReached));
    }
    committer = new CommitLoop(shared, context, clients.writer(identity));
    restorer = new RestoreLoop(shared, context, clients.changelogReader(identity));
    watchdog =
        new Watchdog(
            probe,
            context.clientSettings().maxPollInterval(),
            () -> thread(processor).stack(),
            context.deployment().outputs(),
            processor.outage());
    Subscription subscription = new Subscription(context, identity);
    GroupReader reader = clients.groupReader(identity, subscription::subscription);
    poller = new PollLoop(shared, context, reader, subscription, watchdog);
  }

  public synchronized void start() {
    // The rest of the worker can still commit once a sink has failed.
    sinks.forEach(
        (stage, sink) ->
            threads.put(
                sink,
                context
                    .scheduler()
                    .start("semel-" + name + "-" + stage, sink, context.onFailure())));
    start("commit", committer);
    start("process", processor);
    start("restore", restorer);
    start("poll", poller);
  }

  private void start(String job, Loop loop) {
    threads.put(
        loop,
        context
            .scheduler()
            .start(
                "semel-" + name + "-" + job,
                loop,
                failure -> {
                  // Without any one loop nothing more can commit, so there is nothing to wait for.
                  poller.end();
                  context.onFailure().accept(failure);
                }));
  }

  /** The result comes once no further record is being processed, or processing may go on. */
  public CompletableFuture<Boolean> setPaused(boolean paused) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    poller.setPaused(paused, done);
    return done;
  }

  /** The result comes once all that was processed before this call is committed. */
  public CompletableFuture<Boolean> commitNow() {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    processor.commitNow(done);
    return done;
  }

  /** The result is whether the partition runs here, and comes once the move is committed. */
  public CompletableFuture<Boolean> seek(TopicPartition partition, long offset) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    poller.seek(partition, offset, done);
    return done;
  }

  public List<PartitionProgress> progress() {
    return processor.progress();
  }

  public Standing standing() {
    return poller.standing();
  }

  /** Returns how long its group has been silent, if its tasks may have another owner by now. */
  public Optional<Duration> silence() {
    return poller.silence();
  }

  public Identity identity() {
    return identity;
  }

  /** Returns a clause on the service that one of its serdes waits for, or nothing. */
  public String outage() {
    return processor.outage().clause();
  }

  /** Returns a clause on a record that holds up all of its tasks, or nothing. */
  public String slowRecord() {
    return watchdog.slow();
  }

  /** Returns the id of the step that is running, or a negative number. */
  public int runningStep() {
    return probe.activity() == null ? -1 : probe.currentStep.step();
  }

  /** Begins to stop: commits what it can by the deadline, and leaves the group. */
  public void drain(long deadlineNanos) {
    sinks.values().forEach(SinkLoop::prepareToStop);
    poller.stop(deadlineNanos);
  }

  /** Has its sinks write what their outboxes hold now, and end. Only once it has drained. */
  public void finishSinks() {
    sinks.values().forEach(SinkLoop::finish);
  }

  /** The result is whether the databases of all sinks have all that their outboxes hold. */
  public CompletableFuture<Boolean> sinksHaveAllRows() {
    return sinks.values().stream()
        .map(SinkLoop::hasAllRows)
        .reduce(
            CompletableFuture.completedFuture(true),
            (one, other) -> one.thenCombine(other, Boolean::logicalAnd));
  }

  public void awaitSinks(long deadlineNanos) {
    sinks.values().forEach(sink -> thread(sink).join(deadlineNanos));
  }

  /** Returns whether the worker has drained, with all of its work committed. */
  public boolean stoppedWhole() {
    return poller.stoppedWhole();
  }

  /** Waits until the worker has left the group, and returns whether it has by the deadline. */
  public boolean awaitDrained(long deadlineNanos) {
    return thread(poller).join(deadlineNanos);
  }

  /** Ends every loop after its current step. */
  public void end() {
    List.of(poller, processor, committer, restorer).forEach(Loop::end);
    sinks.values().forEach(SinkLoop::abort);
  }

  /** Waits for the loops to close, and interrupts those that have not by the deadline. */
  public void awaitEnded(long deadlineNanos) {
    List<Loop> loops = new ArrayList<>(List.of(committer, restorer, processor, poller));
    loops.addAll(sinks.values());
    for (Loop loop : loops) {
      if (!thread(loop).join(deadlineNanos)) {
        thread(loop).interrupt();
      }
    }
  }

  public boolean runsUserCodeOnThisThread() {
    return thread(processor).isCurrent();
  }

  private synchronized Scheduler.LoopThread thread(Loop loop) {
    return Objects.requireNonNull(threads.get(loop));
  }

  /** Returns the way to its tasks, for the loops that the instance's workers share. */
  public ProcessMail processor() {
    return processor;
  }

  @Override
  public String toString() {
    return "Worker " + name;
  }

  private final class Shared implements WorkerContext {
    @Override
    public Identity identity() {
      return identity;
    }

    @Override
    public String run() {
      return run;
    }

    @Override
    public PollMail poller() {
      return poller;
    }

    @Override
    public ProcessMail processor() {
      return processor;
    }

    @Override
    public CommitMail committer() {
      return committer;
    }

    @Override
    public RestoreMail restorer() {
      return restorer;
    }

    @Override
    public @Nullable SinkLoop sinkOf(TaskId task) {
      return sinks.get(task.stage());
    }

    @Override
    public void onStoreFault(Tenure tenure, StoreFault fault) {
      rebuilds.allow(tenure, fault);
      poller.rewind(tenure);
    }

    @Override
    public Duration closeTimeout() {
      return context.settings().shutdownTimeout().dividedBy(10);
    }

    @Override
    public String toString() {
      return Worker.this.toString();
    }
  }
}
