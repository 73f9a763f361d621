package dev.semel.internal.admin;

import dev.semel.internal.instance.Instance;
import dev.semel.internal.metrics.TaskReport;
import dev.semel.internal.worker.InstanceContext;
import dev.semel.internal.worker.Standing;
import dev.semel.internal.worker.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Whether an instance is able to work. Thread-safe. */
public final class Health {
  private static final Duration PATIENCE = Duration.ofMillis(300);
  private static final long LISTED_MILLIS = 2_000;

  private final Instance instance;
  private final InstanceContext context;
  private final Cached<Set<String>> spare;
  private final Cached<Collection<String>> members;

  public Health(Instance instance) {
    this.instance = instance;
    this.context = instance.context();
    this.spare = new Cached<>(Duration.ofSeconds(1), instance.clients().cluster()::spareMembers);
    this.members =
        new Cached<>(Duration.ofMillis(500), () -> instance.clients().cluster().members().values());
  }

  /** Returns a sentence for each thing that keeps it from being ready. */
  public List<String> obstacles() {
    if (instance.stopping()) {
      return List.of(
          instance
              .failure()
              .map(failure -> "It has failed: " + failure.getMessage())
              .orElse(instance.stopped().isDone() ? "It has stopped." : "It is stopping."));
    }
    List<String> found = new ArrayList<>(instance.outages());
    instance
        .workers()
        .forEach(
            worker ->
                obstacleOf(worker).ifPresent(clause -> found.add(worker + " " + clause + ".")));
    if (!context.metrics().tasks().values().stream().allMatch(TaskReport::running)) {
      found.add("It has tasks that are starting.");
    }
    if (!context.plan().tables().isEmpty() && !context.tables().loaded()) {
      found.add("Its lookup tables are loading.");
    }
    return found;
  }

  public boolean ready() {
    return obstacles().isEmpty();
  }

  /**
   * Returns whether every worker has heard from its group so lately that no task can have moved.
   */
  public boolean inTouch() {
    return instance.workers().stream().allMatch(worker -> silenceOf(worker).isEmpty());
  }

  /**
   * A worker sends no heartbeat while it waits in a rebalance, so then the coordinator is asked.
   */
  private Optional<Duration> silenceOf(Worker worker) {
    return worker.silence().filter(unused -> !listed(worker));
  }

  private boolean listed(Worker worker) {
    return members
        .latest(PATIENCE)
        .filter(known -> System.currentTimeMillis() - known.millis() < LISTED_MILLIS)
        .filter(known -> known.value().contains(worker.identity().groupInstanceId()))
        .isPresent();
  }

  private Optional<String> obstacleOf(Worker worker) {
    Standing standing = worker.standing();
    Optional<Duration> silence = silenceOf(worker);
    if (silence.isPresent()) {
      return Optional.of(
          "has had no answer from Kafka's group coordinator for "
              + silence.get().toSeconds()
              + " s");
    } else if (!standing.member()) {
      return Optional.of("is joining its group");
    }
    return standing.empty() && awaitsTasks(worker, standing)
        ? Optional.of("waits for the tasks that are moving to it")
        : Optional.empty();
  }

  /**
   * A worker that the group has no task for is ready, or a deployment with spare instances never
   * would be.
   */
  private boolean awaitsTasks(Worker worker, Standing standing) {
    return context.clientSettings().classicProtocol()
        ? standing.promised()
        : spare
            .latest(PATIENCE)
            .filter(known -> known.value().contains(worker.identity().groupInstanceId()))
            .isEmpty();
  }
}
