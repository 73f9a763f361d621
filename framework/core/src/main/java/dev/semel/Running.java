package dev.semel;

import dev.semel.internal.admin.Health;
import dev.semel.internal.instance.Instance;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.model.Fault;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.query.Entries;
import dev.semel.internal.query.Queries;
import dev.semel.internal.startup.StartedInstance;
import dev.semel.internal.worker.Worker;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/**
 * One running instance of a pipeline. Its methods act on this instance alone, not on the others of
 * the group. Any thread may call them, but a step's function may call only {@link #close} and those
 * that do not wait.
 *
 * <p>Those that wait do so for as long as Kafka is away; interrupt the thread to give up. They
 * throw a {@link SemelException} if the instance stops first.
 */
public final class Running implements AutoCloseable {
  /** Where an instance is in its life. */
  public enum Status {
    /** It works, or will as soon as it is {@linkplain Running#readiness ready}. */
    RUNNING,
    /** It has been {@linkplain Running#pause paused}. */
    PAUSED,
    /** It commits its last work, and leaves the group. */
    STOPPING,
    /** It was closed or has reached its end, and its last work is committed. */
    STOPPED,
    /** It is stopping or has stopped, with a {@linkplain Running#failure failure}. */
    FAILED
  }

  private final Instance instance;
  private final Entries entries;
  private final Health health;
  private volatile boolean paused;

  Running(StartedInstance started) {
    this.instance = started.instance();
    this.entries = started.entries();
    this.health = started.health();
  }

  /** Returns its status, without waiting. */
  public Status status() {
    // First, since a failure is known by the time that the stop is complete.
    boolean stopped = instance.stopped().isDone();
    if (failure().isPresent()) {
      return Status.FAILED;
    } else if (instance.stopping()) {
      return stopped ? Status.STOPPED : Status.STOPPING;
    }
    return paused ? Status.PAUSED : Status.RUNNING;
  }

  /**
   * Returns whether it is able to work, as {@code /health/ready} tells it. It does not wait for
   * Kafka.
   */
  public Readiness readiness() {
    return new Readiness(health.obstacles());
  }

  /** Returns what has stopped it, or is stopping it, if anything has failed. */
  public Optional<SemelException> failure() {
    return instance.failure();
  }

  /**
   * Returns a future that completes when {@link #await} would return, and fails with what that
   * would throw. Cancelling it does not stop the instance.
   */
  public CompletableFuture<Void> stopped() {
    return instance.stopped().thenRun(() -> {});
  }

  /**
   * Returns a view of a state, an aggregate or the open frames of a window, by its name.
   *
   * @param keyType that of the stage's input
   * @param valueType that of a value or of an aggregate's result; {@code List} for a list; and
   *     {@code Map} for a map, or for a window, whose frames' results are by the {@link
   *     java.time.Instant} of their start
   */
  public <K, V> StateView<K, V> state(String name, Class<K> keyType, Class<V> valueType) {
    return new StateView<>(new Queries(entries, name), keyType, valueType);
  }

  /**
   * Waits until the instance has stopped: because it was closed, it failed, or it has committed
   * everything in a run with {@code run.to.end}.
   *
   * @throws SemelException if it failed, or its last work is not known to be committed
   */
  public void await() throws InterruptedException {
    checkNotInStep();
    join(instance.stopped());
  }

  /**
   * Stops processing, and returns once no record is being processed. What is done gets committed.
   * The instance keeps its tasks and its place in the group for as long as it is paused.
   */
  public void pause() throws InterruptedException {
    onAllWorkers(worker -> worker.setPaused(true));
    paused = true;
  }

  /** Goes on from where {@link #pause} stopped. */
  public void resume() throws InterruptedException {
    onAllWorkers(worker -> worker.setPaused(false));
    paused = false;
  }

  /**
   * Commits now, and returns once all that was processed before this call is committed.
   *
   * @throws SemelException if work was dropped with a lost task since the last call; the task's
   *     owner then does it again
   */
  public void commit() throws InterruptedException {
    onAllWorkers(Worker::commitNow);
  }

