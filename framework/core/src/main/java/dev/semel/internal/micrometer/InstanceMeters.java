package dev.semel.internal.micrometer;

import dev.semel.internal.admin.Health;
import dev.semel.internal.instance.Instance;
import dev.semel.internal.loop.CallThreads;
import dev.semel.internal.metrics.InstanceMetrics;
import dev.semel.internal.metrics.SinkMetrics;
import dev.semel.internal.metrics.TaskReport;
import dev.semel.internal.metrics.Wait;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Waiting;
import dev.semel.internal.plan.Outbox;
import dev.semel.internal.plan.Outline;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The meters of one instance. They read what its loops count anyway, and only when they are read.
 * Thread-safe.
 */
public final class InstanceMeters implements AutoCloseable {
  private static final Map<String, ToLongFunction<Waiting>> KINDS_OF_WAITING =
      Map.of("records", Waiting::records, "windows", Waiting::windows, "timers", Waiting::timers);

  private final Instance instance;
  private final InstanceMetrics metrics;
  private final Sampler sampler;
  private final Health health;
  private final OwnLag lag;
  private final List<Runnable> removers = new ArrayList<>();
  private @Nullable Supplier<String> page;
  private boolean closed;

  public InstanceMeters(Instance instance, Sampler sampler, Health health) {
    this.instance = instance;
    this.metrics = instance.context().metrics();
    this.sampler = sampler;
    this.health = health;
    this.lag = new OwnLag(instance);
  }

  /**
   * Registers with the global registry on a thread of its own, since Micrometer has many classes to
   * load.
   */
  public void registerGlobally() {
    var unused =
        CallThreads.run(
            () -> {
              try {
                register(Metrics.globalRegistry);
              } catch (RuntimeException e) {
                LoggerFactory.getLogger(InstanceMeters.class)
                    .warn(
                        "The pipeline {} runs without metrics: {}",
                        instance.context().pipelineName(),
                        e.toString());
              }
              return true;
            });
  }

  /** Returns the meters, and the JVM's memory, in Prometheus's text format. */
  public String scrape() {
    return page().get();
  }

  private synchronized Supplier<String> page() {
    if (page == null) {
      PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
      register(registry);
      new JvmMemoryMetrics().bindTo(registry);
      page = registry::scrape;
    }
    return page;
  }

  public synchronized void register(MeterRegistry registry) {
    if (closed) {
      return;
    }
    Tags tags =
        Tags.of(
            "pipeline",
            instance.context().pipelineName(),
            "instance",
            instance.context().instanceId());
    List<Meter> meters = new CopyOnWriteArrayList<>();
    counters()
        .forEach(
            (name, count) ->
                meters.add(
                    FunctionCounter.builder("semel." + name, count, LongAdder::sum)
                        .tags(tags)
                        .register(registry)));
    gauges()
        .forEach(
            (name, value) ->
                meters.add(Gauge.builder("semel." + name, value).tags(tags).register(registry)));
    meters.add(
        FunctionTimer.builder(
                "semel.commits",
                metrics,
                all -> all.commits.sum(),
                all -> (double) all.commitNanos.sum(),
                TimeUnit.NANOSECONDS)
            .tags(tags)
            .register(registry));
    for (Outline.Node step : instance.context().plan().outline().steps()) {
      Tags own = tags.and("step", step.name(), "step.id", String.valueOf(step.id()));
      meters.add(
          FunctionCounter.builder(
                  "semel.step.records", metrics, all -> (double) all.stepRecords.get(step.id()))
              .tags(own)
              .register(registry));
      meters.add(
          FunctionCounter.builder("semel.step.seconds", sampler, all -> all.stepSeconds(step.id()))
              .tags(own)
              .register(registry));
    }
    for (String topic : instance.context().plan().outline().timedInputs()) {
      Tags own = tags.and("topic", topic);
      meters.add(
          Gauge.builder("semel.event.time.awaited.partition", () -> awaitedPartition(topic))
              .tags(own)
              .register(registry));
      KINDS_OF_WAITING.forEach(
          (kind, count) ->
              meters.add(
                  Gauge.builder(
                          "semel.event.time.waiting",
                          () -> waitsFor(topic).map(Wait::waiting).mapToLong(count).sum())
                      .tags(own.and("kind", kind))
                      .register(registry)));
    }
    for (Outbox outbox : instance.context().plan().outboxes()) {
      register(outbox, registry, tags.and("sink", outbox.name()), meters::add);
    }
    removers.add(() -> meters.forEach(registry::remove));
  }

