package dev.semel.internal.runtime;

import dev.semel.BadRecordException;
import dev.semel.SemelException;
import dev.semel.internal.commit.Effect;
import dev.semel.internal.commit.Part;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.store.StoreFault;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The processing thread: owns the tasks, runs user code, and cuts epochs. It never waits for a
 * commit unless the open epoch is full. Its package-private methods may be called from any thread.
 */
final class ProcessLoop extends Loop {
  /** Well within the week after which a broker forgets idle offsets and transactional ids. */
  private static final long RECOMMIT_NANOS = TimeUnit.HOURS.toNanos(1);

  /** A batch that is not used up yet. */
  private static final class Queued {
    final Task task;
    final InputBatch batch;

    /** For the lookup tables; see {@link Tables}. */
    final long ticket;

    int next;

    Queued(Task task, InputBatch batch, long ticket) {
      this.ticket = ticket;
      this.task = task;
      this.batch = batch;
    }
  }

  private final Worker worker;
  private final Environment environment;
  private final Pulse pulse;
  private final Tables tables;
  private final CutPolicy policy;
  private final long cacheBudgetBytes;
  private final boolean hasEventTime;
  private final Map<Tenure, Task> tasks = new LinkedHashMap<>();
  private final Deque<Queued> queue = new ArrayDeque<>();
  private final CommitWaiters waiters = new CommitWaiters();
  private final Map<Tenure, List<PartitionProgress>> progress = new ConcurrentHashMap<>();
  private Set<TopicPartition> heldBack = Set.of();

  /** Nothing fires before the lookup tables cover this. */
  private long firstTicket;

  private long lastEpoch;
  private long lastRecommitNanos;
  private boolean moreInputComing;
  private boolean paused;
  private boolean firedLast;

  /** Once set, no further record is processed. */
  private @Nullable BadRecordException badRecord;

  ProcessLoop(Worker worker, Environment environment, Pulse pulse) {
    this.worker = worker;
    this.environment = environment;
    this.pulse = pulse;
    this.tables = environment.tables();
    tables.onCovered(() -> post(() -> {}));
    this.policy =
        new CutPolicy(
            environment.settings().commitInterval().toNanos(),
            environment.budget().epochsBytes(),
            environment.scheduler().nanos());
    this.hasEventTime = !environment.plan().timedSources().isEmpty();
    this.cacheBudgetBytes = environment.budget().cacheBytes();
    this.lastRecommitNanos = environment.scheduler().nanos();
  }

  void activate(TaskStart start) {
    post(
        () -> {
          Task task = new Task(start, environment, pulse, this::ending);
          tasks.put(start.tenure(), task);
          firstTicket = task.looksUp() ? tables.draw() : firstTicket;
          publishProgress(task);
        });
  }

  void offer(Tenure tenure, InputBatch batch) {
    post(
        () -> {
          Task task = task(tenure);
          queue.addLast(new Queued(task, batch, task.looksUp() ? tables.draw() : 0));
          moreInputComing = batch.moreWaiting();
        });
  }

  void review(Board board) {
    post(
        () -> {
          if (!halted()) {
            tasks.values().forEach(task -> attempt(task, () -> task.review(board)));
            holdBack();
          }
        });
  }

  /** Takes back a batch's word that more input was waiting. */
  void noMoreInput() {
    post(() -> moreInputComing = false);
  }

  /** Ends a tenure. Its open work is sealed first if {@code commit}, and is dropped otherwise. */
  void release(List<Tenure> tenures, boolean commit) {
    urgently(
        () -> {
          if (commit) {
            if (!environment.clientSettings().classicProtocol()) {
              // Once such a group is empty, its offsets are as old as their last commit.
              tenures.forEach(tenure -> task(tenure).requireCommit());
            }
            cut();
          }
          for (Tenure tenure : tenures) {
            Task task = task(tenure);
            if (task.hasWork()) {
              waiters.noteDropped();
            }
            discard(queued -> queued.task == task);
            task.time().report();
            tasks.remove(tenure);
            progress.remove(tenure);
            worker.committer().release(tenure);
          }
          holdBack();
        });
  }

  void settled(Effect.Settled settled) {
    post(
        () -> {
          for (Part part : settled.committed()) {
            Task task = tasks.get(part.tenure());
            if (task != null) {
              task.applied(settled.epoch(), part);
              publishProgress(task);
            }
          }
          policy.settled();
          waiters.settled(settled.epoch(), settled.whole());
          shrinkCaches();
        });
  }

  void setPaused(boolean nowPaused, CompletableFuture<Boolean> done) {
    urgently(
        () -> {
          paused = nowPaused;
          done.complete(true);
        });
  }

  void commitNow(CompletableFuture<Boolean> done) {
    urgently(() -> cutAndAwait(done));
  }

  /** All that was offered before this call is from the old position, and all after from the new. */
  void seek(Tenure tenure, TopicPartition partition, long offset, CompletableFuture<Boolean> done) {
    urgently(
        () -> {
          cut();
          discard(queued -> queued.batch.partition().equals(partition));
          task(tenure).seek(partition, offset);
          waiters.forgetDropped(); // An earlier loss says nothing of this move.
          cutAndAwait(done);
        });
  }

