package dev.semel.internal.lookup;

import dev.semel.SemelException;
import dev.semel.internal.key.KeyCodec;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.record.TopicSpec;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides which row of a lookup table each record is for, and whether it is that row's latest.
 * Equal keys are one row, however they are written and wherever they lie. Table thread only.
 */
final class LookupRows {
  private record Version(int partition, long timestamp) {}

  private final KeyCodec codec;

  /** Of the rows read in this lap. Those of an earlier one were written before any that follow. */
  private Map<ByteBuffer, Version> versions = new HashMap<>();

  /** By the keys' bytes. A later tombstone may yet remove such a row. */
  private final Map<ByteBuffer, SemelException> unreadable = new LinkedHashMap<>();

  LookupRows(TopicSpec table) {
    this.codec = new KeyCodec(table.name(), table.keys());
  }

  /** Returns the row's key in the table, or null if the record is to be passed over. */
  @Nullable ByteBuffer rowOf(InputBatch batch, int index, byte[] keyBytes) {
    ByteBuffer row;
    try {
      row = ByteBuffer.wrap(codec.identityOf(batch.headers(index), keyBytes));
    } catch (Rejection e) {
      if (batch.value(index) == null) {
        unreadable.remove(ByteBuffer.wrap(keyBytes));
      } else {
        unreadable.put(
            ByteBuffer.wrap(keyBytes),
            new SemelException(
                "The row at %s cannot go into its lookup table: %s. Delete it with a tombstone, or give the table the serde that wrote it."
                    .formatted(batch.origin(index), e.getMessage()),
                e));
      }
      return null;
    }
    Version version = new Version(batch.partition().partition(), batch.timestamp(index));
    return version.equals(versions.merge(row, version, LookupRows::later)) ? row : null;
  }

  /** Offsets order the records of one partition, and only timestamps those of two. */
  private static Version later(Version held, Version read) {
    boolean replaces =
        held.partition == read.partition
            || read.timestamp > held.timestamp
            || (read.timestamp == held.timestamp && read.partition > held.partition);
    return replaces ? read : held;
  }

  /** Hears that all partitions have been read to their ends. Throws if a row has been left out. */
  void lapEnded() {
    versions = new HashMap<>();
    if (!unreadable.isEmpty()) {
      throw unreadable.values().iterator().next();
    }
  }
}
