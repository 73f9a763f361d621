package dev.semel.internal.shuffle;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.header.Header;

/**
 * Packs one cut's partial aggregates into a few records for each partition of a shuffle, since a
 * record of Kafka's costs more than all else that is done with one. The benchmark is window.
 */
final class PartialBatches {
  private static final int USUAL_BYTES = 16 << 10;

  private final ShuffleTopic shuffle;
  private final OperatorContext context;
  private final int stateId;
  private final int usualBytes;
  private final Map<Integer, ByteBuffer> open = new TreeMap<>();

  PartialBatches(ShuffleTopic shuffle, int stateId, int partials, OperatorContext context) {
    this.shuffle = shuffle;
    this.stateId = stateId;
    this.context = context;
    this.usualBytes =
        (int)
            Math.min(
                Math.min(USUAL_BYTES, shuffle.rules().maxRecordBytes() / 4),
                128L * partials / shuffle.partitions());
  }

  void add(byte[] key, Header[] headers, long time, byte[] accumulator) {
    int size =
        Long.BYTES
            + PackedBytes.size(key)
            + PackedBytes.size(headers)
            + PackedBytes.size(accumulator);
    int partition = Partitioning.of(key, shuffle.partitions());
    ByteBuffer packed = open.get(partition);
    if (packed == null || packed.remaining() < size) {
      if (packed != null) {
        send(partition, packed);
      }
      packed =
          Envelope.begin(
                  Envelope.PARTIAL,
                  context.task().id.partition(),
                  TimeStatus.NO_TIME,
                  Short.BYTES + Math.max(size, usualBytes))
              .putShort((short) stateId);
      open.put(partition, packed);
    }
    PackedBytes.put(packed.putLong(time), key);
    PackedBytes.put(packed, headers);
    PackedBytes.put(packed, accumulator);
  }

  void sendAll() {
    open.forEach(this::send);
  }

  private void send(int partition, ByteBuffer packed) {
    Audience.writtenBy(context).set(partition);
    context
        .destination()
        .write(shuffle, partition, null, PackedBytes.rest(packed.flip()), RecordContext.NO_HEADERS);
  }
}
