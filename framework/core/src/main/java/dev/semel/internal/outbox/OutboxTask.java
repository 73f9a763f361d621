package dev.semel.internal.outbox;

import dev.semel.SemelException;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.sink.Database;
import dev.semel.internal.sink.OutboxId;
import dev.semel.internal.sink.RowLayout;
import dev.semel.internal.sink.SinkFault;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one partition of an outbox during one tenure.
 *
 * <p>Each transaction moves the offset in the database from the place before its rows to the one
 * after them, and goes on only if the offset was there. That comparison is the fence. The outbox
 * never changes, so whoever passes it writes the right rows, even a worker that has lost the task.
 * After any doubt the task reads the offset again, and goes on from that, be it forward or back.
 */
final class OutboxTask {
  private static final Logger LOG = LoggerFactory.getLogger(OutboxTask.class);

  /** How soon an idle task notices that its database has been restored. */
  private static final long CHECK_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final long FIRST_WAIT_MILLIS = 50;
  private static final long LONGEST_WAIT_MILLIS = 5_000;

  final Tenure tenure;
  final TopicPartition partition;
  final Refusals refusals;
  private final SinkContext context;
  private final Database database;
  private final OutboxId id;
  private final SinkReport report;

  /** Where the database was last known to be. At first that is the group's offset. */
  private Position position;

  /** Null while the position is in doubt. */
  private @Nullable Backlog backlog;

  private long packedRows;
  private long notBeforeNanos;
  private long checkNanos;
  private long waitMillis = FIRST_WAIT_MILLIS;

  OutboxTask(
      Tenure tenure,
      Position committed,
      Refusals refusals,
      SinkContext context,
      Database database,
      SinkReport report) {
    this.tenure = tenure;
    this.partition = new TopicPartition(context.outbox().topic(), tenure.task().partition());
    this.context = context;
    this.database = database;
    this.id = context.idOf(partition.partition());
    this.refusals = refusals;
    this.report = report;
    this.position = Position.at(committed.offset()).atRow(committed.row());
    this.notBeforeNanos = context.clock().nanos();
  }

  Position position() {
    return position;
  }

  /** Returns how many rows it has written that have a further one at their offset. */
  long packedRows() {
    return packedRows;
  }

  /**
   * Returns null unless it knows its position. A new one means that the position may have jumped.
   */
  @Nullable Backlog backlog() {
    return backlog;
  }

  /** Returns how long it waits after a failure. */
  long nanosOfWait(long nowNanos) {
    return Math.max(0, notBeforeNanos - nowNanos);
  }

  boolean hasWork(long nowNanos) {
    return nanosOfWait(nowNanos) == 0
        && (backlog == null || !backlog.isEmpty() || nowNanos - checkNanos >= 0);
  }

  /** Has it read its position again, and fetch from there. */
  void doubt() {
    backlog = null;
    refusals.forgetRow();
  }

  /** Makes one transaction or one look. Throws what is to stop the pipeline. */
  void work() {
    try {
      if (backlog == null) {
        locate();
      } else if (!backlog.isEmpty()) {
        write(backlog);
      } else if (position.equals(database.position(id))) {
        succeeded();
      } else {
        doubt();
      }
    } catch (SinkFault fault) {
      if (fault.kind() == SinkFault.Kind.FATAL) {
        throw new SemelException(
            "The sink '%s' cannot go on. %s".formatted(id.sink(), fault.getMessage()));
      }
      report.failed(tenure, id, fault);
      doubt();
      pause(waitMillis);
      waitMillis = Math.min(LONGEST_WAIT_MILLIS, 2 * waitMillis);
    }
  }

