package dev.semel.internal.runtime;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** All the loops of one instance: its workers', and those that they share. */
public final class Crew {
  private final Environment environment;
  private final List<Worker> workers = new CopyOnWriteArrayList<>();
  private final Map<Loop, Scheduler.Strand> shared = new LinkedHashMap<>();
  private final MonitorLoop monitor;

  /** Starts nothing. {@code onEndReached} hears that a run to the end is complete. */
  public Crew(Environment environment, Runnable onEndReached) {
    this.environment = environment;
    this.monitor = new MonitorLoop(environment, workers, onEndReached);
  }

  /** {@code run} differs for each start of the instance. If this throws, call {@link #end}. */
  public void start(String run) {
    start("standby", new StandbyLoop(environment));
    if (!environment.plan().tables().isEmpty()) {
      start("tables", new TableLoop(environment));
    }
    for (int i = 0; i < environment.budget().workers(); i++) {
      Worker worker = new Worker(environment, i, run);
      worker.start();
      workers.add(worker);
    }
    if (!environment.plan().timedSources().isEmpty()) {
      start(
          "time",
          new BoardLoop(
              environment, board -> workers.forEach(worker -> worker.processor().review(board))));
      start("waits", new WaitLoop(environment, workers));
    }
    if (environment.plan().policies().anyDeadLetters()) {
      start("redrive", new RedriveLoop(environment, workers));
    }
    start("monitor", monitor);
  }

  private void start(String job, Loop loop) {
    String name = "semel-" + environment.pipeline() + "-" + job;
    shared.put(loop, environment.scheduler().start(name, loop, environment.onFailure()));
  }

  public List<Worker> workers() {
    return workers;
  }

  /** Has every worker commit what it can by the deadline, and leave the group. */
  public void drain(long deadlineNanos) {
    monitor.end();
    workers.forEach(worker -> worker.drain(deadlineNanos));
  }

  /** Ends every loop after its current step. The shared ones have nothing to finish. */
  public void end() {
    shared.keySet().forEach(Loop::end);
    shared.values().forEach(Scheduler.Strand::interrupt);
    workers.forEach(Worker::end);
  }

  void awaitEnded(long deadlineNanos) {
    workers.forEach(worker -> worker.awaitEnded(deadlineNanos));
    shared.values().forEach(strand -> strand.join(deadlineNanos));
  }
}
