package dev.semel.internal.model;

import dev.semel.Origin;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * The records that one poll gave for one partition. It may hold none, and only move the position
 * past transaction markers and aborted records.
 *
 * <p>Keys and values lie in one array and are copied out on each read. So the collector sees a few
 * arrays, not thousands of records, and a replay sees the original bytes whatever user code did to
 * its copy.
 */
public final class InputBatch {
  private static final Header[] NO_HEADERS = {};

  private static final int BYTES_PER_RECORD = 40;
  private static final int BYTES_PER_HEADER = 96;

  private final TopicPartition partition;
  private final int size;
  private final Position next;
  private final boolean moreWaiting;
  private final long[] offsets;
  private final long[] timestamps;
  private final int[] leaderEpochs;

  /** Null unless it was built of a shuffle's rows. */
  private final int @Nullable [] rows;

  private final Payloads payloads;

  private final Header[][] headers;
  private final long bytes;

  /** Processing thread only. Each has its top bit flipped, so that zero stands for none. */
  private long @Nullable [] eventTimes;

  /** Collects a batch of a known size. */
  public static final class Builder {
    private final TopicPartition partition;
    private final long[] offsets;
    private final long[] timestamps;
    private final int[] leaderEpochs;
    private final Header[][] headers;
    private final Payloads payloads;
    private int @Nullable [] rows;
    private long headerBytes;
    private int size;

    public Builder(TopicPartition partition, int records) {
      this.partition = partition;
      offsets = new long[records];
      timestamps = new long[records];
      leaderEpochs = new int[records];
      headers = new Header[records][];
      payloads = new Payloads(records);
    }

    private Builder addAll(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
      for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
        offsets[size] = record.offset();
        timestamps[size] = record.timestamp();
        leaderEpochs[size] = record.leaderEpoch().orElse(Position.NO_LEADER_EPOCH);
        add(record.key(), record.value(), record.headers().toArray());
      }
      return this;
    }

    /** Adds a row of another batch's record. The buffers may be used again, but not their bytes. */
    public void addRow(
        InputBatch whole,
        int index,
        int row,
        @Nullable ByteBuffer key,
        @Nullable ByteBuffer value,
        Header[] own) {
      if (rows == null) {
        rows = new int[offsets.length];
      }
      rows[size] = row;
      offsets[size] = whole.offsets[index];
      timestamps[size] = whole.timestamps[index];
      leaderEpochs[size] = whole.leaderEpochs[index];
      add(key, value, own);
    }

    private void add(@Nullable ByteBuffer key, @Nullable ByteBuffer value, Header[] own) {
      payloads.add(key);
      payloads.add(value);
      int kept = 0;
      for (Header header : own) {
        long original = OriginalTimestamp.in(header);
        if (original != OriginalTimestamp.NONE) {
          timestamps[size] = original;
          continue;
        }
        // Kafka's header is a lazy view, which would keep the whole fetch alive.
        byte[] content = header.value();
        own[kept++] = new RecordHeader(header.key(), content);
        headerBytes +=
            BYTES_PER_HEADER + header.key().length() + (content == null ? 0 : content.length);
      }
      headers[size++] =
          kept == 0 ? NO_HEADERS : kept == own.length ? own : Arrays.copyOf(own, kept);
    }

    public boolean full() {
      return size == offsets.length;
    }

