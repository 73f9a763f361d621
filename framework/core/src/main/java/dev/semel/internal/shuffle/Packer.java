package dev.semel.internal.shuffle;

import dev.semel.internal.model.Outputs;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.record.RecordContext;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Puts what one task writes to one shuffle into {@link Pack}s, since a record of Kafka's costs
 * several times as much as a row. Each partition keeps its order. The benchmark is ledger-shuffled.
 */
public final class Packer {
  private static final int FIRST_BYTES = 256;

  private static final class Open {
    ByteBuffer bytes = ByteBuffer.allocate(FIRST_BYTES);
    int rows;
  }

  private final String topic;
  private final int maxBytes;
  private final Map<Integer, Open> open = new LinkedHashMap<>();
  private long heldBytes;

  /** The rows beyond one for each record: those that are saved, and all. */
  private long savedFurtherRows;

  private long furtherRows;

  public Packer(ShuffleTopic shuffle) {
    topic = shuffle.rules().topic();
    maxBytes = Math.min(Pack.MAX_BYTES, shuffle.rules().maxRecordBytes() / 4);
  }

  /** Adds a record that the topic takes, and returns its size. One with no key is not packed. */
  public int add(
      int partition, byte @Nullable [] key, byte[] envelope, Header[] headers, Outputs outputs) {
    int size = key == null ? Integer.MAX_VALUE : Pack.sizeOfRow(key, envelope, headers);
    boolean alone = key == null || size > maxBytes / 2;
    Open pack = open.get(partition);
    if (pack != null && (alone || pack.bytes.position() + size > maxBytes)) {
      send(partition, pack, outputs);
    }
    if (key == null || alone) {
      return outputs.add(topic, partition, RecordContext.NO_TIMESTAMP, key, envelope, headers);
    }
    if (pack == null) {
      pack = new Open();
      open.put(partition, pack);
    }
    if (pack.bytes.remaining() < size) {
      int capacity = Math.min(maxBytes, 2 * (pack.bytes.position() + size));
      pack.bytes = ByteBuffer.allocate(capacity).put(pack.bytes.flip());
    }
    Pack.putRow(pack.bytes, key, envelope, headers);
    pack.rows++;
    heldBytes += size;
    return size;
  }

  private void send(int partition, Open pack, Outputs outputs) {
    ByteBuffer bytes = pack.bytes.flip();
    heldBytes -= bytes.limit();
    if (pack.rows == 1) {
      Pack.Reader row = new Pack.Reader(bytes);
      row.next();
      outputs.add(
          topic,
          partition,
          RecordContext.NO_TIMESTAMP,
          PackedBytes.rest(row.key),
          PackedBytes.rest(row.envelope),
          row.headers);
    } else if (pack.rows > 1) {
      outputs.addPack(topic, partition, bytes, pack.rows, Pack::of);
      furtherRows += pack.rows - 1;
    }
    bytes.clear();
    pack.rows = 0;
  }

  /** Returns the size of the rows that are not in the outputs yet. */
  public long heldBytes() {
    return heldBytes;
  }

  /** Sends all that it holds, for good. */
  public void save(Outputs outputs) {
    open.forEach((partition, pack) -> send(partition, pack, outputs));
    open.clear();
    savedFurtherRows = furtherRows;
  }

  public void rollBack() {
    open.clear();
    heldBytes = 0;
    furtherRows = savedFurtherRows;
  }

  /** Returns how many more rows it has saved than records. */
  public long furtherRows() {
    return savedFurtherRows;
  }
}
