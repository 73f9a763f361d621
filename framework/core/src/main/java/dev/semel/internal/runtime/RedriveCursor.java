package dev.semel.internal.runtime;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.control.Redrives;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.TaskId;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How far one task has come in the redrive topic. It is committed in the task's stamps, with what
 * the redriven letters did, so each takes effect once.
 */
final class RedriveCursor {
  private static final Logger LOG = LoggerFactory.getLogger(RedriveCursor.class);

  private long saved;
  private long next;

  /** Whether a batch from {@link #next} on is in the inbox. */
  private boolean served;

  RedriveCursor(TaskStart start, long floor, long endAtStart) {
    saved = Math.max(floor, Math.max(stamped(start), start.receipted()));
    if (start.offsetsWereSet() && endAtStart > 0) {
      LOG.warn(
          "The offsets of the task {} were set by hand, so it takes all redrives so far for done.",
          start.tenure().task());
      saved = endAtStart;
    }
    next = saved;
  }

  private static Uuid topicId(Environment environment) {
    return environment.deployment().idOf(environment.plan().redrivePartition().topic());
  }

  private static long stamped(TaskStart start) {
    return start.greatest(Stamp::redriven);
  }

  /** Adds what the receipts say, if any task's stamps may say less. That reads all of them. */
  static List<TaskStart> withReceipts(List<TaskStart> starts, Environment environment) {
    long end = environment.deployment().redrivesAtStart();
    if (!environment.plan().policies().anyDeadLetters()
        || starts.stream().noneMatch(start -> start.offsetsWereSet() || stamped(start) < end)) {
      return starts;
    }
    Map<TaskId, Long> reached =
        Redrives.reached(environment.plan(), topicId(environment), environment.clients());
    return starts.stream()
        .map(start -> start.withReceipted(reached.getOrDefault(start.tenure().task(), 0L)))
        .toList();
  }

  long next() {
    return next;
  }

  long saved() {
    return saved;
  }

  /**
   * Returns the offset that it needs a batch from, or {@link RedriveLoop#NOTHING} while it has one.
   */
  long wanted() {
    return served ? RedriveLoop.NOTHING : next;
  }

  /**
   * Returns whether a batch that was read from an offset is one to take, and notes that it has it.
   */
  boolean take(InputBatch batch, long from) {
    boolean fits = !served && from <= next && next < batch.next().offset();
    served |= fits;
    return fits;
  }

  /** Returns the first index, from {@code from} on, of a record that it has not had. */
  int skipDone(InputBatch batch, int from) {
    int index = from;
    while (index < batch.size() && batch.offset(index) < next) {
      index++;
    }
    return index;
  }

  void took(Run run) {
    next = run.positionAfter().offset();
    served = run.toExclusive() < run.batch().size();
  }

  void saved(Run run) {
    saved = run.positionAfter().offset();
  }
}
