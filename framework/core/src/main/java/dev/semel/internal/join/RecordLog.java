package dev.semel.internal.join;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.Hashing;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.state.Cells;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * One side of an interval join, in order of arrival. Many records share a cell, a segment, so they
 * are logged and deleted at a fraction of the cost of a cell each; the benchmark is join. What
 * finds them by key is on the heap, and is built anew for each tenure. Once that is full, the
 * oldest records move to {@link RecordBuckets}, which need no memory. Large ones go there at once.
 * They also move once searches pass over many of one key, since the buckets can be searched by
 * time.
 *
 * <p>A segment's record is its time, then its key and its value, each behind its length. The cell
 * with no slot holds the range of segments and the latest time that has moved to the buckets.
 */
final class RecordLog {
  static final int SEGMENT_BYTES = 2 << 10;

  /**
   * A deletion holds its segment until the cut, so a cut deletes only so many more than it adds.
   */
  private static final int EXTRA_DROPS = 512;

  /** A search that passes over so many records, beyond a few for each match, moves a segment. */
  private static final int PASSED_PER_MOVE = 256;

  private static final int PASSED_PER_MATCH = 8;
  private static final int MAX_MOVES = 8;

  private static final byte[] NO_KEY = {};

  private final Cells cells;
  private final RecordBuckets buckets;
  private final OperatorContext context;
  private final int maxRecords;
  private final ByteBuffer open = ByteBuffer.allocate(SEGMENT_BYTES);

  private RecordIndex index = new RecordIndex();
  private long indexBytes;
  private long firstSegment;

  /** The number that the open segment will have. */
  private long endSegment;

  private long latestInBuckets;
  private int droppable;
  private long passedInVain;
  private boolean current;
  private boolean changed;

  RecordLog(Cells cells, RecordBuckets buckets, long maxIndexBytes, OperatorContext context) {
    this.cells = cells;
    this.buckets = buckets;
    this.context = context;
    this.maxRecords =
        Integer.highestOneBit(
            (int) Math.min(1 << 28, maxIndexBytes / RecordIndex.BYTES_PER_RECORD));
  }

  void add(byte[] key, long time, byte[] value) {
    catchUp();
    int size = Long.BYTES + PackedBytes.size(key) + PackedBytes.size(value);
    if (size > SEGMENT_BYTES) {
      addToBuckets(key, time, value);
      return;
    }
    if (size > open.remaining()) {
      closeSegment();
    }
    if (index.size() >= maxRecords && firstSegment < endSegment) {
      moveOldestToBuckets();
    }
    index.add(hash(Hashing.of(key), buckets.startOf(time)), time, endSegment, open.position());
    PackedBytes.put(open.putLong(time), key);
    PackedBytes.put(open, value);
  }

  private void addToBuckets(byte[] key, long time, byte[] value) {
    latestInBuckets = Math.max(latestInBuckets, time);
    changed = true;
    buckets.add(key, time, value);
  }

  /** With the bucket in it, a busy key's chain holds only records that are near in time. */
  private static int hash(int ofKey, long bucketStart) {
    return ofKey + (int) ((bucketStart * 0x9E3779B97F4A7C15L) >>> 32);
  }

  /** Returns whether the key has any record between the two times, both included. */
  boolean find(byte[] key, long earliest, long latest, Buckets.Match match) {
    catchUp();
    boolean any = false;
    int ofKey = Hashing.of(key);
    for (long start = buckets.startOf(earliest); start <= latest; start += buckets.millis()) {
      if (latestInBuckets >= Math.max(start, earliest)) {
        any |= buckets.find(key, start, earliest, latest, match);
      }
      long newest = index.latest(hash(ofKey, start));
      if (newest != RecordIndex.NONE) {
        any |=
            findInChain(
                newest,
                key,
                Math.max(start, earliest),
                Math.min(start + buckets.millis() - 1, latest),
                match);
      }
    }
    for (int moves = 0;
        passedInVain >= PASSED_PER_MOVE && moves < MAX_MOVES && firstSegment < endSegment;
        moves++) {
      passedInVain -= PASSED_PER_MOVE;
      moveOldestToBuckets();
    }
    passedInVain = 0;
    return any;
  }

