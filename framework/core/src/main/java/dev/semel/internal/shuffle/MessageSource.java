package dev.semel.internal.shuffle;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.Source;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.ByteReader;
import java.nio.ByteBuffer;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/**
 * Reads one partition of a shuffle of messages. The next step gets each as a {@link ByteReader},
 * with the sender's task as its lane. Its key is not decoded, and it can neither wait nor be a dead
 * letter, since later ones build on it.
 */
public final class MessageSource extends Source {
  private final TopicSpec undecoded;
  private final Operator next;

  public MessageSource(ShuffleSpec spec, OperatorContext context) {
    super(spec.topic().name(), context);
    this.undecoded =
        new TopicSpec(spec.topic().name(), Serdes.String(), spec.topic().values(), true);
    this.next = context.next();
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // With its offset.
  protected void feed(InputBatch batch, int index) {
    ByteBuffer envelope = Envelope.open(batch.valueView(index));
    if (envelope.get() != Envelope.MESSAGE) {
      throw Envelope.foreign();
    }
    int lane = envelope.getInt();
    long time = envelope.getLong();
    int start = envelope.arrayOffset();
    next.accept(
        RecordContext.read(undecoded, batch, index, RecordContext.NO_TIMESTAMP, time, lane),
        new ByteReader(envelope.array(), start + envelope.position(), start + envelope.limit()));
  }

  @Override
  public @Nullable PendingRecord pendingRecordOf(InputBatch batch, int index) {
    return null;
  }

  @Override
  protected void resume(PendingRecord pendingRecord, long position) {
    throw Envelope.foreign();
  }
}
