package dev.semel.internal.sim.kafka;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/** One partition. A transaction marker is an offset with no record. */
public final class ModelLog {
  private static final long NOT_CLEANED = Long.MAX_VALUE;

  private static final class Entry {
    final long timestamp;
    final byte @Nullable [] key;
    final byte @Nullable [] value;
    final Header[] headers;
    final @Nullable Transaction transaction;
    long firstCleanedMillis = NOT_CLEANED;

    Entry(
        long timestamp,
        byte @Nullable [] key,
        byte @Nullable [] value,
        Header[] headers,
        @Nullable Transaction transaction) {
      this.timestamp = timestamp;
      this.key = key;
      this.value = value;
      this.headers = headers;
      this.transaction = transaction;
    }

    boolean aborted() {
      return transaction != null && !transaction.committed();
    }
  }

  private final TopicPartition partition;
  private final Runnable onChange;
  private final NavigableMap<Long, Entry> entries = new TreeMap<>();

  /** The first offset of each transaction that has no marker here yet, oldest first. */
  private final Map<Transaction, Long> unmarked = new LinkedHashMap<>();

  private long start;
  private long endOfLastCompacted;
  private long end;

  ModelLog(TopicPartition partition, Runnable onChange) {
    this.partition = partition;
    this.onChange = onChange;
  }

  public TopicPartition partition() {
    return partition;
  }

  public long startOffset() {
    return start;
  }

  void deleteBefore(long offset) {
    start = Math.max(start, offset);
    entries.headMap(start).clear();
  }

  public long highWatermark() {
    return end;
  }

  public long lastStableOffset() {
    return unmarked.isEmpty() ? end : unmarked.values().iterator().next();
  }

  /**
   * Returns the offset after the last committed record, even if that is a tombstone which
   * compaction has removed.
   */
  public long endOfLastCommitted() {
    return entries.headMap(lastStableOffset(), false).descendingMap().entrySet().stream()
        .filter(held -> !held.getValue().aborted())
        .mapToLong(held -> held.getKey() + 1)
        .map(found -> Math.max(found, endOfLastCompacted))
        .findFirst()
        .orElse(endOfLastCompacted);
  }

  /** Appends a record outside any transaction. */
  public void append(
      long timestamp, byte @Nullable [] key, byte @Nullable [] value, Header[] headers) {
    append(timestamp, key, value, headers, null);
  }

  void append(
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      Header[] headers,
      @Nullable Transaction transaction) {
    if (transaction == null) {
      onChange.run();
    } else if (unmarked.putIfAbsent(transaction, end) == null) {
      transaction.owe(() -> mark(transaction));
    }
    entries.put(end++, new Entry(timestamp, key, value, headers, transaction));
  }

  private void mark(Transaction transaction) {
    unmarked.remove(transaction);
    end++;
    onChange.run();
  }

  /** Returns what a {@code read_committed} fetch gets, or null if the position would not move. */
  public @Nullable InputBatch fetch(long from, int maxRecords) {
    long stable = lastStableOffset();
    if (from >= stable) {
      return null;
    }
    List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = new ArrayList<>();
    long next = stable;
    for (Map.Entry<Long, Entry> held : entries.subMap(from, stable).entrySet()) {
      if (records.size() == maxRecords) {
        next = held.getKey();
        break;
      }
      if (!held.getValue().aborted()) {
        records.add(record(held.getKey(), held.getValue()));
      }
    }
    return new InputBatch(partition, records, Position.at(next), next < stable);
  }

  private ConsumerRecord<ByteBuffer, ByteBuffer> record(long offset, Entry entry) {
    return new ConsumerRecord<>(
        partition.topic(),
        partition.partition(),
        offset,
        entry.timestamp,
        TimestampType.CREATE_TIME,
        ConsumerRecord.NULL_SIZE,
        ConsumerRecord.NULL_SIZE,
        entry.key == null ? null : ByteBuffer.wrap(entry.key),
        entry.value == null ? null : ByteBuffer.wrap(entry.value),
        new RecordHeaders(entry.headers),
        Optional.empty());
  }

  /** Returns the first offset whose record is from this time or later, or -1. */
  long offsetAt(long millis) {
    return entries.entrySet().stream()
        .filter(held -> held.getValue().timestamp >= millis)
        .mapToLong(Map.Entry::getKey)
        .findFirst()
        .orElse(-1);
  }

  /**
   * Keeps each key's last stable record, and a tombstone only for a time after first meeting it.
   */
  void compact(long nowMillis, long tombstoneMillis) {
    endOfLastCompacted = endOfLastCommitted();
    Set<ByteBuffer> newer = new HashSet<>();
    entries
        .headMap(lastStableOffset(), false)
        .descendingMap()
        .values()
        .removeIf(
            entry -> {
              if (entry.aborted() || entry.key == null || !newer.add(ByteBuffer.wrap(entry.key))) {
                return true;
              }
              entry.firstCleanedMillis = Math.min(entry.firstCleanedMillis, nowMillis);
              return entry.value == null && nowMillis - entry.firstCleanedMillis > tombstoneMillis;
            });
  }
}