  @SuppressWarnings("ByteBufferBackingArray") // Both are whole arrays.
  private boolean findInChain(
      long newest, byte[] key, long earliest, long latest, Buckets.Match match) {
    long[] found = new long[1];
    int count = 0;
    for (long record = newest; record != RecordIndex.NONE; record = index.before(record)) {
      passedInVain++;
      if (index.time(record) >= earliest && index.time(record) <= latest) {
        found = count == found.length ? Arrays.copyOf(found, 4 * count) : found;
        found[count++] = record;
      }
    }
    passedInVain -= (long) PASSED_PER_MATCH * count;
    boolean any = false;
    long number = endSegment;
    ByteBuffer segment = open;
    while (count > 0) {
      long record = found[--count];
      if (index.segment(record) != number) {
        number = index.segment(record);
        segment = number == endSegment ? open : segment(number);
      }
      int keyAt = index.offset(record) + Long.BYTES + Integer.BYTES;
      int keyEnd = keyAt + segment.getInt(keyAt - Integer.BYTES);
      if (Arrays.equals(segment.array(), keyAt, keyEnd, key, 0, key.length)) {
        any = true;
        int from = keyEnd + Integer.BYTES;
        match.found(index.time(record), segment.array(), from, from + segment.getInt(keyEnd));
      }
    }
    return any;
  }

  private ByteBuffer segment(long number) {
    return ByteBuffer.wrap(requireNonNull(cells.look(NO_KEY, number)));
  }

  private void closeSegment() {
    if (open.position() > 0) {
      cells.at(NO_KEY, endSegment++).set(PackedBytes.rest(open.flip()));
      open.clear();
      changed = true;
      droppable++;
    }
  }

  private void moveOldestToBuckets() {
    for (ByteBuffer records = segment(firstSegment); records.hasRemaining(); ) {
      long time = records.getLong();
      addToBuckets(
          requireNonNull(PackedBytes.getBytes(records)),
          time,
          requireNonNull(PackedBytes.getBytes(records)));
    }
    dropOldest();
  }

  private void dropOldest() {
    cells.at(NO_KEY, firstSegment++).set(null);
    index.keep(firstSegment, Long.MAX_VALUE);
    changed = true;
  }

  /**
   * Puts all in cells, but for the oldest segments that nothing from {@code watermark} on can meet.
   */
  void beforeSavepoint(long watermark) {
    catchUp();
    closeSegment();
    for (droppable += EXTRA_DROPS;
        droppable > 0
            && firstSegment < endSegment
            && index.latestOfOldest() + buckets.retention() < watermark;
        droppable--) {
      dropOldest();
    }
    droppable = 0;
    if (changed) {
      changed = false;
      cells
          .at(NO_KEY)
          .set(
              ByteBuffer.allocate(3 * Long.BYTES)
                  .putLong(firstSegment)
                  .putLong(endSegment)
                  .putLong(latestInBuckets)
                  .array());
    }
    context.state().cache().holdBeside(index.bytes() - indexBytes);
    indexBytes = index.bytes();
  }

  void saved() {
    buckets.saved();
  }

  void rollBack() {
    buckets.rollBack();
    open.clear();
    current = false;
    changed = false;
  }

  /** Makes the index agree with the cells, at the start or after a rollback. */
  private void catchUp() {
    if (current) {
      return;
    }
    byte[] stored = cells.at(NO_KEY).bytes();
    ByteBuffer bounds =
        stored == null
            ? ByteBuffer.allocate(3 * Long.BYTES).putLong(2 * Long.BYTES, Long.MIN_VALUE)
            : ByteBuffer.wrap(stored);
    long first = bounds.getLong();
    long end = bounds.getLong();
    if (first == firstSegment && end <= endSegment) {
      index.keep(first, end);
    } else {
      index = new RecordIndex();
      LongStream.range(first, end).forEach(this::load);
    }
    firstSegment = first;
    endSegment = end;
    latestInBuckets = bounds.getLong();
    current = true;
  }

  private void load(long number) {
    for (ByteBuffer records = segment(number); records.hasRemaining(); ) {
      int offset = records.position();
      long time = records.getLong();
      int ofKey = Hashing.of(requireNonNull(PackedBytes.getBytes(records)));
      index.add(hash(ofKey, buckets.startOf(time)), time, number, offset);
      int valueBytes = records.getInt();
      records.position(records.position() + valueBytes);
    }
  }
}
