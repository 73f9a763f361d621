package dev.semel.internal.instance;

import dev.semel.internal.lookup.LookupLoop;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.restore.StandbyLoop;
import dev.semel.internal.worker.InstanceContext;
import dev.semel.internal.worker.Worker;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** All the loops of one instance: its workers', and those that they share. */
public final class InstanceLoops {
  private final InstanceContext context;
  private final List<Worker> workers = new CopyOnWriteArrayList<>();
  private final Map<Loop, Scheduler.LoopThread> shared = new LinkedHashMap<>();
  private final MonitorLoop monitor;

  /** Starts nothing. {@code onEndReached} hears that a run to the end is complete. */
  public InstanceLoops(InstanceContext context, Runnable onEndReached) {
    this.context = context;
    this.monitor = new MonitorLoop(context, workers, onEndReached);
  }

  /** {@code run} differs for each start of the instance. If this throws, call {@link #end}. */
  public void start(String run) {
    start("standby", new StandbyLoop(context));
    if (!context.plan().tables().isEmpty()) {
      start("tables", new LookupLoop(context));
    }
    for (int i = 0; i < context.budget().workers(); i++) {
      Worker worker = new Worker(context, i, run);
      worker.start();
      workers.add(worker);
    }
    if (!context.plan().timedSources().isEmpty()) {
      start(
          "time",
          new WatermarkLoop(
              context,
              watermarks -> workers.forEach(worker -> worker.processor().review(watermarks))));
      start("waits", new WaitLoop(context, workers));
    }
    if (context.plan().policies().anyDeadLetters()) {
      start("redrive", new RedriveLoop(context, workers));
    }
    start("monitor", monitor);
  }

  private void start(String job, Loop loop) {
    String name = "semel-" + context.pipelineName() + "-" + job;
    shared.put(loop, context.scheduler().start(name, loop, context.onFailure()));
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
    shared.values().forEach(Scheduler.LoopThread::interrupt);
    workers.forEach(Worker::end);
  }

  void awaitEnded(long deadlineNanos) {
    workers.forEach(worker -> worker.awaitEnded(deadlineNanos));
    shared.values().forEach(thread -> thread.join(deadlineNanos));
  }
}
