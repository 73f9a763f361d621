package dev.semel.internal.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.internal.key.KeyGuard;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Letter;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.operator.InputClock;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.Source;
import dev.semel.internal.operator.Straggler;
import dev.semel.internal.operator.TopicSpec;
import dev.semel.internal.operator.Wiring;
import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Reads one partition of a shuffle. */
public final class Receiver extends Source {
  private final TopicSpec topic;

  private final Operator next;
  private final @Nullable KeyGuard guard;
  private final @Nullable InputClock input;
  private final @Nullable Lanes lanes;

  public Receiver(ShuffleSpec spec, Wiring wiring) {
    super(spec.topic().name(), wiring);
    this.topic = spec.topic();

    this.next = wiring.next();
    this.guard = wiring.shop().keys.guardOf(topic.name());
    this.input = wiring.clock().input(topic.name());
    this.lanes =
        spec.timed()
            ? new Lanes(
                wiring.shop().surroundings.shuffle(topic.name()).senders(),
                wiring.state().cells(spec.lanes()))
            : null;
  }

  @Override
  public void feed(InputBatch batch, int index) {
    wiring.enter();
    ByteBuffer envelope = Envelope.open(batch.value(index));
    byte kind = envelope.get();
    int lane = envelope.getInt();
    long time = envelope.getLong();
    if (kind == Envelope.WATERMARK) {
      if (input != null && lanes != null) {
        boolean closed = envelope.get() != 0;
        int tasks = envelope.getInt();
        input.raise(
            lanes.update(new String(PackedBytes.rest(envelope), UTF_8), tasks, lane, time, closed));
      }
    } else if (kind == Envelope.PARTIAL) {
      merge(envelope, batch, index);
    } else {
      boolean ordinary = judge(time, Envelope.timeliness(envelope)) == null;
      Item item =
          Item.read(topic, batch, index, envelope.getLong(), time, lane)
              .placed(
                  position(),
                  ordinary ? null : Straggler.of(requireNonNull(letterOf(batch, index))));
      next.accept(
          item,
          kind == Envelope.TOMBSTONE
              ? null
              : topic.decodeValue(item.headers(), PackedBytes.rest(envelope)));
    }
  }

  @Override
  public @Nullable Letter letterOf(InputBatch batch, int index) {
    ByteBuffer envelope = Envelope.open(batch.value(index));
    byte kind = envelope.get();
    int lane = envelope.getInt();
    long time = envelope.getLong();
    if (kind != Envelope.RECORD && kind != Envelope.TOMBSTONE) {
      return null;
    }
    Timeliness timeliness = judge(time, Envelope.timeliness(envelope));
    long timestamp = envelope.getLong();
    return Letter.of(
            name,
            batch,
            index,
            kind == Envelope.TOMBSTONE ? null : PackedBytes.rest(envelope),
            timestamp,
            time,
            lane)
        .timed(time, timeliness);
  }

  @Override
  public void resume(Letter letter, long position) {
    wiring.enter();
    next.accept(
        Item.resumed(topic, letter, position),
        topic.decodeValue(letter.headers(), letter.valueCopy()));
  }

  private void merge(ByteBuffer parcel, InputBatch batch, int index) {
    BiConsumer<Item, byte[]> merger =
        wiring.shop().mergerOf(Short.toUnsignedInt(parcel.getShort()));
    while (merger != null && parcel.hasRemaining()) {
      long time = parcel.getLong();
      byte[] key = requireNonNull(PackedBytes.getBytes(parcel));
      Header[] headers = PackedBytes.getHeaders(parcel);
      byte[] accumulator = requireNonNull(PackedBytes.getBytes(parcel));
      wiring.enter();
      if (guard != null) {
        guard.check(key, headers, wiring.shop().task.partition());
      }
      Timeliness timeliness = judge(time, null);
      Straggler straggler =
          timeliness == null
              ? null
              : Straggler.of(
                  new Letter(
                      name,
                      key,
                      accumulator,
                      headers,
                      Item.NO_TIMESTAMP,
                      time,
                      0,
                      batch.origin(index),
                      "",
                      false,
                      timeliness));
      merger.accept(
          Item.made(topic, key, headers, time).placed(position(), straggler), accumulator);
    }
  }

  /**
   * Only what comes from a partition or a source that was added later is further behind here than
   * it says.
   */
  private @Nullable Timeliness judge(long time, @Nullable Timeliness carried) {
    if (input == null) {
      return null;
    }
    if (time == TimeStatus.NO_TIME) {
      throw new Rejection(
              "it was shuffled with no event time. Run the earlier version with --to-end --keep-open first")
          .within(Rejection.Scope.NO_POLICY);
    }
    return Timeliness.later(
        carried, Timeliness.of(time, input.floor(), carried == null ? null : carried.lateTopic()));
  }
}
