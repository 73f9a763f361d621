package dev.semel.internal.instance;

import dev.semel.BadRecordException;
import dev.semel.SemelException;
import dev.semel.internal.kafka.AdminThread;
import dev.semel.internal.kafka.ControlLog;
import dev.semel.internal.kafka.KafkaClients;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.loop.ThreadScheduler;
import dev.semel.internal.model.Fault;
import dev.semel.internal.operator.Tracing;
import dev.semel.internal.outbox.Databases;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Guarantee;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.settings.MemoryBudget;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.settings.SnapshotSettings;
import dev.semel.internal.snapshot.SnapshotSite;
import dev.semel.internal.store.RocksStores;
import dev.semel.internal.store.StateDirectory;
import dev.semel.internal.worker.InstanceContext;
import dev.semel.internal.worker.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One running copy of a pipeline, on real Kafka, RocksDB and threads: starts its workers, and stops
 * them within {@code shutdown.timeout.ms} whatever they are doing. Thread-safe.
 */
public final class Instance {
  private static final Logger LOG = LoggerFactory.getLogger(Instance.class);

  /** Apart from the rest, so that a program that reports failures itself can silence it. */
  private static final Logger FAILURES = LoggerFactory.getLogger("dev.semel.Failure");

  // When each stage of a stop is given up, as a share of shutdown.timeout.ms.
  private static final double COMMITTED_BY = 0.5;
  private static final double LEFT_GROUP_BY = 0.62;
  private static final double LOOPS_ENDED_BY = 0.74;
  private static final double CLOSED_BY = 0.9;

  /**
   * How long the sinks may go on after the last commit. What they leave stays in their outboxes.
   */
  private static final long SINKS_NANOS = TimeUnit.SECONDS.toNanos(3);

  private final Resources resources = new Resources();
  private final Scheduler scheduler = new ThreadScheduler();

  private final AtomicReference<@Nullable SemelException> failure = new AtomicReference<>();
  private final CompletableFuture<Boolean> stopWanted = new CompletableFuture<>();
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
  private final InstanceContext context;
  private final RocksStores stores;
  private final KafkaClients clients;
  private final InstanceLoops loops;

  /** Set once loops are being ended; what they throw from then on is a result of that. */
  private volatile boolean ending;

  /** Checks the settings and the cluster, and starts. A failure leaves nothing open. */
  public Instance(Plan plan, Settings settings, Tracing tracing) {
    try {
      plan.checkFits(settings.guarantee());
      ClientSettings clientSettings = new ClientSettings(settings);
      clientSettings.warnings().forEach(LOG::warn);
      StateDirectory directory = StateDirectory.lock(settings.stateDir(), plan.pipeline());
      resources.add(directory::close);
      String id =
          Objects.requireNonNullElse(clientSettings.groupInstanceId(), directory.instanceId());
      String run = UUID.randomUUID().toString().substring(0, 13);
      MemoryBudget budget = MemoryBudget.of(settings);
      stores = new RocksStores(directory.stores(), budget.rocksBytes(), budget.packedBytes());
      resources.add(stores::close);
      if (plan.stages().stream().anyMatch(Stage::stateful)) {
        stores.preload();
      }
      SnapshotSettings wanted = settings.snapshots();
      SnapshotSite snapshots =
          wanted == null ? null : new SnapshotSite(wanted, directory.snapshots());
      if (snapshots != null) {
        resources.add(snapshots::close);
      }
      clients = KafkaClients.connect(settings, clientSettings, Identity.of(plan.pipeline(), id, 0));
      resources.add(() -> clients.close(Duration.ZERO));
      AdminThread.onDeath(clientSettings, Identity.of(plan.pipeline(), id, 0), this::fail);
      warnOfOldTransactions(settings);
      ControlLog log = clients.controlLog(plan.controlTopic());
      resources.add(() -> log.close(settings.shutdownTimeout().dividedBy(20)));
      Platform platform =
          new Platform(
              id,
              run,
              clients,
              log,
              stores,
              snapshots,
              scheduler,
              budget,
              plan.codecs(),
              Databases.REAL,
              tracing);
      loops =
          new InstanceLoops(
              plan,
              settings,
              clientSettings,
              settings.runToEnd(),
              settings.keepOpen(),
              platform,
              this::fail,
              this::requestStop);
      context = loops.context();
      resources.add(loops::end);
      loops.start();
      Thread supervisor = new Thread(this::supervise, "semel-" + plan.pipeline());
      supervisor.setDaemon(false); // A running pipeline keeps the JVM alive.
      supervisor.setUncaughtExceptionHandler((thread, e) -> abandon(e));
      supervisor.start();
    } catch (RuntimeException | Error e) {
      ending = true;
      resources.close();
      throw e instanceof RuntimeException plain && !(e instanceof Fault) ? plain : explain(e);
    }
  }

