package dev.semel.internal.shuffle;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.key.KeyCodec;
import dev.semel.internal.key.KeyGuard;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.TopicSpec;
import dev.semel.internal.operator.Wiring;
import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Writes each record to the shuffle's partition for its key. */
public final class Sender implements Operator {
  private static final byte[] NO_VALUE = {};

  private final TopicSpec topic;
  private final ShuffleTopic shuffle;
  private final Wiring wiring;
  private final int lane;
  private final KeyCodec keys;
  private final String subject;
  private final @Nullable KeyGuard guard;

  public Sender(ShuffleSpec spec, Wiring wiring) {
    this.topic = spec.topic();
    this.shuffle = wiring.shop().surroundings.shuffle(topic.name());
    this.wiring = wiring;
    this.keys = new KeyCodec(topic.name(), topic.keys());
    this.subject = "its key for the shuffle '" + spec.name() + "'";
    this.guard = wiring.shop().keys.guardOf(topic.name());
    this.lane = wiring.shop().task.partition();
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    wiring.enter();
    Headers headers = TopicSpec.editable(item.headers());
    byte[] key = keyOf(item, headers);
    byte[] encoded = topic.encodeValue(headers, value);
    byte[] payload = encoded == null ? NO_VALUE : encoded;
    ByteBuffer envelope =
        Envelope.begin(
            encoded == null ? Envelope.TOMBSTONE : Envelope.RECORD,
            lane,
            item,
            Long.BYTES + payload.length);
    send(key, envelope.putLong(item.timestamp()).put(payload), headers.toArray());
  }

  byte[] keyOf(Item item, Headers headers) {
    byte[] key = item.keyFor(topic, headers);
    if (key == null) {
      throw new Rejection("it has no key to be shuffled by");
    }
    if (!keys.plain()) {
      keys.checkReadsBack(subject, requireNonNull(item.key()), headers, key);
      // Once in the shuffle, a key that would be split could not be taken back.
      if (guard != null) {
        guard.check(key, headers.toArray(), Partitioning.of(key, shuffle.partitions()));
      }
    }
    return key;
  }

  @SuppressWarnings("ByteBufferBackingArray") // An envelope is allocated to fit.
  private void send(byte[] key, ByteBuffer envelope, Header[] headers) {
    wiring
        .destination()
        .write(shuffle, Partitioning.of(key, shuffle.partitions()), key, envelope.array(), headers);
  }
}