  private void locate() {
    // In this order, another writer cannot make the position seem to be outside the log.
    Cluster cluster = context.clients().cluster();
    Long start = cluster.knownStartOffsets(List.of(partition)).get(partition);
    Position found = database.position(id);
    if (found == null && position.equals(Position.at(0))) {
      database.register(id);
      found = database.position(id);
    }
    Long end = cluster.knownEndOffsets(List.of(partition)).get(partition);
    if (start == null || end == null) {
      pause(LONGEST_WAIT_MILLIS / 5); // The partition has no leader.
      return;
    }
    Position at = checked(found, start, end);
    if (at.precedes(position)) {
      LOG.warn(
          "The database has gone back from offset {} to {} of {}, as after a restore. The rows between are written again.",
          position.text(),
          at.text(),
          partition);
    }
    position = at;
    backlog = new Backlog(at);
    checkNanos = context.clock().nanos() + CHECK_NANOS;
    if (at.offset() == end) {
      succeeded();
    }
  }

  private Position checked(@Nullable Position found, long start, long end) {
    String problem;
    if (found == null) {
      problem =
          "has no offset for %s, though rows up to offset %s were written"
              .formatted(partition, position.text());
    } else if (found.offset() < start) {
      problem =
          "has gone back to offset %s of %s, which now starts at %d. The rows between are neither in the table nor in the outbox"
              .formatted(found.text(), partition, start);
    } else if (Position.at(end).precedes(found)) {
      problem = "is at offset %s of %s, which ends at %d".formatted(found.text(), partition, end);
    } else {
      return found;
    }
    throw new SemelException(
        "The database of the sink '%s' %s. Semel neither skips nor repeats rows unasked. Set the offset with: %sOFFSET"
            .formatted(id.sink(), problem, context.moveCommand(partition)));
  }

  private void write(Backlog rows) {
    Backlog.Slice slice = firstOf(rows);
    if (slice.to().equals(position)) {
      rows.remove(slice);
      return;
    }
    RowLayout layout = slice.rows().isEmpty() ? null : context.layout(slice.layout());
    SinkFault verdict = refusals.verdict();
    try {
      if (!database.begin(id, position, slice.to())) {
        database.rollBack();
        doubt();
        return;
      }
      if (layout != null && verdict != null) {
        database.reject(id, rows.firstPosition(), layout, slice.rows().get(0), verdict);
      } else if (layout != null) {
        database.apply(layout, slice.rows());
      }
      database.commit();
    } catch (SinkFault fault) {
      failed(slice, rows, fault);
      return;
    }
    report.written(partition, slice.rows().size(), verdict);
    refusals.written(slice.rows().size());
    rows.remove(slice);
    position = slice.to();
    packedRows += slice.packedRows();
    succeeded();
  }

  private Backlog.Slice firstOf(Backlog rows) {
    try {
      return rows.first(position, refusals.maxRows());
    } catch (Rejection e) {
      long offset = rows.firstPosition().offset();
      throw new SemelException(
          "The sink '%s' cannot read the record at offset %d of %s: %s. To skip it, run: %s%d"
              .formatted(
                  id.sink(),
                  offset,
                  partition,
                  e.getMessage(),
                  context.moveCommand(partition),
                  offset + 1));
    }
  }

  private void failed(Backlog.Slice slice, Backlog rows, SinkFault fault) {
    int size = slice.rows().size();
    boolean refused = fault.kind() == SinkFault.Kind.ROW || fault.kind() == SinkFault.Kind.RAISED;
    if (size > 1 && (refused || fault.kind() == SinkFault.Kind.TOO_SLOW)) {
      refusals.halve(size);
    }
    if (!refused || size == 0 || refusals.verdict() != null) {
      throw fault;
    }
    if (size == 1) {
      long millis = refusals.refused(slice.rows().get(0), partition, rows.firstPosition(), fault);
      if (millis > 0) {
        report.failed(tenure, id, fault);
        pause(millis);
      }
    }
  }

  private void succeeded() {
    waitMillis = FIRST_WAIT_MILLIS;
    checkNanos = context.clock().nanos() + CHECK_NANOS;
    report.succeeded(tenure, id);
  }

  private void pause(long millis) {
    notBeforeNanos =
        context.clock().nanos()
            + Math.min(Long.MAX_VALUE / 4, TimeUnit.MILLISECONDS.toNanos(millis));
  }
}
