package dev.semel.internal.worker;

import dev.semel.BadRecordException;
import dev.semel.SemelException;
import dev.semel.internal.commit.Effect;
import dev.semel.internal.commit.Pace;
import dev.semel.internal.commit.Part;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.lookup.LookupTables;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.metrics.PartitionProgress;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.operator.AsyncContext;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.store.StoreFault;
import dev.semel.internal.task.ProcessingProbe;
import dev.semel.internal.task.RedriveInput;
import dev.semel.internal.task.Task;
import dev.semel.internal.task.TaskEnvironment;
import dev.semel.internal.task.TaskStart;
import dev.semel.internal.task.TaskTime;
import dev.semel.internal.time.SourceWatermarks;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The processing thread: owns the tasks, runs user code, and cuts epochs. It never waits for a
 * commit unless the open epoch is full. Other loops reach it only through {@link ProcessMail}.
 */
final class ProcessLoop extends Loop implements ProcessMail {
  /** Well within the week after which a broker forgets idle offsets and transactional ids. */
  private static final long RECOMMIT_NANOS = TimeUnit.HOURS.toNanos(1);

  private static final long BEYOND_ANY_BUDGET = 1L << 40;

  private final WorkerContext worker;
  private final InstanceContext context;
  private final TaskEnvironment environment;
  private final ProcessingProbe probe;
  private final LookupTables tables;
  private final CutPolicy policy;
  private final boolean mayHoldBack;
  private final int newestState;
  private final RunningTasks tasks;
  private final Inbox inbox;
  private final AsyncContext asyncContext;
  private final CommitWaiters waiters = new CommitWaiters();
  private Set<TopicPartition> heldBack = Set.of();

  /** Nothing fires before the lookup tables cover this. */
  private long firstTicket;

  private long lastEpoch;
  private long lastRecommitNanos;
  private boolean moreInputComing;
  private boolean paused;
  private boolean ownWorkLast;

  /** Once set, no further record is processed. */
  private @Nullable BadRecordException badRecord;

  ProcessLoop(WorkerContext worker, InstanceContext context, ProcessingProbe probe) {
    this.worker = worker;
    this.context = context;
    this.environment = new DeployedEnvironment(context);
    this.probe = probe;
    this.newestState = context.deployment().stateIds().values().stream().reduce(0, Math::max);
    this.tables = context.tables();
    tables.onCovered(() -> post(() -> {}));
    this.policy =
        new CutPolicy(
            context.settings().minCommitInterval().toNanos(),
            context.settings().commitInterval().toNanos(),
            context.budget().epochsBytes(),
            context.scheduler().nanos());
    this.mayHoldBack =
        !context.plan().timedSources().isEmpty()
            || context.plan().hasTables()
            || context.plan().stages().stream().anyMatch(Stage::waits);
    this.inbox =
        new Inbox(
            tables,
            context.budget().queuedBytes(),
            2 * context.budget().pollBytes(),
            bytes -> worker.poller().consumed(bytes));
    this.asyncContext = new WorkerAsyncContext(context, this);
    this.tasks = new RunningTasks(context.budget().cacheBytes());
    this.lastRecommitNanos = context.scheduler().nanos();
  }

  @Override
  public void activate(TaskStart start) {
    post(
        () -> {
          Task task = new Task(start, environment, probe, asyncContext, this::ending);
          firstTicket = task.looksUp() ? tables.draw() : firstTicket;
          tasks.add(task);
        });
  }

  @Override
  public void offer(Tenure tenure, InputBatch batch) {
    post(
        () -> {
          inbox.add(tasks.get(tenure), batch, true);
          moreInputComing = batch.moreWaiting();
        });
  }

  @Override
  public long redriveWanted() {
    return tasks.redriveWanted;
  }

  @Override
  public long redriveReached() {
    return tasks.redriveReached;
  }

  @Override
  public void redrive(InputBatch batch, long from) {
    // Until this mail is read, however long a step takes.
    tasks.redriveWanted = RedriveInput.NOTHING;
    post(
        () -> {
          for (Task task : tasks.all()) {
            if (task.redrives().take(batch, from)) {
              inbox.add(task, batch, false);
            }
          }
          tasks.publishRedrives();
        });
  }