  private void register(Outbox outbox, MeterRegistry registry, Tags tags, Consumer<Meter> added) {
    SinkMetrics sink = metrics.sink(outbox.name());
    Map.of("rows", sink.rows, "rejects", sink.rejects, "failures", sink.failures)
        .forEach(
            (name, count) ->
                added.accept(
                    FunctionCounter.builder("semel.sink." + name, count, LongAdder::sum)
                        .tags(tags)
                        .register(registry)));
    added.accept(
        Gauge.builder("semel.sink.lag", () -> lag.of(outbox.topic()::equals))
            .tags(tags)
            .register(registry));
    added.accept(
        Gauge.builder("semel.sink.failing", sink.failing::size).tags(tags).register(registry));
    sink.onErrorCode(
        code ->
            added.accept(
                Gauge.builder(
                        "semel.sink.last.error.seconds", () -> sink.lastErrorMillis(code) / 1e3)
                    .tags(tags.and("sqlstate", code))
                    .register(registry)));
  }

  private Map<String, LongAdder> counters() {
    return Map.ofEntries(
        Map.entry("records.in", metrics.recordsIn),
        Map.entry("records.out", metrics.recordsOut),
        Map.entry("aborts", metrics.aborts),
        Map.entry("rebalances", metrics.rebalances),
        Map.entry("restore.records", metrics.restored),
        Map.entry("snapshots.taken", metrics.snapshotsTaken),
        Map.entry("snapshots.failed", metrics.snapshotFailures),
        Map.entry("snapshots.restored", metrics.snapshotsRestored),
        Map.entry("late.records", metrics.setAside),
        Map.entry("dead.letters", metrics.deadLetters),
        Map.entry("retries", metrics.retries),
        Map.entry("cache.hits", metrics.cacheHits),
        Map.entry("cache.misses", metrics.cacheMisses));
  }

  private Map<String, Supplier<Number>> gauges() {
    return Map.of(
        "ready",
        () -> health.ready() ? 1 : 0,
        "lag",
        () -> lag.of(topic -> true),
        "tasks.running",
        () -> tasks().filter(TaskReport::running).count(),
        "tasks.restoring",
        () -> tasks().filter(task -> !task.running()).count(),
        "restore.remaining",
        () ->
            tasks().mapToLong(task -> Math.max(0, task.restoreEnd() - task.restoredOffset())).sum(),
        "waiting.records",
        () -> tasks().mapToLong(TaskReport::waiting).sum(),
        "watermark.delay.seconds",
        this::watermarkDelaySeconds,
        "snapshots.age.seconds",
        () ->
            metrics.snapshotMillis.values().stream()
                .mapToDouble(taken -> (System.currentTimeMillis() - taken) / 1e3)
                .max()
                .orElse(Double.NaN),
        "state.native.bytes",
        instance::nativeBytes);
  }

  private Stream<Wait> waitsFor(String topic) {
    return metrics.waits().stream().filter(wait -> wait.topic().equals(topic));
  }

  /** Returns one of the partitions that are awaited, or -1 if none is. */
  private int awaitedPartition(String topic) {
    return waitsFor(topic).findFirst().map(wait -> wait.partitions().get(0)).orElse(-1);
  }

  private Stream<TaskReport> tasks() {
    return metrics.tasks().values().stream();
  }

  private double watermarkDelaySeconds() {
    return tasks()
        .mapToLong(TaskReport::watermark)
        .filter(watermark -> watermark != TimeStatus.NO_TIME)
        .mapToDouble(watermark -> (System.currentTimeMillis() - watermark) / 1e3)
        .max()
        .orElse(Double.NaN);
  }

  @Override
  public synchronized void close() {
    closed = true;
    removers.forEach(Runnable::run);
    removers.clear();
  }
}
