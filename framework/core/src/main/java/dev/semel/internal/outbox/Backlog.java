package dev.semel.internal.outbox;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.shuffle.OutboxRows;
import dev.semel.internal.shuffle.Unpacker;
import dev.semel.internal.sink.RowChange;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What has been fetched of one partition of an outbox, and is not yet in the database. */
final class Backlog {
  private static final int MAX_BATCH_BYTES = 4 << 20;
  private static final int ROWS_PER_UNPACKING = 4_096;

  /**
   * The first rows, all of one layout. There may be none, where only markers of transactions
   * follow.
   *
   * @param to the position after them
   * @param packedRows how many of them have a further row at their offset
   * @param batches how many of the open batches they use up
   * @param index where they end in the next
   */
  record Slice(
      int layout, List<RowChange> rows, Position to, long packedRows, int batches, int index) {}

  private final Position start;
  private final Deque<Unpacker> packed = new ArrayDeque<>();
  private final List<InputBatch> open = new ArrayList<>();
  private int index;
  private long fetchedOffset;

  Backlog(Position start) {
    this.start = start;
    this.fetchedOffset = start.offset();
  }

  void add(InputBatch fetched) {
    packed.addLast(new Unpacker(fetched, start, ROWS_PER_UNPACKING));
    fetchedOffset = fetched.next().offset();
  }

  /** Returns the offset from which to fetch more. */
  long fetchedOffset() {
    return fetchedOffset;
  }

  boolean isEmpty() {
    return open.isEmpty() && packed.isEmpty();
  }

  /**
   * Returns up to so many of the first rows, and leaves them here.
   *
   * @param from the position before them
   * @throws Rejection if the first record is no row
   */
  Slice first(Position from, int maxRows) {
    List<RowChange> rows = new ArrayList<>();
    Position to = from;
    int layout = 0;
    long bytes = 0;
    long packedRows = 0;
    int number = 0;
    int begin = index;
    for (; number < open.size() || openNext(); number++, begin = 0) {
      InputBatch batch = open.get(number);
      int end = begin;
      for (; end < batch.size() && rows.size() < maxRows && bytes < MAX_BATCH_BYTES; end++) {
        OutboxRows.Read read = readUnlessLater(batch, end, rows.isEmpty());
        if (read == null || (!rows.isEmpty() && read.layout() != layout)) {
          break;
        }
        layout = read.layout();
        rows.add(read.change());
        bytes += batch.sizeOf(end);
      }
      if (end > begin || end == batch.size()) {
        Position after = batch.positionAfter(end);
        to = Position.at(after.offset()).atRow(after.row());
        packedRows += batch.followedWithinPacks(begin, end);
      }
      if (end < batch.size()) {
        return new Slice(layout, rows, to, packedRows, number, end);
      }
    }
    return new Slice(layout, rows, to, packedRows, number, 0);
  }

  /** A record that is no row is refused only once all before it is written. */
  private static OutboxRows.@Nullable Read readUnlessLater(
      InputBatch batch, int index, boolean first) {
    try {
      return OutboxRows.read(batch, index);
    } catch (Rejection e) {
      if (first) {
        throw e;
      }
      return null;
    }
  }

  private boolean openNext() {
    Unpacker next = packed.peekFirst();
    if (next != null) {
      open.add(next.next());
      if (!next.hasNext()) {
        packed.removeFirst();
      }
    }
    return next != null;
  }

  /** Returns the position of the first row or record, which there must be. */
  Position firstPosition() {
    int number = 0;
    while (open.get(number).size() == (number == 0 ? index : 0)) {
      number++;
    }
    Position at = open.get(number).positionOf(number == 0 ? index : 0);
    return Position.at(at.offset()).atRow(at.row());
  }

  void remove(Slice written) {
    open.subList(0, written.batches).clear();
    index = written.index;
  }
}
