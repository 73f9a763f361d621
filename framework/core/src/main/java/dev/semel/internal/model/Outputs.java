package dev.semel.internal.model;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * The serialized records that one task wrote in one epoch, in order. They are packed into a few
 * arrays, because they outlive several collections of the young heap, and so that nothing user code
 * does afterwards can change what a resend sends.
 */
public final class Outputs {
  /** Leaves the choice of partition to the producer. */
  public static final int ANY_PARTITION = -1;

  /** In place of a timestamp, it says that the rows of a pack follow. */
  private static final long PACK = Long.MIN_VALUE;

  private static final int FIRST_CHUNK_BYTES = 4 << 10;

  /** Below the size at which G1 gives an array regions of its own. */
  private static final int MAX_CHUNK_BYTES = 256 << 10;

  /** Receives the records again. */
  @FunctionalInterface
  public interface Reader {
    void record(
        String topic,
        int partition,
        long timestamp,
        byte @Nullable [] key,
        byte @Nullable [] value,
        Header[] headers);
  }

  /**
   * Keeps the large arrays of one worker's epochs for later ones, so that the collector need not
   * copy new ones. It has no more than were once in use together. Processing thread only.
   */
  public static final class Pool {
    private final Deque<ByteBuffer> free = new ArrayDeque<>();

    private ByteBuffer take(int bytes) {
      return bytes == MAX_CHUNK_BYTES && !free.isEmpty()
          ? free.removeLast().clear()
          : ByteBuffer.allocate(bytes);
    }

    private void give(ByteBuffer chunk) {
      if (chunk.capacity() == MAX_CHUNK_BYTES) {
        free.addLast(chunk);
      }
    }
  }

  private record Mark(
      int chunks, ByteBuffer tail, int position, int topicRuns, long bytes, int records) {}

  private final List<ByteBuffer> chunks = new ArrayList<>();

  /** One entry for each run of records to the same topic. */
  private final List<String> topicRuns = new ArrayList<>();

  private final Pool pool;
  private InputBatch.@Nullable InPlace<byte[]> packing;
  private ByteBuffer tail = ByteBuffer.allocate(0);
  private String lastTopic = "";
  private int records;
  private long bytes;
  private ProducerNeeds needs = ProducerNeeds.NONE;
  private Mark saved = new Mark(0, tail, 0, 0, 0, 0);

  public Outputs(Pool pool) {
    this.pool = pool;
  }

  /** Appends a record, and returns what it takes. A negative timestamp stands for none. */
  public int add(
      String topic,
      int partition,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      Header[] headers) {
    int size =
        begin(
            topic,
            partition,
            Math.max(-1, timestamp),
            PackedBytes.size(key) + PackedBytes.size(value) + PackedBytes.size(headers));
    PackedBytes.put(tail, key);
    PackedBytes.put(tail, value);
    PackedBytes.put(tail, headers);
    return size;
  }

  /** Makes room for a record that has so many bytes after these fields, and returns its size. */
  private int begin(String topic, int partition, long timestamp, int moreBytes) {
    int size = 2 * Integer.BYTES + Long.BYTES + moreBytes;
    if (tail.remaining() < size) {
      int usual = (int) Math.min(MAX_CHUNK_BYTES, Math.max(FIRST_CHUNK_BYTES, bytes));
      tail = pool.take(Math.max(usual, size));
      chunks.add(tail);
    }
    if (!topic.equals(lastTopic)) {
      topicRuns.add(topic);
      lastTopic = topic;
    }
    tail.putInt(topicRuns.size() - 1).putInt(partition).putLong(timestamp);
    bytes += size;
    records++;
    return size;
  }

  /**
   * Appends the rows of a shuffle's pack, which count as so many records. Whoever sends it has its
   * value made of them, which spares the processing thread the compression.
   */
  public void addPack(
      String topic, int partition, ByteBuffer rows, int count, InputBatch.InPlace<byte[]> packing) {
    this.packing = packing;
    begin(topic, partition, PACK, Integer.BYTES + rows.remaining());
    tail.putInt(rows.remaining()).put(rows);
    records += count - 1;
  }

  /** Notes what some record needs of the producer. A rollback does not undo that. */
  public void need(ProducerNeeds more) {
    needs = needs.and(more);
  }

  public ProducerNeeds needs() {
    return needs;
  }

  /** Makes all records so far safe from {@link #rollBack}. */
  public void save() {
    saved = new Mark(chunks.size(), tail, tail.position(), topicRuns.size(), bytes, records);
  }

  public void rollBack() {
    chunks.subList(saved.chunks, chunks.size()).clear();
    topicRuns.subList(saved.topicRuns, topicRuns.size()).clear();
    tail = saved.tail.position(saved.position);
    lastTopic = "";
    bytes = saved.bytes;
    records = saved.records;
  }

  public void forEach(Reader reader) {
    for (ByteBuffer chunk : chunks) {
      ByteBuffer rest = chunk.duplicate().flip();
      while (rest.hasRemaining()) {
        String topic = topicRuns.get(rest.getInt());
        int partition = rest.getInt();
        long timestamp = rest.getLong();
        if (timestamp == PACK) {
          reader.record(topic, partition, -1, null, packIn(rest), new Header[0]);
        } else {
          reader.record(
              topic,
              partition,
              timestamp,
              PackedBytes.getBytes(rest),
              PackedBytes.getBytes(rest),
              PackedBytes.getHeaders(rest));
        }
      }
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // A chunk is a whole array.
  private byte[] packIn(ByteBuffer rest) {
    int end = rest.getInt() + rest.position();
    byte[] value = Objects.requireNonNull(packing).read(rest.array(), rest.position(), end);
    rest.position(end);
    return value;
  }

  /** Returns its arrays to the pool, once its records will not be sent again. */
  public void release() {
    chunks.forEach(pool::give);
    chunks.clear();
  }

  public int records() {
    return records;
  }

  public long bytes() {
    return bytes;
  }
}
