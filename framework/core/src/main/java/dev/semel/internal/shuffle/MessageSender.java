package dev.semel.internal.shuffle;

import dev.semel.internal.key.KeyGuard;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.Destination;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.ByteWriter;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Writes the messages of one step of a table to a shuffle, for a {@link MessageSource}. */
public final class MessageSender {
  private final Sender keys;
  private final boolean utf8Keys;
  private final @Nullable KeyGuard guard;
  private final ShuffleTopic shuffle;
  private final Destination destination;
  private final byte[] header;
  private final ByteWriter message = new ByteWriter();

  public MessageSender(ShuffleSpec spec, OperatorContext context) {
    this.keys = new Sender(spec, context);
    this.utf8Keys = spec.topic().utf8Keys();
    this.guard = context.task().keys.guardOf(spec.topic().name());
    this.shuffle = context.task().pipeline.shuffle(spec.topic().name());
    this.destination = context.destination();
    this.header =
        PackedBytes.rest(
            Envelope.begin(Envelope.MESSAGE, context.task().id.partition(), TimeStatus.NO_TIME, 0)
                .flip());
  }

  /** Returns a record's key as the shuffle has it. Its serde may add to the headers. */
  public byte[] keyOf(RecordContext record, Headers headers) {
    byte[] key = keys.keyOf(record, headers);
    return utf8Keys ? key : key.clone(); // A serde may return an array of the author's.
  }

  /** Starts the next message, and returns where to lay it out. */
  public ByteWriter begin() {
    return message.clear().putRaw(header);
  }

  /** Sends the message to the task for a key. */
  public void send(byte[] key, Header[] headers) {
    destination.write(
        shuffle, Partitioning.of(key, shuffle.partitions()), key, message.toArray(), headers);
  }

  /** As the other, for a key that comes from state. */
  public void send(byte[] key) {
    send(key, guard == null || utf8Keys ? RecordContext.NO_HEADERS : guard.headersFor(key));
  }

  public void reply(int task, byte[] key) {
    destination.write(shuffle, task, key, message.toArray(), RecordContext.NO_HEADERS);
  }
}
