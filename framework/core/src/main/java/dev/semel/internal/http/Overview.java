package dev.semel.internal.http;

import dev.semel.internal.admin.Cached;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.admin.Health;
import dev.semel.internal.admin.InstanceStatus;
import dev.semel.internal.admin.Peers;
import dev.semel.internal.admin.Status;
import dev.semel.internal.instance.Instance;
import dev.semel.internal.micrometer.Sampler;
import dev.semel.internal.plan.Outline;
import dev.semel.internal.query.Queries;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.worker.InstanceContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** All that the dashboard shows, and the part of it that only this instance knows. Thread-safe. */
public final class Overview {
  private static final Duration PATIENCE = Duration.ofMillis(700);

  /**
   * The dashboard's data. What comes from Kafka is the last that is known, and null before that.
   */
  record Page(
      long millis,
      String pipeline,
      Outline plan,
      List<String> states,
      InstanceStatus instance,
      Cached.@Nullable Dated<Status> status,
      List<InstanceStatus> peers,
      List<Long> stepRecords,
      List<Double> stepSeconds,
      List<Sampler.Point> history,
      List<StatusWatch.Point> lags,
      boolean hasDeadLetters,
      Cached.@Nullable Dated<RecentDeadLetters.Found> deadLetters) {}

  private final Instance instance;
  private final InstanceContext context;
  private final Health health;
  private final Sampler sampler;
  private final StatusWatch status;
  private final Cached<List<InstanceStatus>> others;
  private final Cached<RecentDeadLetters.Found> deadLetters;

  public Overview(
      Instance instance, Health health, Connection connection, Sampler sampler, Peers peers) {
    this.instance = instance;
    this.context = instance.context();
    this.health = health;
    this.sampler = sampler;
    this.status =
        new StatusWatch(() -> Status.read(context.deployment().registry(), connection.cluster()));
    this.others =
        new Cached<>(
            Duration.ofSeconds(1),
            () ->
                peers.statusOf(
                    status
                        .latest(PATIENCE)
                        .map(known -> known.value().members())
                        .orElse(List.of())
                        .stream()
                        .filter(member -> !Identity.instanceOf(member).equals(context.instanceId()))
                        .toList()));
    this.deadLetters = new Cached<>(Duration.ofSeconds(3), new RecentDeadLetters(connection)::read);
    sampler.eachSecond(status::keepUp);
  }

  boolean ready() {
    return health.ready();
  }

  InstanceStatus local() {
    List<String> obstacles = health.obstacles();
    List<String> holds = new ArrayList<>();
    obstacles.forEach(
        obstacle ->
            holds.add("The instance " + context.instanceId() + " is not ready. " + obstacle));
    instance.workers().stream()
        .filter(worker -> !worker.slowRecord().isEmpty() && worker.outage().isEmpty())
        .forEach(worker -> holds.add(worker + " " + worker.slowRecord() + "."));
    context
        .metrics()
        .tasks()
        .forEach(
            (task, report) -> {
              if (!report.hold().isEmpty()) {
                holds.add("The task " + task + " " + report.hold() + ".");
              }
            });
    return new InstanceStatus(
        context.instanceId(),
        obstacles.isEmpty(),
        instance.workers().stream()
            .flatMap(worker -> worker.progress().stream())
            .map(
                at ->
                    new InstanceStatus.Position(
                        at.partition().topic(), at.partition().partition(), at.position()))
            .toList(),
        holds);
  }

  Page page() {
    var known = status.latest(PATIENCE);
    boolean hasDeadLetters = context.plan().policies().anyDeadLetters();
    var dead = hasDeadLetters ? deadLetters.latest(PATIENCE).orElse(null) : null;
    var peers = others.latest(PATIENCE);
    int steps = context.plan().stepCount();
    return new Page(
        System.currentTimeMillis(),
        context.pipelineName(),
        context.plan().outline(),
        Queries.namesIn(context.plan()),
        local(),
        known.orElse(null),
        peers.map(Cached.Dated::value).orElse(List.of()),
        IntStream.range(0, steps).mapToObj(context.metrics().stepRecords::get).toList(),
        IntStream.range(0, steps).mapToObj(sampler::stepSeconds).toList(),
        sampler.history(),
        status.history(),
        hasDeadLetters,
        dead);
  }
}
