package dev.semel.internal.shuffle;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/**
 * Turns one poll's records of a shuffle into batches in which each row is a record. It opens only a
 * few packs at a time, since all of them may be hundreds of times as large as their fetch.
 */
public final class Unpacker {
  private static final int MAX_OPEN_BYTES = 256 << 10;

  /** A fetched record. It has no rows unless it is a sound pack. */
  private record Opened(int index, int rows, ByteBuffer bytes) {}

  private final InputBatch fetched;
  private final Position start;
  private final int maxRecords;
  private final Deque<InputBatch> ready = new ArrayDeque<>();
  private int nextIndex;

  /** The batch that is being filled, and how many of the opened rows come after it. */
  private InputBatch.Builder filling;

  private int left;

  /** {@code start} is where the task began. The rows before it are left out. */
  public Unpacker(InputBatch fetched, Position start, int maxRecords) {
    this.fetched = fetched;
    this.start = start;
    this.maxRecords = maxRecords;
    this.filling = nextBuilder();
    if (fetched.next().precedes(start)) {
      // An empty fetch has the offset that the consumer is at, and knows of no row.
      ready.add(filling.build(start, fetched.moreWaiting()));
    } else if (IntStream.range(0, fetched.size())
        .allMatch(index -> lengthOfRows(index) == 0 && rowsDone(index) == 0)) {
      ready.add(fetched);
      nextIndex = fetched.size();
    }
  }

  public TopicPartition partition() {
    return fetched.partition();
  }

  /** Lets go of the rest of the fetch. Call it before keeping this for long. */
  public void compact() {
    fetched.compact();
  }

  /** It is true at first, also if there are no records. */
  public boolean hasNext() {
    return !ready.isEmpty() || nextIndex < fetched.size();
  }

  public InputBatch next() {
    if (ready.isEmpty()) {
      fill(openSome());
    }
    return ready.removeFirst();
  }

  /** Opens packs into one array, which their batches then share. */
  private List<Opened> openSome() {
    int end = nextIndex;
    int bytes = 0;
    while (end < fetched.size() && bytes < MAX_OPEN_BYTES) {
      bytes += lengthOfRows(end++);
    }
    byte[] all = new byte[bytes];
    List<Opened> opened = new ArrayList<>();
    for (int at = 0; nextIndex < end; nextIndex++) {
      ByteBuffer rows = ByteBuffer.wrap(all, at, lengthOfRows(nextIndex));
      int count =
          rows.hasRemaining() ? Pack.open(requireNonNull(fetched.valueView(nextIndex)), rows) : 0;
      opened.add(new Opened(nextIndex, count, rows));
      at = rows.limit();
    }
    return opened;
  }

  private void fill(List<Opened> opened) {
    for (Opened one : opened) {
      left += one.rows > 0 ? Math.max(0, one.rows - rowsDone(one.index)) : passed(one) ? 0 : 1;
    }
    filling = nextBuilder();
    for (Opened one : opened) {
      if (one.rows > 0) {
        addRows(one);
      } else if (!passed(one)) {
        addWhole(one.index);
      }
    }
    ready.add(
        filling.build(
            fetched.positionAfter(nextIndex), nextIndex < fetched.size() || fetched.moreWaiting()));
  }

  /**
   * What is not known to be a single row may be a pack with more, and is the receiver's to refuse.
   */
  private boolean passed(Opened whole) {
    return rowsDone(whole.index) > 0 && Envelope.begins(fetched.valueView(whole.index));
  }

  private int lengthOfRows(int index) {
    return Pack.lengthOfRows(fetched.valueView(index));
  }

  private int rowsDone(int index) {
    return fetched.offset(index) == start.offset() ? Math.max(0, start.row() - 1) : 0;
  }

  private void addRows(Opened pack) {
    int done = rowsDone(pack.index);
    Pack.Reader reader = new Pack.Reader(pack.bytes);
    for (int row = 1; reader.next(); row++) {
      if (row > done) {
        builderFor(pack.index, row)
            .addRow(fetched, pack.index, row, reader.key, reader.envelope, reader.headers);
      }
    }
  }

  private void addWhole(int index) {
    int row = rowsDone(index) == 0 ? 0 : start.row(); // No position may be before the start.
    builderFor(index, row)
        .addRow(
            fetched,
            index,
            row,
            fetched.keyView(index),
            fetched.valueView(index),
            fetched.headers(index));
  }

  /** Ends a full batch just before this row. */
  private InputBatch.Builder builderFor(int index, int row) {
    if (filling.full()) {
      Position next = row > 1 ? fetched.positionOf(index).atRow(row) : fetched.positionAfter(index);
      ready.add(filling.build(next, true));
      filling = nextBuilder();
    }
    return filling;
  }

  private InputBatch.Builder nextBuilder() {
    int records = Math.min(left, maxRecords);
    left -= records;
    return new InputBatch.Builder(fetched.partition(), records);
  }
}
