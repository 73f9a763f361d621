package dev.semel.internal.shuffle;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import java.util.ArrayList;
import java.util.List;

/** Turns one poll's records of a shuffle into batches in which each row is a record. */
public final class Unpacker {
  private final InputBatch fetched;
  private final int maxRecords;
  private final List<InputBatch> batches = new ArrayList<>();
  private InputBatch.Builder open;
  private int left;

  private Unpacker(InputBatch fetched, int records, int maxRecords) {
    this.fetched = fetched;
    this.maxRecords = maxRecords;
    this.left = records;
    this.open = nextBuilder();
  }

  /**
   * Returns at least one batch, and none of more than {@code maxRecords}.
   *
   * @param start where the task began. The rows before it are left out
   */
  public static List<InputBatch> unpack(InputBatch fetched, Position start, int maxRecords) {
    int[] rows = new int[fetched.size()];
    int records = 0;
    boolean anyPack = false;
    for (int i = 0; i < rows.length; i++) {
      rows[i] = Pack.rowsIn(fetched.valueView(i));
      anyPack |= rows[i] > 0;
      records += Math.max(0, Math.max(1, rows[i]) - rowsDone(fetched, i, start));
    }
    if (!anyPack && records == rows.length) {
      return List.of(fetched);
    }
    Unpacker unpacker = new Unpacker(fetched, records, maxRecords);
    for (int i = 0; i < rows.length; i++) {
      if (rows[i] > 0) {
        unpacker.addPack(i, rowsDone(fetched, i, start));
      } else if (rowsDone(fetched, i, start) == 0) {
        unpacker.addWhole(i);
      }
    }
    unpacker.batches.add(unpacker.open.build(fetched.next(), fetched.moreWaiting()));
    return unpacker.batches;
  }

  private static int rowsDone(InputBatch fetched, int index, Position start) {
    return fetched.offset(index) == start.offset() ? Math.max(0, start.row() - 1) : 0;
  }

  private void addPack(int index, int done) {
    Pack.Reader reader = new Pack.Reader(requireNonNull(fetched.valueView(index)));
    for (int row = 1; reader.next(); row++) {
      if (row > done) {
        builderFor(index, row)
            .addRow(fetched, index, row, reader.key, reader.envelope, reader.headers);
      }
    }
  }

  private void addWhole(int index) {
    builderFor(index, 0)
        .addRow(
            fetched,
            index,
            0,
            fetched.keyView(index),
            fetched.valueView(index),
            fetched.headers(index));
  }

  /** Ends a full batch just before this row. */
  private InputBatch.Builder builderFor(int index, int row) {
    if (open.full()) {
      Position next = row > 1 ? fetched.positionOf(index).atRow(row) : fetched.positionAfter(index);
      batches.add(open.build(next, true));
      open = nextBuilder();
    }
    return open;
  }

  private InputBatch.Builder nextBuilder() {
    int records = Math.min(left, maxRecords);
    left -= records;
    return new InputBatch.Builder(fetched.partition(), records);
  }
}