  private void warnOfOldTransactions(Settings settings) {
    if (settings.guarantee() == Guarantee.EXACTLY_ONCE
        && clients.cluster().transactionVersion() < 2) {
      LOG.warn(
          "The cluster's transaction.version is below 2, where a delayed request can end the wrong"
              + " transaction (KAFKA-17754). Raise it, on Kafka 4.0 or later.");
    }
  }

  public InstanceContext context() {
    return context;
  }

  public KafkaClients clients() {
    return clients;
  }

  /** Returns RocksDB's cached blocks and memtables. */
  public long nativeBytes() {
    return stores.usedBytes();
  }

  /**
   * Has something closed with the instance, before all that it opened itself; at once if it has
   * stopped.
   */
  public void own(Runnable closer) {
    resources.add(closer);
  }

  /** Returns a sentence for each service that a serde waits for. */
  public List<String> outages() {
    return loops.outages();
  }

  public boolean stopping() {
    return stopWanted.isDone();
  }

  public List<Worker> workers() {
    return loops.workers();
  }

  /** Completes once the instance has stopped; exceptionally, unless it stopped cleanly. */
  public CompletableFuture<Boolean> stopped() {
    return stopped;
  }

  public boolean runsUserCodeOnThisThread() {
    return workers().stream().anyMatch(Worker::runsUserCodeOnThisThread);
  }

  public void requestStop() {
    stopWanted.complete(true);
  }

  /** Returns the failure because of which it is stopping, or has stopped. */
  public Optional<SemelException> failure() {
    return Optional.ofNullable(failure.get());
  }

  /** Stops the instance, and has it report this unless something else has failed first. */
  public void fail(Throwable cause) {
    if (!ending) {
      failure.compareAndSet(null, explain(cause));
    }
    requestStop();
  }

  /** Returns a failure as the author is to see it. */
  public static SemelException explain(Throwable cause) {
    if (cause instanceof SemelException explained) {
      return explained;
    }
    return new SemelException(
        cause instanceof Fault ? String.valueOf(cause.getMessage()) : "Semel failed: " + cause,
        cause);
  }

  private void supervise() {
    stopWanted.join();
    long begun = scheduler.nanos();

    // After a bad record all earlier work is sound. After any other failure it may not be.
    SemelException first = failure.get();
    if (first == null || first instanceof BadRecordException) {
      loops.drain(deadline(begun, COMMITTED_BY));
      workers().forEach(worker -> worker.awaitDrained(deadline(begun, LEFT_GROUP_BY)));
      loops.finishSinks(Math.min(scheduler.nanos() + SINKS_NANOS, deadline(begun, LEFT_GROUP_BY)));
    }
    boolean whole = workers().stream().allMatch(Worker::stoppedWhole);
    List<String> outages = outages();
    ending = true;
    loops.end();
    long grace = Math.min(deadline(scheduler.nanos(), 0.12), deadline(begun, LOOPS_ENDED_BY));
    loops.awaitEnded(grace);
    closeResources(deadline(begun, CLOSED_BY));
    report(whole, outages);
  }

  /** The stop itself has failed, as it may when memory has run out. */
  private void abandon(Throwable cause) {
    try {
      failure.compareAndSet(null, explain(cause));
      ending = true;
      resources.close();
    } finally {
      stopped.completeExceptionally(Objects.requireNonNullElse(failure.get(), cause));
    }
  }

  /** On a thread of its own, since a disk or a client may hang. */
  private void closeResources(long deadlineNanos) {
    Thread closer = new Thread(resources::close, Thread.currentThread().getName() + "-close");
    closer.setDaemon(true);
    closer.start();
    try {
      TimeUnit.NANOSECONDS.timedJoin(closer, deadlineNanos - scheduler.nanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void report(boolean whole, List<String> outages) {
    String pipeline = context.plan().pipeline();
    SemelException cause = failure.get();
    if (cause == null && whole) {
      LOG.info("The pipeline {} has stopped. Its last work is committed.", pipeline);
      stopped.complete(true);
      return;
    }
    if (cause == null) {
      cause =
          new SemelException(
              ("The pipeline %s has stopped, but its last work is not known to be committed: Kafka"
                          + " or a step did not answer within shutdown.timeout.ms, or a task was lost."
                          + " The next start goes on from what is committed.")
                      .formatted(pipeline)
                  + outages.stream().map(sentence -> " " + sentence).collect(Collectors.joining()));
      failure.set(cause);
    }
    FAILURES.error("{}", cause.getMessage());
    stopped.completeExceptionally(cause);
  }

  private long deadline(long begunNanos, double share) {
    return begunNanos + (long) (share * context.settings().shutdownTimeout().toNanos());
  }
}
