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
  private final Payloads payloads;

  private final Header[][] headers;
  private final long bytes;

  /** Processing thread only. Each has its top bit flipped, so that zero stands for none. */
  private long @Nullable [] eventTimes;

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
    this.partition = partition;
    this.size = records.size();
    this.next = next;
    this.moreWaiting = moreWaiting;
    offsets = new long[size];
    timestamps = new long[size];
    leaderEpochs = new int[size];
    headers = new Header[size][];
    payloads = new Payloads(size);
    long headerBytes = 0;
    for (int i = 0; i < size; i++) {
      ConsumerRecord<ByteBuffer, ByteBuffer> record = records.get(i);
      offsets[i] = record.offset();
      timestamps[i] = record.timestamp();
      leaderEpochs[i] = record.leaderEpoch().orElse(Position.NO_LEADER_EPOCH);
      payloads.add(record.key());
      payloads.add(record.value());
      Header[] own = record.headers().toArray();
      int kept = 0;
      for (Header header : own) {
        long original = OriginalTimestamp.in(header);
        if (original != OriginalTimestamp.NONE) {
          timestamps[i] = original;
          continue;
        }
        // Kafka's header is a lazy view, which would keep the whole fetch alive.
        byte[] value = header.value();
        own[kept++] = new RecordHeader(header.key(), value);
        headerBytes +=
            BYTES_PER_HEADER + header.key().length() + (value == null ? 0 : value.length);
      }
      headers[i] = kept == 0 ? NO_HEADERS : kept == own.length ? own : Arrays.copyOf(own, kept);
    }
    payloads.complete();
    bytes = payloads.bytes() + headerBytes + (long) BYTES_PER_RECORD * (size + 1);
  }

  private InputBatch(InputBatch whole, int size, Position next) {
    this.partition = whole.partition;
    this.size = size;
    this.next = next;
    this.moreWaiting = false;
    this.offsets = whole.offsets;
    this.timestamps = whole.timestamps;
    this.leaderEpochs = whole.leaderEpochs;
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
    return count == size ? next : new Position(offsets[count - 1] + 1, leaderEpochs[count - 1]);
  }

  public long offset(int index) {
    return offsets[index];
  }

  public Origin origin(int index) {
    return new Origin(partition.topic(), partition.partition(), offsets[index]);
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

  /** Returns the record's headers, which the caller must not change. */
  public Header[] headers(int index) {
    return headers[index];
  }
}