  List<PartitionProgress> progress() {
    return progress.values().stream().flatMap(List::stream).toList();
  }

  private void urgently(Runnable mail) {
    post(mail);
    pulse.requestYield();
  }

  @Override
  long work() {
    pulse.clearYield();
    if (hasMail()) {
      return 0; // Its request to yield may just have been cleared.
    }
    long now = environment.scheduler().nanos();
    if (now - lastRecommitNanos >= RECOMMIT_NANOS) {
      lastRecommitNanos = now;
      tasks.values().forEach(Task::requireCommit);
    }
    long nowMillis = environment.scheduler().pipelineMillis();
    long bytes = 0;
    long sleep = UNTIL_MAIL;
    boolean hasWork = false;
    // Input makes event timers due, so it must wait for them. It only takes turns with the clock's.
    boolean inputsTurn = firedLast && inputReady();
    Task firing = null;
    for (Task task : tasks.values()) {
      try {
        if (task.hasFirings(nowMillis, !inputsTurn) && firing == null) {
          firing = task;
        }
        sleep = Math.min(sleep, task.tend(now));
      } catch (StoreFault e) {
        breakDown(task, e);
      }
      bytes += task.openBytes();
      hasWork |= task.hasWork();
    }
    boolean halted = halted() || !tables.covers(firstTicket);
    long untilCut = UNTIL_MAIL;
    if (hasWork) {
      boolean drained = halted || (firing == null && inputDrained());
      untilCut = policy.nanosUntilCut(now, bytes, drained);
    }
    if (untilCut == 0) {
      cut();
      return 0;
    }
    long roomBytes = policy.maxOpenBytes() - bytes;
    if (halted || roomBytes <= 0) {
      return untilCut;
    }
    firedLast = firing != null;
    if (firing != null) {
      Task task = firing;
      attempt(task, () -> task.fire(roomBytes));
      shrinkCaches();
    } else if (!inputReady()) {
      return Math.min(untilCut, sleep);
    } else {
      processNext(roomBytes);
    }
    return 0;
  }

  private boolean inputReady() {
    return !queue.isEmpty() && tables.covers(queue.getFirst().ticket);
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
   * Tells the poll thread which partitions are too far ahead in event time, if that has changed.
   */
  private void holdBack() {
    if (!hasEventTime) {
      return;
    }
    Set<TopicPartition> ahead = new HashSet<>();
    tasks.values().forEach(task -> ahead.addAll(task.time().tooFarAhead()));
    if (!ahead.equals(heldBack)) {
      heldBack = ahead;
      worker.poller().holdBack(ahead);
    }
  }

  private boolean inputDrained() {
    return queue.isEmpty() && !moreInputComing;
  }

  private void processNext(long roomBytes) {
    Queued head = queue.getFirst();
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
      queue.removeFirst();
      worker.poller().consumed(head.batch.bytes());
    }
    holdBack();
    publishProgress(head.task);
    shrinkCaches();
  }

  /** Seals what every task has done, if anything, and hands it to the commit thread. */
  private void cut() {
    long epoch = lastEpoch + 1;
    Stamp stamp = Stamp.of(worker.identity().transactionalId(), worker.run(), epoch);
    List<Part> parts = new ArrayList<>();
    for (Task task : tasks.values()) {
      while (task.hasWork()) {
        try {
          parts.add(task.seal(stamp));
        } catch (StoreFault e) {
          breakDown(task, e);
        } catch (BadRecordException e) {
          badRecord = e; // Within its task, it comes before any that was found earlier.
        }
      }
      publishProgress(task);
    }
    if (!parts.isEmpty()) {
      lastEpoch = epoch;
      policy.sealed(environment.scheduler().nanos(), parts.stream().mapToLong(Part::bytes).sum());
      worker.committer().commit(epoch, parts, inputDrained());
    }
    if (badRecord != null) {
      environment.onFailure().accept(badRecord);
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

  private void discard(Predicate<Queued> test) {
    queue.stream().filter(test).forEach(queued -> worker.poller().consumed(queued.batch.bytes()));
    queue.removeIf(test);
  }

  /** Takes the excess from the tasks that hold more than an even share. */
  private void shrinkCaches() {
    long excess = -cacheBudgetBytes;
    for (Task task : tasks.values()) {
      excess += task.cacheBytes();
    }
    for (Task task : tasks.values()) {
      long before = task.cacheBytes();
      task.shrinkCacheTo(Math.max(cacheBudgetBytes / tasks.size(), before - excess));
      excess -= before - task.cacheBytes();
    }
  }

  private void publishProgress(Task task) {
    progress.put(task.tenure(), task.progress());
  }

  private Task task(Tenure tenure) {
    Task task = tasks.get(tenure);
    if (task == null) {
      throw new IllegalStateException("Mail came for " + tenure + ", which is not running.");
    }
    return task;
  }

  @Override
  public void close() {
    progress.clear();
  }
}
