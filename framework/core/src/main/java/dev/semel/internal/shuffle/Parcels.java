package dev.semel.internal.shuffle;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Wiring;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.header.Header;

/**
 * Packs one cut's partial aggregates into a few records for each partition of a shuffle, since a
 * record of Kafka's costs more than all else that is done with one. The benchmark is window.
 */
final class Parcels {
  private static final int USUAL_BYTES = 16 << 10;

  private final ShuffleTopic shuffle;
  private final Wiring wiring;
  private final int stateId;
  private final int usualBytes;
  private final Map<Integer, ByteBuffer> open = new TreeMap<>();

  Parcels(ShuffleTopic shuffle, int stateId, int partials, Wiring wiring) {
    this.shuffle = shuffle;
    this.stateId = stateId;
    this.wiring = wiring;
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
    ByteBuffer parcel = open.get(partition);
    if (parcel == null || parcel.remaining() < size) {
      if (parcel != null) {
        send(partition, parcel);
      }
      parcel =
          Envelope.begin(
                  Envelope.PARTIAL,
                  wiring.shop().task.partition(),
                  TimeStatus.NO_TIME,
                  Short.BYTES + Math.max(size, usualBytes))
              .putShort((short) stateId);
      open.put(partition, parcel);
    }
    PackedBytes.put(parcel.putLong(time), key);
    PackedBytes.put(parcel, headers);
    PackedBytes.put(parcel, accumulator);
  }

  void sendAll() {
    open.forEach(this::send);
  }

  private void send(int partition, ByteBuffer parcel) {
    wiring
        .destination()
        .write(shuffle, partition, null, PackedBytes.rest(parcel.flip()), Item.NO_HEADERS);
  }
}
