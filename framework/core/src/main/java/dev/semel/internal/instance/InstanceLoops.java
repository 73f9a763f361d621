package dev.semel.internal.instance;

import dev.semel.internal.control.Deployment;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.lookup.LookupLoop;
import dev.semel.internal.lookup.LookupTables;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.metrics.InstanceMetrics;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.restore.RestoreContext;
import dev.semel.internal.restore.StandbyForecast;
import dev.semel.internal.restore.StandbyLoop;
import dev.semel.internal.restore.StoreRegistry;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.snapshot.SnapshotSite;
import dev.semel.internal.snapshot.Snapshots;
import dev.semel.internal.worker.InstanceContext;
import dev.semel.internal.worker.Worker;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Wires one instance together, and runs its loops: those of its workers, and those that they share.
 * The real instance and the simulator differ only in the {@link Platform} that they give it.
 */
public final class InstanceLoops {
  private final InstanceContext context;
  private final String run;
  private final List<Worker> workers = new CopyOnWriteArrayList<>();
  private final Map<Loop, Scheduler.LoopThread> shared = new LinkedHashMap<>();
  private final MonitorLoop monitor;

  /**
   * Checks the plan against the cluster and creates its topics, and starts nothing.
   *
   * @param toEnd whether it is a run to the end
   * @param onEndReached hears that such a run is complete
   */
  public InstanceLoops(
      Plan plan,
      Settings settings,
      ClientSettings clientSettings,
      boolean toEnd,
      boolean keepOpen,
      Platform platform,
      Consumer<Throwable> onFailure,
      Runnable onEndReached) {
    Clients clients = platform.clients();
    run = platform.run();
    platform.databases().checkAtStart(plan, settings.guarantee());
    Deployment deployment =
        new Deployment(plan, clients, platform.controlLog(), clientSettings.maxRecordBytes(), run);
    clients.watch().verifyWith(deployment::verify);
    InstanceMetrics metrics = new InstanceMetrics(plan);
    SnapshotSite site = platform.snapshots();
    context =
        new InstanceContext(
            plan,
            platform.codecs(),
            platform.instanceId(),
            settings,
            clientSettings,
            platform.budget(),
            deployment,
            deployment.beginRun(toEnd, keepOpen),
            clients,
            platform.databases(),
            platform.tracing(),
            new StoreRegistry(platform.stores()),
            site == null
                ? null
                : new Snapshots(site, deployment, clients.cluster(), metrics, platform.scheduler()),
            new LookupTables(),
            metrics,
            platform.scheduler(),
            onFailure);
    monitor = new MonitorLoop(context, workers, onEndReached);
  }

  public InstanceContext context() {
    return context;
  }

  /** If this throws, call {@link #end}. */
  public void start() {
    start("standby", standbyLoop());
    if (!context.plan().tables().isEmpty()) {
      start("lookup", lookupLoop());
    }
    for (int i = 0; i < context.budget().workers(); i++) {
      Worker worker = new Worker(context, i, run);
      worker.start();
      workers.add(worker);
    }
    if (!context.plan().timedSources().isEmpty() || !context.plan().awaitedTables().isEmpty()) {
      start("watermarks", new WatermarkLoop(context, workers));
    }
    if (context.plan().policies().anyDeadLetters()) {
      start("redrive", new RedriveLoop(context, workers));
    }
    Snapshots snapshots = context.snapshots();
    if (snapshots != null) {
      start("snapshots", snapshots.loop());
    }
    start("monitor", monitor);
  }

  private StandbyLoop standbyLoop() {
    RestoreContext restores = context.forRestores();
    List<String> members =
        IntStream.range(0, context.budget().workers())
            .mapToObj(worker -> context.identity(worker).groupInstanceId())
            .toList();
    int replicas =
        context.clientSettings().classicProtocol() ? 0 : context.settings().standbyReplicas();
    return new StandbyLoop(restores, new StandbyForecast(restores, members, replicas));
  }

  private LookupLoop lookupLoop() {
    List<TopicSpec> topics = List.copyOf(context.plan().tables());
    return new LookupLoop(
        context.tables(),
        topics,
        context.plan()::listsRowsOf,
        context
            .deployment()
            .partitionsOf(topics.stream().map(TopicSpec::name).distinct().sorted().toList()),
        context.budget().tablesBytes(),
        context.clients(),
        context.scheduler());
  }

  private void start(String job, Loop loop) {
    String name = "semel-" + context.pipelineName() + "-" + job;
    shared.put(loop, context.scheduler().start(name, loop, context.onFailure()));
  }

  /** Returns a sentence for each service that a serde waits for. */
  List<String> outages() {
    return Stream.concat(
            workers.stream().map(Worker::outage),
            shared.keySet().stream().map(loop -> loop.outage().clause()))
        .filter(clause -> !clause.isEmpty())
        .distinct()
        .map(clause -> "It " + clause + ".")
        .toList();
  }

  public List<Worker> workers() {
    return workers;
  }

  /** Has every worker commit what it can by the deadline, and leave the group. */
  public void drain(long deadlineNanos) {
    monitor.end();
    workers.forEach(worker -> worker.drain(deadlineNanos));
  }

  /** Lets the sinks write what the workers have committed last, until the deadline. */
  void finishSinks(long deadlineNanos) {
    workers.forEach(Worker::finishSinks);
    workers.forEach(worker -> worker.awaitSinks(deadlineNanos));
  }

  /** Ends every loop after its current step. The shared ones have nothing to finish. */
  public void end() {
    shared.keySet().forEach(Loop::end);
    shared.values().forEach(Scheduler.LoopThread::interrupt);
    workers.forEach(Worker::end);
  }

  void awaitEnded(long deadlineNanos) {
    workers.forEach(worker -> worker.awaitEnded(deadlineNanos));
    shared.values().forEach(thread -> thread.join(deadlineNanos));
  }
}
