package dev.semel.internal.worker;

import dev.semel.BadRecordException;
import dev.semel.Origin;
import dev.semel.internal.control.OutputTopics;
import dev.semel.internal.failure.Outage;
import dev.semel.internal.model.BadRecords;
import dev.semel.internal.task.ProcessingProbe;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Watches the processing thread from the poll thread. Slow code is made to look up between records,
 * so that it still commits; code that is stuck on one record is named. Time in which the cluster is
 * being asked about a new output, or a serde's service is away, is no step's doing, and does not
 * count.
 */
final class Watchdog {
  private static final long LONG_RUN_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /** A longer gap between two looks means that the whole process stood still, not user code. */
  private static final long MAX_COUNTED_GAP_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final ProcessingProbe probe;
  private final Duration limit;
  private final Supplier<StackTraceElement[]> stack;
  private final OutputTopics outputs;
  private final Outage outage;
  private ProcessingProbe.@Nullable Activity lastActivity;
  private int lastIndex;
  private int lastReleased;
  private long lastLookNanos;
  private long activitySeenNanos;
  private long stuckNanos;
  private volatile String slow = "";

  Watchdog(
      ProcessingProbe probe,
      Duration limit,
      Supplier<StackTraceElement[]> stack,
      OutputTopics outputs,
      Outage outage) {
    this.outage = outage;
    this.probe = probe;
    this.limit = limit;
    this.stack = stack;
    this.outputs = outputs;
  }

  private static String subjectOf(@Nullable Origin origin) {
    return origin == null ? "a timer or window" : "the record at " + origin;
  }

  /**
   * Returns a clause on a record that has taken a second or more so far, or nothing. Any thread.
   */
  String slow() {
    return slow;
  }

  /** Returns the failure to stop with, if one record has taken the whole limit. */
  @Nullable BadRecordException look(long nowNanos) {
    ProcessingProbe.Activity activity = probe.activity();
    int index = probe.index();
    int released = probe.currentStep.released();
    boolean sameActivity = activity != null && activity == lastActivity;
    boolean sameRecord = sameActivity && index == lastIndex && released == lastReleased;
    String service = outage.clause();
    String awaited =
        !service.isEmpty()
            ? service
            : sameRecord
                ? outputs
                    .awaited()
                    .map(topic -> "waits for the cluster to find or create the topic " + topic)
                    .orElse(null)
                : null;
    if (awaited == null) {
      stuckNanos =
          sameRecord ? stuckNanos + Math.min(nowNanos - lastLookNanos, MAX_COUNTED_GAP_NANOS) : 0;
    }
    if (!sameActivity) {
      activitySeenNanos = nowNanos;
    } else if (nowNanos - activitySeenNanos >= LONG_RUN_NANOS) {
      probe.requestYield();
    }
    lastActivity = activity;
    lastIndex = index;
    lastReleased = released;
    lastLookNanos = nowNanos;
    if (awaited != null) {
      slow = awaited;
      return null;
    }
    slow =
        activity == null || stuckNanos < MAX_COUNTED_GAP_NANOS
            ? ""
            : "has been in the step '%s' for %d s, with %s"
                .formatted(
                    activity.chain.nameOf(probe.currentStep.step()),
                    TimeUnit.NANOSECONDS.toSeconds(stuckNanos),
                    subjectOf(activity.work.origin(index)));
    if (activity == null || stuckNanos < limit.toNanos()) {
      return null;
    }
    stuckNanos = 0;
    Origin origin = activity.work.origin(index);
    String step = activity.chain.nameOf(probe.currentStep.step());
    Exception where = new Exception("The processing thread is stuck here");
    where.setStackTrace(stack.get());
    return BadRecords.maker()
        .make(
            ("The step '%s' has been stuck on %s for max.poll.interval.ms (%d ms)."
                    + " Nothing of that is committed. Make the step return, or raise the limit.")
                .formatted(step, subjectOf(origin), limit.toMillis()),
            origin,
            step,
            true,
            where);
  }
}
