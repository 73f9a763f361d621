package dev.semel.internal.shuffle;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.key.KeyCodec;
import dev.semel.internal.key.KeyGuard;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import java.nio.ByteBuffer;
import java.util.BitSet;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Writes each record to the shuffle's partition for its key. */
public final class Sender implements Operator {
  private static final byte[] NO_VALUE = {};

  private final TopicSpec topic;
  private final ShuffleTopic shuffle;
  private final OperatorContext context;
  private final int lane;
  private final KeyCodec keys;
  private final String subject;
  private final @Nullable KeyGuard guard;
  private final BitSet written;

  public Sender(ShuffleSpec spec, OperatorContext context) {
    this.topic = spec.topic();
    this.shuffle = context.task().pipeline.shuffle(topic.name());
    this.context = context;
    this.keys = new KeyCodec(topic.name(), topic.keys());
    this.subject = "its key for the shuffle '" + spec.name() + "'";
    this.guard = context.task().keys.guardOf(topic.name());
    this.lane = context.task().id.partition();
    this.written = Audience.writtenBy(context);
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    Headers headers = TopicSpec.editable(record.headers());
    byte[] key = keyOf(record, headers);
    byte[] encoded = topic.encodeValue(headers, value);
    byte[] payload = encoded == null ? NO_VALUE : encoded;
    byte kind = encoded == null ? Envelope.TOMBSTONE : Envelope.RECORD;
    if (context.route().redrivesByTime() && context.redriven(record)) {
      kind |= Envelope.REDRIVEN;
    }
    ByteBuffer envelope = Envelope.begin(kind, lane, record, Long.BYTES + payload.length);
    send(key, envelope.putLong(record.timestamp()).put(payload), headers.toArray());
  }

  byte[] keyOf(RecordContext record, Headers headers) {
    byte[] key = record.keyFor(topic, headers);
    if (key == null) {
      throw new Rejection("it has no key to be shuffled by");
    }
    if (!keys.plain()) {
      keys.checkReadsBack(subject, requireNonNull(record.key()), headers, key);
      // Once in the shuffle, a key that would be split could not be taken back.
      if (guard != null) {
        guard.check(key, headers.toArray(), Partitioning.of(key, shuffle.partitions()));
      }
    }
    return key;
  }

  @SuppressWarnings("ByteBufferBackingArray") // An envelope is allocated to fit.
  private void send(byte[] key, ByteBuffer envelope, Header[] headers) {
    int partition = Partitioning.of(key, shuffle.partitions());
    written.set(partition);
    context.destination().write(shuffle, partition, key, envelope.array(), headers);
  }
}
