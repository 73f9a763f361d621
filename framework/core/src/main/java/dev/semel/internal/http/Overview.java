package dev.semel.internal.http;

import dev.semel.internal.admin.Cached;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.admin.InstanceStatus;
import dev.semel.internal.admin.Peers;
import dev.semel.internal.admin.Status;
import dev.semel.internal.instance.Instance;
import dev.semel.internal.metrics.TaskReport;
import dev.semel.internal.micrometer.Sampler;
import dev.semel.internal.plan.Outline;
import dev.semel.internal.query.Queries;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.worker.InstanceContext;
import dev.semel.internal.worker.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** All that the dashboard shows, and the part of it that only this instance knows. Thread-safe. */
public final class Overview {
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /** The dashboard's data. {@code status} is null while Kafka does not answer. */
  record Page(
      long millis,
      Outline plan,
      List<String> states,
      InstanceStatus instance,
      @Nullable Status status,
      List<InstanceStatus> peers,
      List<Long> stepRecords,
      List<Double> stepSeconds,
      List<Sampler.Point> history,
      List<RecentDeadLetters.Row> deadLetters) {}

  private final Instance instance;
  private final InstanceContext context;
  private final Sampler sampler;
  private final Cached<Status> status;
  private final Cached<List<InstanceStatus>> others;
  private final Cached<List<RecentDeadLetters.Row>> deadLetters;

  public Overview(Instance instance, Connection connection, Sampler sampler, Peers peers) {
    this.instance = instance;
    this.context = instance.context();
    this.sampler = sampler;
    this.status =
        new Cached<>(
            Duration.ofSeconds(1),
            () -> Status.read(context.deployment().registry(), connection.cluster()));
    this.others =
        new Cached<>(
            Duration.ofSeconds(1),
            () ->
                peers.statusOf(
                    status.get(PATIENCE).map(Status::members).orElse(List.of()).stream()
                        .filter(member -> !Identity.instanceOf(member).equals(context.instanceId()))
                        .toList()));
    this.deadLetters = new Cached<>(Duration.ofSeconds(3), new RecentDeadLetters(connection)::read);
  }

  /** Returns whether every worker is in its group, with no task still starting. */
  boolean ready() {
    return !instance.stopping()
        && instance.workers().stream().allMatch(Worker::member)
        && context.metrics().tasks().values().stream().allMatch(TaskReport::running);
  }

  InstanceStatus local() {
    List<String> holds = new ArrayList<>();
    instance.workers().stream()
        .filter(worker -> !worker.slowRecord().isEmpty())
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
        ready(),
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
    Optional<Status> known = status.get(PATIENCE);
    List<RecentDeadLetters.Row> dead =
        context.plan().policies().anyDeadLetters()
            ? deadLetters.get(PATIENCE).orElse(List.of())
            : List.of();
    int steps = context.plan().stepCount();
    return new Page(
        System.currentTimeMillis(),
        context.plan().outline(),
        Queries.namesIn(context.plan()),
        local(),
        known.orElse(null),
        known.flatMap(unused -> others.get(PATIENCE.dividedBy(2))).orElse(List.of()),
        IntStream.range(0, steps).mapToObj(context.metrics().stepRecords::get).toList(),
        IntStream.range(0, steps).mapToObj(sampler::stepSeconds).toList(),
        sampler.history(),
        dead);
  }
}
