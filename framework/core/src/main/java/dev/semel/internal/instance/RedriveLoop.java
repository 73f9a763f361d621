package dev.semel.internal.instance;

import dev.semel.SemelException;
import dev.semel.internal.kafka.ChangelogReader;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.RetryPolicy;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.worker.InstanceContext;
import dev.semel.internal.worker.ProcessMail;
import dev.semel.internal.worker.Worker;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the redrive topic for an instance's workers, a batch at a time for each. It is no input of
 * the group, so that dead letters change nothing about partitions or their placement.
 */
public final class RedriveLoop extends Loop {
  private static final Logger LOG = LoggerFactory.getLogger(RedriveLoop.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final long BUSY_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final long LOOK_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** The monitor reports an outage. */
  private final RetryPolicy retries =
      RetryPolicy.of(this, e -> LOG.debug("Cannot read the redrives", e));

  private final InstanceContext context;
  private final List<Worker> workers;
  private final TopicPartition partition;
  private final ChangelogReader reader;
  private long end;
  private long nextLookNanos;
  private long position = -1;
  private int turn;

  RedriveLoop(InstanceContext context, List<Worker> workers) {
    this.context = context;
    this.workers = workers;
    this.partition = context.plan().redrivePartition();
    this.reader = context.clients().sideReader("redrive");
    this.nextLookNanos = context.scheduler().nanos();
  }

  @Override
  public long work() {
    return retries.attempt(this::serve, LOOK_NANOS);
  }

  private long serve() {
    if (context.scheduler().nanos() - nextLookNanos >= 0) {
      nextLookNanos = context.scheduler().nanos() + LOOK_NANOS;
      end =
          context
              .clients()
              .cluster()
              .stableEndOffsets(List.of(partition))
              .getOrDefault(partition, end);
    }
    return serveOne() ? BUSY_NANOS : LOOK_NANOS;
  }

  /** Returns whether any worker is behind. */
  private boolean serveOne() {
    boolean behind = false;
    for (int i = 0; i < workers.size(); i++) {
      ProcessMail processor = workers.get(turn).processor();
      long from = processor.redriveWanted();
      if (from < end) {
        read(from, processor);
        return true;
      }
      behind |= processor.redriveReached() < end;
      turn = (turn + 1) % workers.size();
    }
    return behind;
  }

  private void read(long from, ProcessMail processor) {
    if (position != from) {
      reader.start(partition, from);
      position = from;
    }
    for (InputBatch batch : poll()) {
      batch.compact(); // Now, while only one thread has it.
      processor.redrive(batch, position);
      position = batch.next().offset();
      turn = (turn + 1) % workers.size();
    }
  }

  /** Gives an empty batch for copies that have expired. They have no receipts, so none is lost. */
  private List<InputBatch> poll() {
    try {
      return reader.poll(POLL);
    } catch (SemelException gone) {
      long start =
          context.clients().cluster().startOffsets(List.of(partition)).getOrDefault(partition, 0L);
      if (start <= position) {
        throw gone;
      }
      LOG.warn(
          "Offsets {} to {} of the topic {} were deleted before all tasks had read them. Run semel redrive again for any letters that were among them.",
          position,
          start - 1,
          partition.topic());
      reader.start(partition, start);
      return List.of(new InputBatch(partition, List.of(), Position.at(start), false));
    }
  }

  @Override
  public void close() {
    reader.close();
  }
}
