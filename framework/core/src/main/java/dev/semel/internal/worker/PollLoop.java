package dev.semel.internal.worker;

import static java.util.Objects.requireNonNull;

import dev.semel.BadRecordException;
import dev.semel.internal.assignment.Standbys;
import dev.semel.internal.commit.Effect;
import dev.semel.internal.commit.Membership;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.kafka.GroupReader;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.PositionGone;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.RetryPolicy;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.outbox.SinkLoop;
import dev.semel.internal.settings.Guarantee;
import dev.semel.internal.store.Store;
import dev.semel.internal.task.TaskStart;
import dev.semel.internal.worker.Ownership.Phase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The poll thread: owns the consumer, and begins and ends tenures. It polls whatever the other
 * threads do, so that slow code never costs the worker its place in the group. Other loops reach it
 * only through {@link PollMail}.
 */
final class PollLoop extends Loop implements PollMail, GroupReader.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(PollLoop.class);

  /** Mail is read between polls, so this is also how long it may wait. */
  private static final Duration POLL = Duration.ofMillis(50);

  private static final Duration POLL_WHEN_MAIL_IS_DUE = Duration.ofMillis(5);

  private final WorkerContext worker;
  private final InstanceContext context;
  private final RetryPolicy retries;
  private final Scheduler scheduler;
  private final GroupReader reader;
  private final Subscription subscription;
  private final Watchdog watchdog;
  private final Ownership ownership;
  private final FetchControl fetching;
  private final Lease lease;
  private final long maxDrainNanos;
  private @Nullable Membership published;

  /** The tenures that have been let go, and that the commit thread may still be working for. */
  private final Set<Tenure> unreleased = new HashSet<>();

  private long lastPollNanos;
  private boolean subscribed;
  private boolean moreWasWaiting;
  private boolean paused;
  private boolean stopping;
  private long stopDeadlineNanos;

  /** Whether all work was committed, of the tenures that have ended since the stop began. */
  private volatile boolean drainedWhole = true;

  private volatile boolean drained;
  private volatile Standing standing = Standing.OUTSIDE;

  PollLoop(
      WorkerContext worker,
      InstanceContext context,
      GroupReader reader,
      Subscription subscription,
      Watchdog watchdog) {
    this.worker = worker;
    this.context = context;
    this.retries =
        RetryPolicy.of(this, e -> LOG.warn("{}: {} Trying again.", worker, e.getMessage()));
    this.scheduler = context.scheduler();
    this.reader = reader;
    this.subscription = subscription;
    this.watchdog = watchdog;
    this.ownership = new Ownership(context.plan());
    this.lease = new Lease(scheduler, context.clientSettings().lease());
    this.fetching = new FetchControl(reader, context);
    // The group waits for us meanwhile, but only for max.poll.interval.ms.
    this.maxDrainNanos =
        Math.min(
            context.clientSettings().maxPollInterval().toNanos() / 2,
            context.clientSettings().transactionTimeout().toNanos());
  }

  @Override
  public void started(TaskStart start) {
    post(() -> run(start));
  }

  @Override
  public void consumed(long bytes) {
    post(() -> fetching.consumed(bytes));
  }

  @Override
  public void holdBack(Set<TopicPartition> partitions) {
    post(() -> fetching.holdBack(partitions));
  }

  @Override
  public void rewind(Tenure tenure) {
    post(
        () -> {
          if (ownership.phase(tenure) != null) {
            LOG.info("{} rewinds the task {} to its committed offsets.", worker, tenure.task());
            abandon(List.of(tenure));
            beginTenures();
          }
        });
  }

  @Override
  public void released(Tenure tenure, boolean whole) {
    post(
        () -> {
          unreleased.remove(tenure);
          if (ownership.phase(tenure) != null) {
            drainedWhole &= whole || !stopping;
            ownership.end(tenure);
            publish();
          }
        });
  }

  @Override
  public void commitOffsets(Effect.CommitOffsetsAlone commit) {
    post(
        () -> {
          try {
            if (!ownership.tenures().containsAll(commit.tenures())) {
              throw new KafkaFault(FailureKind.GROUP_MOVED, "A task has left the worker.", null);
            }
            reader.commit(commit.offsets());
            worker.committer().offsetsCommitted(null);
          } catch (KafkaFault e) {
            worker.committer().offsetsCommitted(e);
          }
        });
  }

  void setPaused(boolean nowPaused, CompletableFuture<Boolean> done) {
    post(
        () -> {
          paused = nowPaused;
          worker.processor().setPaused(nowPaused, done);
        });
  }

  /** Completes {@code done} with false if the partition is not running here. */
  void seek(TopicPartition partition, long offset, CompletableFuture<Boolean> done) {
    post(
        () -> {
          Tenure tenure = ownership.running(partition);
          if (tenure == null) {
            done.complete(false);
          } else {
            fetching.open(partition, Position.at(offset));
            worker.processor().seek(tenure, partition, offset, done);
          }
        });
  }

  /** Commits what can be committed by the deadline, then leaves the group and ends. */
  void stop(long deadlineNanos) {
    post(
        () -> {
          stopping = true;
          stopDeadlineNanos = deadlineNanos;
          drain(ownership.tenures());
        });
  }

  Standing standing() {
    return ending() ? Standing.OUTSIDE : standing;
  }

  Optional<Duration> silence() {
    return lease.overdue();
  }

  /** Returns whether the worker has stopped with all of its work committed. */
  boolean stoppedWhole() {
    return drained && drainedWhole;
  }

  @Override
  public long work() {
    if (!subscribed) {
      subscribed = true;
      reader.subscribe(context.plan().inputs(), this);
    }
    long now = scheduler.nanos();
    if (stopping && (!ownership.any(Phase.DRAINING) || now - stopDeadlineNanos >= 0)) {
      abandon(ownership.tenures());
      drained = true;
      end();
      return 0;
    }
    watch(now);
    if (!stopping && subscription.becameReady()) {
      reader.requestRebalance("has warmed up the tasks that it was promised");
    }
    handOver();
    boolean holding = paused || fetching.full();
    long untilPoll = lastPollNanos + POLL.toNanos() - now;
    if (holding && untilPoll > 0) {
      return untilPoll; // Room usually comes sooner, and then there was no need to pause.
    }
    fetching.setFlowing(!holding);
    List<InputBatch> batches = poll(holding ? Duration.ZERO : pollTimeout());
    lastPollNanos = scheduler.nanos();
    publish(); // The member epoch can change with no callback.
    standing =
        new Standing(
            requireNonNull(published).group().generationId() > 0 && !stopping,
            ownership.tenures().isEmpty(),
            subscription.anyPromised());
    if (moreWasWaiting && batches.isEmpty() && !holding) {
      moreWasWaiting = false;
      worker.processor().noMoreInput();
    }
    for (InputBatch batch : batches) {
      if (ownership.running(batch.partition()) != null && fetching.isOpen(batch.partition())) {
        fetching.admit(batch);
      }
    }
    handOver();
    return 0;
  }

  private void handOver() {
    for (InputBatch batch = fetching.next(); batch != null; batch = fetching.next()) {
      Tenure tenure = ownership.running(batch.partition());
      if (tenure != null) { // It is, unless the worker is ending.
        moreWasWaiting = batch.moreWaiting();
        worker.processor().offer(tenure, batch);
      }
    }
  }

  private List<InputBatch> poll(Duration timeout) {
    try {
      return retries.attempt(() -> reader.poll(timeout), List.of());
    } catch (PositionGone e) {
      Tenure tenure = ownership.running(e.partition());
      if (!context.plan().isShuffle(e.partition().topic())) {
        throw e.report();
      }
      // The start of its next tenure tells a loss from a later owner's purge.
      if (tenure != null) {
        abandon(List.of(tenure));
        beginTenures();
      }
      return List.of();
    }
  }

  private Duration pollTimeout() {
    boolean mailIsDue =
        stopping
            || ownership.any(Phase.STARTING)
            || context.settings().guarantee() != Guarantee.EXACTLY_ONCE;
    return mailIsDue ? POLL_WHEN_MAIL_IS_DUE : POLL;
  }

  private void watch(long now) {
    BadRecordException stuck = watchdog.look(now);
    if (stuck != null) {
      throw stuck;
    }
  }

  @Override
  public void standbys(Standbys standbys) {
    subscription.accept(standbys);
  }

  @Override
  public void assigned(Collection<TopicPartition> partitions) {
    ownership.assign(partitions);
    context.metrics().rebalances.increment();
    List<Tenure> begun = beginTenures();
    if (!begun.isEmpty()) {
      LOG.info("{} takes the tasks {}.", worker, tasksOf(begun));
    }
  }

  @Override
  public void revoked(Collection<TopicPartition> partitions) {
    List<Tenure> leaving = ownership.unassign(partitions);
    if (leaving.isEmpty()) {
      return;
    }
    LOG.info("{} hands over the tasks {}.", worker, tasksOf(leaving));
    drain(leaving);
    long deadline = scheduler.nanos() + maxDrainNanos;
    while (!ending() && leaving.stream().anyMatch(tenure -> ownership.phase(tenure) != null)) {
      // First the fresh metadata: the epoch in flight cannot commit without it.
      publish();
      long now = scheduler.nanos();
      if (now - deadline >= 0 || (stopping && now - stopDeadlineNanos >= 0)) {
        break;
      }
      scheduler.awaitMail(this, POLL.toNanos());
      readMail();
    }
    abandon(leaving);
    if (unreleased.stream()
        .anyMatch(old -> leaving.stream().anyMatch(tenure -> tenure.task().equals(old.task())))) {
      fenceOwnWriter();
    }
  }

  /**
   * Under the consumer protocol, a member that has more to hand over keeps its epoch after it has
   * let some partitions go. Offsets for those that are still on their way would be accepted, after
   * their new owner's. So the producer that may be sending them is fenced first.
   */
  private void fenceOwnWriter() {
    boolean needed =
        !context.clientSettings().classicProtocol()
            && context.settings().guarantee() == Guarantee.EXACTLY_ONCE;
    while (needed && !ending()) {
      try {
        context.clients().cluster().fence(List.of(worker.identity().transactionalId()));
        needed = false;
      } catch (KafkaFault e) {
        LOG.warn("{} cannot hand over yet. {}", worker, e.getMessage());
        scheduler.awaitMail(this, POLL.toNanos());
        readMail();
      }
    }
  }

  @Override
  public void lost(Collection<TopicPartition> partitions) {
    fetching.forget(partitions);
    List<Tenure> gone = ownership.unassign(partitions);
    if (!gone.isEmpty() && !ending()) {
      LOG.warn(
          "{} has lost the tasks {}, and drops their uncommitted work.", worker, tasksOf(gone));
    }
    gone.forEach(tenure -> context.stores().setWarm(tenure.task(), false));
    abandon(gone);
  }

  private List<Tenure> beginTenures() {
    List<Tenure> begun = stopping || ending() ? List.of() : ownership.beginTenures();
    publish();
    begun.forEach(worker.restorer()::start);
    return begun;
  }

  private void run(TaskStart start) {
    Tenure tenure = start.tenure();
    if (ownership.phase(tenure) != Phase.STARTING) {
      return;
    }
    ownership.move(tenure, Phase.RUNNING);
    Store store = start.store();
    if (store != null) {
      worker.committer().adopt(tenure, store);
    }
    worker.processor().activate(start);
    SinkLoop sink = worker.sinkOf(tenure.task());
    if (sink == null) {
      start.positions().forEach(fetching::open);
    } else {
      start
          .positions()
          .values()
          .forEach(
              committed ->
                  sink.start(tenure, committed, start.greatest(Stamp::deadThousandths) / 1e3));
    }
  }

  /** Has the tenures commit what they have done. Each ends when the commit thread releases it. */
  private void drain(Collection<Tenure> tenures) {
    letGo(tenures, true);
  }

  /** Ends the tenures now. A transaction whose offsets were accepted may still commit. */
  private void abandon(Collection<Tenure> tenures) {
    letGo(tenures, false);
  }

  private void letGo(Collection<Tenure> tenures, boolean commit) {
    List<Tenure> running = new ArrayList<>();
    boolean changed = false;
    for (Tenure tenure : tenures) {
      Phase phase = ownership.phase(tenure);
      if (phase == Phase.STARTING) {
        worker.restorer().finish(tenure);
      } else if (phase == Phase.RUNNING) {
        running.add(tenure);
        unreleased.add(tenure);
        SinkLoop sink = worker.sinkOf(tenure.task());
        if (sink != null) {
          sink.release(tenure);
        }
        ownership.move(tenure, Phase.DRAINING);
        if (!ending()) {
          fetching.close(context.plan().inputsOf(tenure.task()));
        }
      }
      if (phase == Phase.STARTING || (phase != null && !commit)) {
        drainedWhole &= phase == Phase.STARTING || !stopping;
        ownership.end(tenure);
        changed = true;
      }
    }
    if (changed) {
      withdraw();
    }
    if (!running.isEmpty()) {
      worker.processor().release(running, commit);
    }
  }

  /** Tells the commit thread the group's metadata and the tenures, as one value. */
  private void publish() {
    Membership membership = new Membership(reader.group(), ownership.tenures());
    lease.look(reader.answeredHeartbeats(), membership.group().generationId());
    publish(membership);
  }

  /**
   * Tells the commit thread that tenures have ended, but no newer metadata: when partitions are
   * lost, that may be from a generation in which they had another owner.
   */
  private void withdraw() {
    if (published != null) {
      publish(new Membership(published.group(), ownership.tenures()));
    }
  }

  private void publish(Membership membership) {
    if (!membership.equals(published)) {
      published = membership;
      worker.committer().membershipChanged(membership);
    }
  }

  private static List<String> tasksOf(List<Tenure> tenures) {
    return tenures.stream().map(tenure -> tenure.task().toString()).toList();
  }

  @Override
  public void close() {
    abandon(ownership.tenures());
    reader.close(worker.closeTimeout());
  }
}