  @Override
  public void review(SourceWatermarks watermarks) {
    post(
        () -> {
          if (!halted()) {
            tasks.all().forEach(task -> attempt(task, () -> task.review(watermarks)));
          }
        });
  }

  @Override
  public void noMoreInput() {
    post(() -> moreInputComing = false);
  }

  @Override
  public void release(List<Tenure> tenures, boolean commit) {
    urgently(
        () -> {
          if (commit) {
            if (!context.clientSettings().classicProtocol()) {
              // Once such a group is empty, its offsets are as old as their last commit.
              tenures.forEach(tenure -> tasks.get(tenure).requireCommit());
            }
            cut();
          }
          for (Tenure tenure : tenures) {
            Task task = tasks.get(tenure);
            if (task.needsCommit()) {
              waiters.noteDropped();
            }
            inbox.removeIf(queued -> queued.task == task);
            tasks.remove(task);
            context.metrics().forget(tenure);
            worker.committer().release(tenure);
          }
        });
  }

  @Override
  public void settled(Effect.Settled settled, long maxEpochBytes) {
    post(
        () -> {
          for (Part part : settled.committed()) {
            Task task = tasks.find(part.tenure());
            if (task != null) {
              task.applied(settled.epoch(), part);
              tasks.publishProgress(task);
            }
          }
          policy.settled(maxEpochBytes);
          waiters.settled(settled.epoch(), settled.whole());
          tasks.shrinkCaches();
        });
  }

  @Override
  public void setPaused(boolean nowPaused, CompletableFuture<Boolean> done) {
    urgently(
        () -> {
          paused = nowPaused;
          done.complete(true);
        });
  }

  /** Has an outbox's offset in the group follow the one in its database. */
  void sinkReached(Tenure tenure, Position position, long packedRows, double excessRejects) {
    post(
        () -> {
          Task task = tasks.find(tenure);
          if (task != null) {
            task.follow(position, packedRows, excessRejects);
            tasks.publishProgress(task);
          }
        });
  }

  void commitNow(CompletableFuture<Boolean> done) {
    urgently(() -> cutAndAwait(done));
  }

  @Override
  public void seek(
      Tenure tenure, TopicPartition partition, long offset, CompletableFuture<Boolean> done) {
    urgently(
        () -> {
          cut();
          inbox.removeIf(queued -> queued.batch.partition().equals(partition));
          tasks.get(tenure).seek(partition, offset);
          waiters.forgetDropped(); // An earlier loss says nothing of this move.
          cutAndAwait(done);
        });
  }

  List<PartitionProgress> progress() {
    return tasks.progress();
  }

  private void urgently(Runnable mail) {
    post(mail);
    probe.requestYield();
  }

  @Override
  public long work() {
    probe.clearYield();
    if (hasMail()) {
      return 0; // Its request to yield may just have been cleared.
    }
    long now = context.scheduler().nanos();
    if (now - lastRecommitNanos >= RECOMMIT_NANOS) {
      lastRecommitNanos = now;
      tasks.all().forEach(Task::requireCommit);
    }
    boolean halted = halted() || !tables.covers(firstTicket);
    long sleep = tend(now, !halted);
    Inbox.Queued input = inbox.next();
    holdBack();
    // Input makes event timers due, so it must wait for them. It only takes turns with the clock's.
    Task busy = firstWithOwnWork(!ownWorkLast || input == null);
    long bytes = 0;
    boolean hasWork = false;
    for (Task task : tasks.all()) {
      bytes += task.cutWanted() ? BEYOND_ANY_BUDGET : task.openBytes();
      hasWork |= task.needsCommit();
    }
    long untilCut = UNTIL_MAIL;
    if (hasWork) {
      boolean drained = halted || (busy == null && inputDrained());
      untilCut = policy.nanosUntilCut(now, bytes, drained);
    }
    if (untilCut == 0) {
      cut();
      inbox.rotate();
      return 0;
    }
    long roomBytes = policy.maxOpenBytes() - bytes;
    if (halted || roomBytes <= 0) {
      return untilCut;
    }
    ownWorkLast = busy != null;
    if (busy != null) {
      tasks.moveToBack(busy);
      attempt(busy, () -> busy.doOwnWork(roomBytes));
      tasks.shrinkCaches();
    } else if (input != null) {
      process(input, roomBytes);
    } else {
      return Math.min(untilCut, sleep);
    }
    return 0;
  }