    /** Takes the same as the batch's public constructor. */
    public InputBatch build(Position next, boolean moreWaiting) {
      return new InputBatch(this, next, moreWaiting);
    }
  }

  /**
   * Packs a poll's records.
   *
   * @param next the position once all of them are processed
   * @param moreWaiting whether the consumer is known to have more input at hand
   */
  public InputBatch(
      TopicPartition partition,
      List<ConsumerRecord<ByteBuffer, ByteBuffer>> records,
      Position next,
      boolean moreWaiting) {
    this(new Builder(partition, records.size()).addAll(records), next, moreWaiting);
  }

  private InputBatch(Builder built, Position next, boolean moreWaiting) {
    this.partition = built.partition;
    this.size = built.size;
    this.next = next;
    this.moreWaiting = moreWaiting;
    this.offsets = built.offsets;
    this.timestamps = built.timestamps;
    this.leaderEpochs = built.leaderEpochs;
    this.rows = built.rows;
    this.headers = built.headers;
    this.payloads = built.payloads;
    payloads.complete();
    this.bytes = payloads.bytes() + built.headerBytes + (long) BYTES_PER_RECORD * (size + 1);
  }

  private InputBatch(InputBatch whole, int size, Position next) {
    this.partition = whole.partition;
    this.size = size;
    this.next = next;
    this.moreWaiting = false;
    this.offsets = whole.offsets;
    this.timestamps = whole.timestamps;
    this.leaderEpochs = whole.leaderEpochs;
    this.rows = whole.rows;
    this.payloads = whole.payloads;
    this.headers = whole.headers;
    this.bytes = whole.bytes;
  }

  /**
   * Gives the batch a copy of its bytes, so that it keeps no more alive than it counts. Call it
   * before keeping a batch for long.
   */
  public void compact() {
    payloads.compact();
  }

  /** Returns the part of this batch that lies before {@code endExclusive}. */
  public InputBatch before(long endExclusive) {
    if (next.offset() <= endExclusive) {
      return this;
    }
    int kept = 0;
    while (kept < size && offsets[kept] < endExclusive) {
      kept++;
    }
    int epoch = kept == 0 ? Position.NO_LEADER_EPOCH : leaderEpochs[kept - 1];
    return new InputBatch(this, kept, new Position(endExclusive, epoch));
  }

  /** Adds the records of a compacted topic, which all have keys, to {@code changes}. */
  public void addKeyedTo(Changes changes) {
    for (int i = 0; i < size; i++) {
      changes.add(
          Objects.requireNonNull(key(i), "A compacted topic's record has no key"), value(i));
    }
  }

  public TopicPartition partition() {
    return partition;
  }

  public int size() {
    return size;
  }

  /** Returns roughly how much heap the batch takes. */
  public long bytes() {
    return bytes;
  }

  public boolean moreWaiting() {
    return moreWaiting;
  }

  /** Returns the position once the whole batch is processed. */
  public Position next() {
    return next;
  }

  /** Returns the position once the first {@code count} records are processed; not for none. */
  public Position positionAfter(int count) {
    return count == size
        ? next
        : row(count) > 1
            ? positionOf(count)
            : new Position(offsets[count - 1] + 1, leaderEpochs[count - 1]);
  }

  /** Returns the position of a record, with that record's own leader epoch. */
  public Position positionOf(int index) {
    return new Position(offsets[index], leaderEpochs[index], row(index));
  }

  /** Returns a record's {@link Origin#row}. */
  public int row(int index) {
    return rows == null ? 0 : rows[index];
  }

  /** Returns how many records of a range have a further row after them at their offset. */
  public int followedWithinPacks(int from, int toExclusive) {
    int followed = 0;
    for (int i = from + 1; rows != null && i <= toExclusive; i++) {
      followed += (i == size ? next.row() : rows[i]) > 1 ? 1 : 0;
    }
    return followed;
  }

  public long offset(int index) {
    return offsets[index];
  }

  public Origin origin(int index) {
    return new Origin(partition.topic(), partition.partition(), offsets[index], row(index));
  }

  /** Returns the event time that was noted for a record, or {@link TimeStatus#NO_TIME}. */
  public long notedTime(int index) {
    return eventTimes == null ? TimeStatus.NO_TIME : eventTimes[index] ^ TimeStatus.NO_TIME;
  }

  public void noteTime(int index, long eventTime) {
    if (eventTimes == null) {
      eventTimes = new long[size];
    }
    eventTimes[index] = eventTime ^ TimeStatus.NO_TIME;
  }

  /** Returns the {@link OriginalTimestamp} if the record has one, and otherwise Kafka's. */
  public long timestamp(int index) {
    return timestamps[index];
  }

  /** Returns the bytes of a record's key and value. */
  public int sizeOf(int index) {
    return payloads.length(2 * index) + payloads.length(2 * index + 1);
  }

  public byte @Nullable [] key(int index) {
    return payloads.copy(2 * index);
  }

  /** Has the key read with no copy. Returns null if there is none. */
  public <T> @Nullable T key(int index, InPlace<T> reader) {
    return payloads.read(2 * index, reader);
  }

  public byte @Nullable [] value(int index) {
    return payloads.copy(2 * index + 1);
  }

  /** Reads a range of an array, and neither changes nor keeps it. */
  @FunctionalInterface
  public interface InPlace<T> {
    T read(byte[] bytes, int from, int toExclusive);
  }

  /** Has the value read with no copy. Returns null for a tombstone. */
  public <T> @Nullable T value(int index, InPlace<T> reader) {
    return payloads.read(2 * index + 1, reader);
  }

  /** Returns a view of the key, whose bytes no one may change. */
  public @Nullable ByteBuffer keyView(int index) {
    return payloads.read(2 * index, InputBatch::view);
  }

  /** Returns a view of the value, whose bytes no one may change. */
  public @Nullable ByteBuffer valueView(int index) {
    return payloads.read(2 * index + 1, InputBatch::view);
  }

  private static ByteBuffer view(byte[] bytes, int from, int toExclusive) {
    return ByteBuffer.wrap(bytes, from, toExclusive - from);
  }

  /** Returns the record's headers, which the caller must not change. */
  public Header[] headers(int index) {
    return headers[index];
  }
}
