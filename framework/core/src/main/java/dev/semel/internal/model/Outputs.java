package dev.semel.internal.model;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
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

  /** In place of a timestamp, it says that the value is the next of the packs. */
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

  private record Mark(
      int chunks,
      ByteBuffer tail,
      int position,
      int topicRuns,
      int packs,
      long bytes,
      int records) {}

  private final List<ByteBuffer> chunks = new ArrayList<>();

  /** One entry for each run of records to the same topic. */
  private final List<String> topicRuns = new ArrayList<>();

  private final List<Supplier<byte[]>> packs = new ArrayList<>();
  private ByteBuffer tail = ByteBuffer.allocate(0);
  private String lastTopic = "";
  private int records;
  private long bytes;
  private ProducerNeeds needs = ProducerNeeds.NONE;
  private Mark saved = new Mark(0, tail, 0, 0, 0, 0, 0);

  /** Appends a record, and returns what it takes. A negative timestamp stands for none. */
  public int add(
      String topic,
      int partition,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      Header[] headers) {
    return append(topic, partition, Math.max(-1, timestamp), key, value, headers);
  }

  private int append(
      String topic,
      int partition,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      Header[] headers) {
    int size =
        2 * Integer.BYTES
            + Long.BYTES
            + PackedBytes.size(key)
            + PackedBytes.size(value)
            + PackedBytes.size(headers);
    if (tail.remaining() < size) {
      int usual = (int) Math.min(MAX_CHUNK_BYTES, Math.max(FIRST_CHUNK_BYTES, bytes));
      tail = ByteBuffer.allocate(Math.max(usual, size));
      chunks.add(tail);
    }
    if (!topic.equals(lastTopic)) {
      topicRuns.add(topic);
      lastTopic = topic;
    }
    tail.putInt(topicRuns.size() - 1).putInt(partition).putLong(timestamp);
    PackedBytes.put(tail, key);
    PackedBytes.put(tail, value);
    PackedBytes.put(tail, headers);
    bytes += size;
    records++;
    return size;
  }

  /**
   * Appends a shuffle's pack of so many records and bytes. Whoever sends it makes its value, which
   * spares the processing thread the compression.
   */
  public void addPack(String topic, int partition, int rows, int size, Supplier<byte[]> value) {
    append(topic, partition, PACK, null, null, new Header[0]);
    packs.add(value);
    records += rows - 1;
    bytes += size;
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
    saved =
        new Mark(
            chunks.size(), tail, tail.position(), topicRuns.size(), packs.size(), bytes, records);
  }

  public void rollBack() {
    chunks.subList(saved.chunks, chunks.size()).clear();
    topicRuns.subList(saved.topicRuns, topicRuns.size()).clear();
    packs.subList(saved.packs, packs.size()).clear();
    tail = saved.tail.position(saved.position);
    lastTopic = "";
    bytes = saved.bytes;
    records = saved.records;
  }

  public void forEach(Reader reader) {
    Iterator<Supplier<byte[]>> values = packs.iterator();
    for (ByteBuffer chunk : chunks) {
      ByteBuffer rest = chunk.duplicate().flip();
      while (rest.hasRemaining()) {
        String topic = topicRuns.get(rest.getInt());
        int partition = rest.getInt();
        long timestamp = rest.getLong();
        byte[] key = PackedBytes.getBytes(rest);
        byte[] value = PackedBytes.getBytes(rest);
        Header[] headers = PackedBytes.getHeaders(rest);
        if (timestamp == PACK) {
          reader.record(topic, partition, -1, key, values.next().get(), headers);
        } else {
          reader.record(topic, partition, timestamp, key, value, headers);
        }
      }
    }
  }

  public int records() {
    return records;
  }

  public long bytes() {
    return bytes;
  }
}
