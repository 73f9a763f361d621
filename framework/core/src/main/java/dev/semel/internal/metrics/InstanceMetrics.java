package dev.semel.internal.metrics;

import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.plan.Plan;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;

/**
 * What one instance's loops say of themselves. They write once for a commit, and any thread may
 * read.
 */
public final class InstanceMetrics {
  public final LongAdder recordsIn = new LongAdder();
  public final LongAdder recordsOut = new LongAdder();
  public final LongAdder commits = new LongAdder();
  public final LongAdder commitNanos = new LongAdder();
  public final LongAdder aborts = new LongAdder();
  public final LongAdder rebalances = new LongAdder();
  public final LongAdder restored = new LongAdder();
  public final LongAdder snapshotsTaken = new LongAdder();
  public final LongAdder snapshotFailures = new LongAdder();
  public final LongAdder snapshotsRestored = new LongAdder();

  /** When each running task's newest snapshot was taken, or else when it began to run. */
  public final Map<TaskId, Long> snapshotMillis = new ConcurrentHashMap<>();

  public final LongAdder setAside = new LongAdder();
  public final LongAdder deadLetters = new LongAdder();
  public final LongAdder retries = new LongAdder();
  public final LongAdder cacheHits = new LongAdder();
  public final LongAdder cacheMisses = new LongAdder();

  /** By step id, the records that have reached the step. */
  public final AtomicLongArray stepRecords;

  private final Map<String, SinkMetrics> sinks = new ConcurrentHashMap<>();

  private final Map<Tenure, TaskReport> reports = new ConcurrentHashMap<>();

  private volatile List<Wait> waits = List.of();

  public InstanceMetrics(Plan plan) {
    stepRecords = new AtomicLongArray(plan.stepCount());
  }

  public SinkMetrics sink(String name) {
    return sinks.computeIfAbsent(name, unused -> new SinkMetrics());
  }

  public void report(Tenure tenure, TaskReport report) {
    reports.put(tenure, report);
  }

  public void waitsFor(List<Wait> latest) {
    waits = latest;
  }

  /** Returns what the event time of the tasks that are here waited for, a moment ago. */
  public List<Wait> waits() {
    return waits;
  }

  public void forget(Tenure tenure) {
    reports.remove(tenure);
  }

  /** Returns the tasks that are here. One that is starting anew counts as starting. */
  public Map<TaskId, TaskReport> tasks() {
    Map<TaskId, TaskReport> tasks = new TreeMap<>();
    reports.forEach(
        (tenure, report) ->
            tasks.merge(tenure.task(), report, (one, other) -> one.running() ? other : one));
    return tasks;
  }
}