  private long tend(long nowNanos, boolean mayCall) {
    long nowMillis = context.scheduler().pipelineMillis();
    long sleep = UNTIL_MAIL;
    for (Task task : tasks.all()) {
      try {
        sleep = Math.min(sleep, task.tend(nowNanos, nowMillis, mayCall));
      } catch (StoreFault e) {
        breakDown(task, e);
      }
    }
    return sleep;
  }

  private @Nullable Task firstWithOwnWork(boolean onWallClockToo) {
    for (Task task : tasks.all()) {
      try {
        if (task.hasOwnWork(onWallClockToo)) {
          return task;
        }
      } catch (StoreFault e) {
        breakDown(task, e);
      }
    }
    return null;
  }

  private boolean halted() {
    return paused || badRecord != null;
  }

  private void attempt(Task task, Runnable work) {
    try {
      work.run();
    } catch (StoreFault e) {
      breakDown(task, e);
    } catch (BadRecordException e) {
      badRecord = e;
      cut();
    }
  }

  /**
   * Tells the poll thread which partitions are too far ahead or cannot be taken, if that has
   * changed.
   */
  private void holdBack() {
    if (!mayHoldBack) {
      return;
    }
    TaskTime.align(tasks.all());
    Set<TopicPartition> unwanted = new HashSet<>();
    for (Task task : tasks.all()) {
      List<TopicPartition> awaiting = task.awaitingTables();
      boolean needsRows = task.accepting() && !awaiting.isEmpty();
      unwanted.addAll(awaiting);
      unwanted.addAll(
          !needsRows && inbox.overflows(task, tasks.all().size())
              ? task.inputs()
              : task.time().tooFarAhead());
    }
    if (!unwanted.equals(heldBack)) {
      heldBack = unwanted;
      worker.poller().holdBack(unwanted);
    }
  }

  private boolean inputDrained() {
    return inbox.isEmpty() && !moreInputComing;
  }

  private void process(Inbox.Queued head, long roomBytes) {
    attempt(
        head.task,
        () ->
            head.next =
                head.task.broken()
                    ? head.batch.size()
                    : head.task.process(head.batch, head.next, roomBytes));
    if (badRecord != null) {
      return;
    }
    if (head.next == head.batch.size()) {
      inbox.remove(head);
      tasks.publishRedrives();
    }
    tasks.publishProgress(head.task);
    tasks.shrinkCaches();
  }

  /** Seals what every task has done, if anything, and hands it to the commit thread. */
  private void cut() {
    long epoch = lastEpoch + 1;
    Stamp stamp =
        Stamp.of(worker.identity().transactionalId(), worker.run(), epoch)
            .withNewestState(newestState);
    List<Part> parts = new ArrayList<>();
    long openBytes = 0;
    for (Task task : tasks.all()) {
      openBytes += task.openBytes();
      while (task.needsCommit()) {
        try {
          parts.add(task.seal(stamp));
        } catch (StoreFault e) {
          breakDown(task, e);
        } catch (BadRecordException e) {
          badRecord = e; // Within its task, it comes before any that was found earlier.
        }
      }
      tasks.publishProgress(task);
    }
    if (!parts.isEmpty()) {
      lastEpoch = epoch;
      long sealedBytes = parts.stream().mapToLong(Part::bytes).sum();
      Pace.Size size = policy.sealed(context.scheduler().nanos(), openBytes, sealedBytes);
      worker.committer().commit(epoch, parts, size, inputDrained());
    }
    if (badRecord != null) {
      context.onFailure().accept(badRecord);
    }
  }

  private void breakDown(Task task, StoreFault fault) {
    worker.onStoreFault(task.tenure(), fault);
    task.breakDown();
    waiters.noteDropped();
  }

  private void cutAndAwait(CompletableFuture<Boolean> done) {
    cut();
    if (badRecord == null) {
      waiters.await(lastEpoch, done);
    } else {
      done.completeExceptionally(new SemelException("A bad record stops the pipeline.", badRecord));
    }
  }

  @Override
  public void close() {
    tasks.close();
  }
}