  /**
   * Moves one input, so that {@code offset} is processed next, and returns once that is committed.
   * Records are then skipped or processed again, as asked.
   *
   * @throws SemelException if the partition has to do with state, a shuffle or event time, which
   *     would no longer match it, if it is not among those of {@link #progress}, or if its log has
   *     no such offset
   */
  public void seek(TopicPartition partition, long offset) throws InterruptedException {
    checkNotInStep();
    checkSeekable(partition, offset);
    if (!onAllWorkers(worker -> worker.seek(partition, offset))) {
      throw new SemelException("Cannot seek in " + partition + ": it is not running here.");
    }
  }

  private void checkSeekable(TopicPartition partition, long offset) {
    Plan plan = instance.context().plan();
    Stage stage = plan.reads(partition.topic()) ? plan.stage(plan.taskOf(partition).stage()) : null;
    if (stage != null
        && !(stage.sent().isEmpty()
            && stage.received().isEmpty()
            && stage.timedInputs().isEmpty())) {
      throw new SemelException(
          "Cannot seek in %s: it has event time, or is or feeds a shuffle.".formatted(partition));
    }
    if (stage != null && stage.stateful()) {
      throw new SemelException(
          "Cannot seek in %s: it feeds state, which would no longer match its input."
              .formatted(partition));
    }
    if (progress().stream().noneMatch(running -> running.partition().equals(partition))) {
      throw new SemelException("Cannot seek in " + partition + ": it is not running here.");
    }
    Cluster cluster = instance.context().clients().cluster();
    long start;
    long end;
    try {
      start = cluster.startOffsets(List.of(partition)).getOrDefault(partition, 0L);
      end = cluster.endOffsets(List.of(partition)).getOrDefault(partition, 0L);
    } catch (Fault e) {
      throw new SemelException("Cannot seek in " + partition + ". " + e.getMessage(), e);
    }
    if (offset < start || offset > end) {
      throw new SemelException(
          "Cannot seek to offset %d in %s: its log starts at %d and ends at %d."
              .formatted(offset, partition, start, end));
    }
  }

  /** Returns the partitions that run here now, sorted. One whose state is restoring is left out. */
  public List<Progress> progress() {
    return instance.workers().stream()
        .flatMap(worker -> worker.progress().stream())
        .map(at -> new Progress(at.partition(), at.position(), at.committed()))
        .sorted(
            Comparator.comparing((Progress at) -> at.partition().topic())
                .thenComparingInt(at -> at.partition().partition()))
        .toList();
  }

  /**
   * Commits what is processed, leaves the group and frees everything, within {@code
   * shutdown.timeout.ms} even if Kafka is away or a step is stuck. It throws nothing: the log and
   * {@link #await} tell whether the last work was committed. From a step, it only begins the stop.
   */
  @Override
  public void close() {
    instance.requestStop();
    if (!instance.runsUserCodeOnThisThread()) {
      instance.stopped().exceptionally(failure -> false).join();
    }
  }

  /** Returns whether any worker answered true. */
  private boolean onAllWorkers(Function<Worker, CompletableFuture<Boolean>> request)
      throws InterruptedException {
    checkNotInStep();
    boolean any = false;
    for (CompletableFuture<Boolean> answer : instance.workers().stream().map(request).toList()) {
      join(CompletableFuture.anyOf(answer, instance.stopped()));
      if (!answer.isDone()) {
        throw new SemelException("The pipeline has stopped.");
      }
      any |= answer.join();
    }
    return any;
  }

  private static void join(CompletableFuture<?> future) throws InterruptedException {
    try {
      future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof SemelException failure
          ? failure
          : new SemelException("Semel failed: " + e.getCause(), e);
    }
  }

  private void checkNotInStep() {
    if (instance.runsUserCodeOnThisThread()) {
      throw new IllegalStateException("A step cannot wait for the pipeline that runs it.");
    }
  }
}
