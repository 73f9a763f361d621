package dev.semel.internal.shuffle;

import static java.util.Objects.requireNonNull;

import dev.semel.Origin;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.operator.Destination;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.sink.RowChange;
import dev.semel.internal.sink.RowFormat;
import dev.semel.internal.sink.SinkSpec;
import dev.semel.internal.state.ByteWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Writes a sink's rows to its outbox, and reads them again. An envelope has the partition and the
 * offset of the record that the row was made of, or -1 for both. Then come the id of its layout
 * (four bytes), whether it is a deletion, and the row.
 */
public final class OutboxRows implements Operator {
  private static final byte[] NO_KEY = {};
  private static final int NO_ORIGIN = -1;
  private static final int PARTITION_AT = 2;
  private static final int OFFSET_AT = PARTITION_AT + Integer.BYTES;
  private static final int LAYOUT_AT = Envelope.HEADER_BYTES;
  private static final int DELETES_AT = LAYOUT_AT + Integer.BYTES;
  private static final int ROW_AT = DELETES_AT + 1;

  /** A row with the id of its layout. */
  public record Read(int layout, RowChange change) {}

  private final RowFormat format;
  private final boolean upserts;
  private final ShuffleTopic outbox;
  private final Destination destination;
  private final int ownPartition;
  private final byte[] header;
  private final ByteWriter out = new ByteWriter();

  public OutboxRows(SinkSpec sink, String topic, OperatorContext context) {
    this.format = sink.format();
    this.upserts = sink.layout().upserts();
    this.outbox = context.task().pipeline.shuffle(topic);
    this.destination = context.destination();
    this.ownPartition = context.task().id.partition() % outbox.partitions();
    this.header =
        PackedBytes.rest(
            Envelope.begin(Envelope.ROW, NO_ORIGIN, NO_ORIGIN, ROW_AT - LAYOUT_AT)
                .putInt(sink.layout().id())
                .rewind());
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    if (value == null && !upserts) {
      throw new Rejection("it is a tombstone, which cannot be appended to a table")
          .within(Rejection.Scope.NO_RETRY);
    }
    Object key = record.key();
    format.writeKey(key, out.clear().putRaw(header));
    int keyEnd = out.length();
    format.writeRest(key, value, out);
    byte[] row = out.toArray();
    row[DELETES_AT] = (byte) (value == null ? 1 : 0);
    Origin origin = record.origin();
    if (origin != null) {
      ByteBuffer.wrap(row)
          .putInt(PARTITION_AT, origin.partition())
          .putLong(OFFSET_AT, origin.offset());
    }
    int partition =
        upserts && outbox.partitions() > 1
            ? Partitioning.of(Arrays.copyOfRange(row, ROW_AT, keyEnd), outbox.partitions())
            : ownPartition;
    destination.write(outbox, partition, NO_KEY, row, RecordContext.NO_HEADERS);
  }

  /** Throws a {@link Rejection} if the record is no row. */
  public static Read read(InputBatch batch, int index) {
    ByteBuffer envelope = Envelope.open(batch.valueView(index));
    if (envelope.get() != Envelope.ROW || batch.sizeOf(index) < ROW_AT) {
      throw Envelope.foreign();
    }
    return requireNonNull(batch.value(index, OutboxRows::read));
  }

  private static Read read(byte[] bytes, int from, int toExclusive) {
    return new Read(
        ByteBuffer.wrap(bytes).getInt(from + LAYOUT_AT),
        new RowChange(bytes[from + DELETES_AT] != 0, bytes, from + ROW_AT, toExclusive));
  }

  /** Returns where the record that a row was made of stood in {@code topic}, if one was. */
  public static @Nullable Origin originOf(RowChange row, String topic) {
    ByteBuffer envelope = ByteBuffer.wrap(row.bytes());
    int start = row.from() - ROW_AT;
    int partition = envelope.getInt(start + PARTITION_AT);
    return partition == NO_ORIGIN
        ? null
        : new Origin(topic, partition, envelope.getLong(start + OFFSET_AT), 0);
  }
}
