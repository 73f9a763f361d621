package dev.semel.internal.task;

import dev.semel.internal.catchup.Passage;
import dev.semel.internal.catchup.WaitingRows;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.plan.RouteMap;
import dev.semel.internal.time.EventTimeSpec;
import dev.semel.internal.time.SourceWatermarks;
import dev.semel.internal.watermark.Horizon;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Moves the time of one join's table in one task. Processing thread only.
 *
 * <p>A table's own times say little: a snapshot has them in any order, and a quiet table has none.
 * So the table follows the stream. A ticket notes the stream's watermark, and then the ends of the
 * table's topics, one after the other on their way to the join. Once all have been read that far,
 * the join has every row that was written before those records were read.
 */
final class TableTime {
  private static final int MAX_TICKETS = 64;

  private record Ticket(long watermark, long drawnNanos, Passage passage) {}

  private final RouteMap.Table table;
  private final int partition;
  private final WaitingRows waiting;
  private final long startMillis;
  private final Deque<Ticket> tickets = new ArrayDeque<>();

  /** The stream's watermark on the last ticket that came through. */
  private long covered = TimeStatus.NO_TIME;

  private boolean awaitsFirstRow;

  TableTime(RouteMap.Table table, int partition, long nowMillis) {
    this.table = table;
    this.partition = partition;
    this.waiting = new WaitingRows(table.feeders()::get, Map.of());
    this.startMillis = nowMillis;
  }

  /** Returns the closing of the table, once all of its inputs are closed and no row waits. */
  WorkBatch.@Nullable Action dueClose(@Nullable PendingRecords pendingRecords) {
    return table.own().closed()
            && !table.clock().closed()
            && (pendingRecords == null || !pendingRecords.anyAt(table.feeders()))
        ? WorkBatch.Action.raising(table.clock(), TimeStatus.closedAt(table.own().position()))
        : null;
  }

  /**
   * Returns the move to where an earlier tenure had the table, as far as the waiters after its join
   * show that. Otherwise the timers that must come before them would not be due.
   */
  WorkBatch.@Nullable Action resume(PendingRecords pendingRecords) {
    OptionalLong reached = pendingRecords.lastHoldOf(table.followers());
    if (reached.isEmpty()) {
      return null;
    }
    WorkBatch.Action close = dueClose(pendingRecords);
    return close != null
        ? close
        : WorkBatch.Action.raising(table.clock(), TimeStatus.at(reached.getAsLong()));
  }

  /** Returns whether the table will move even if no record comes and no time passes. */
  boolean due() {
    return !table.clock().closed()
        && (table.own().closed()
            || (!awaitsFirstRow
                && targetFor(table.stream().position()) > table.clock().watermark()));
  }

  /** Returns whether a step waits for the table itself, and not for the stream that it follows. */
  boolean holds(Horizon step) {
    return step.waitsFor(table.clock()) && (awaitsFirstRow || due() || !follows());
  }

  /** Returns one of the stage's inputs that feed it. */
  String input() {
    return table.plan().inputs().get(0);
  }

  private boolean follows() {
    return table.plan().sources().values().stream().noneMatch(EventTimeSpec::neverIdle);
  }

  /** Returns the table's move, if it has one. */
  WorkBatch.@Nullable Action review(
      SourceWatermarks watermarks,
      Map<TopicPartition, Position> positions,
      @Nullable PendingRecords pendingRecords,
      long nowNanos) {
    WaitingRows.Marked read = WaitingRows.Marked.upTo(positions, 0);
    waiting.review(pendingRecords == null ? List.of() : pendingRecords.all().toList(), read, false);
    ToLongFunction<TopicPartition> finished =
        input -> waiting.unfinished(input).orElse(read.before(input));
    awaitsFirstRow =
        table.plan().sources().entrySet().stream()
            .allMatch(
                source ->
                    emptyAndAwaited(
                        watermarks.of(source.getKey()).values(),
                        watermarks.askedMillis() - source.getValue().silenceMillis()));
    if (table.clock().closed() || awaitsFirstRow) {
      return null;
    }
    for (Ticket ticket : tickets) {
      if (watermarks.complete()
          && watermarks.askedNanos() - ticket.drawnNanos > 0
          && ticket.passage.through(watermarks, ownInputs(), finished)) {
        covered = Math.max(covered, ticket.watermark);
      }
    }
    tickets.removeIf(ticket -> ticket.watermark <= covered);
    long stream = table.stream().position();
    if (stream > (tickets.isEmpty() ? covered : tickets.getLast().watermark)
        && tickets.size() < MAX_TICKETS) {
      tickets.addLast(new Ticket(stream, nowNanos, new Passage(table.plan().upstream())));
    }
    long target = targetFor(covered);
    return target > table.clock().watermark()
        ? WorkBatch.Action.raising(table.clock(), TimeStatus.at(target))
        : null;
  }

  /** That its partitions are idle outlasts a restart. */
  private boolean emptyAndAwaited(Collection<SourceWatermarks.Row> rows, long silentFromMillis) {
    return rows.stream().allMatch(TableTime::mayBeEmpty)
        && rows.stream().anyMatch(row -> !row.time().idle())
        && rows.stream()
            .anyMatch(row -> silentFromMillis < Math.max(startMillis, row.unbrokenSinceMillis()));
  }

  private static boolean mayBeEmpty(SourceWatermarks.Row row) {
    return row.end() == 0 || (row.end() == SourceWatermarks.UNKNOWN_END && row.committed() == 0);
  }

  private List<TopicPartition> ownInputs() {
    return table.plan().inputs().stream()
        .map(topic -> new TopicPartition(topic, partition))
        .toList();
  }

  /**
   * A table that allows more disorder than its stream stays that much behind, unless its own rows
   * say more.
   */
  private long targetFor(long stream) {
    boolean follows = stream != TimeStatus.NO_TIME && follows();
    return Math.max(
        Math.min(stream, table.own().position()),
        follows ? stream - table.plan().extraDisorderMillis() : TimeStatus.NO_TIME);
  }
}
