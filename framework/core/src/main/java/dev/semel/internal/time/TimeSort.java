package dev.semel.internal.time;

import dev.semel.internal.operator.Alarm;
import dev.semel.internal.operator.Alarms;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.TopicSpec;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.state.Agenda;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.ValueCodec;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/** Holds records until the watermark has passed them, and so passes them on in order of time. */
public final class TimeSort implements Operator {
  private final Wiring wiring;
  private final ValueCodec codec;
  private final Agenda agenda;

  public TimeSort(String name, TopicSpec keys, Serde<?> values, Wiring wiring) {
    ValueCodec own = wiring.shop().surroundings.codecs().of(name, values, null);
    this.wiring = wiring;
    this.codec = own;

    Alarms.Handler pass =
        (time, key, note) ->
            Parked.resume(wiring, keys, time, key, note, own, wiring.next()::accept);
    this.agenda =
        wiring
            .shop()
            .alarms
            .create(
                wiring,
                Alarms.Domain.EVENT_TIME,
                state(name),
                Alarm.Kind.RECORD,
                pass,
                (time, key, note) -> note,
                pass);
  }

  public static StateSpec state(String name) {
    return StateSpec.ofBytes(name, "sort by event time");
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    wiring.enter();
    byte[] key = KeyScope.require(item.sourceKey());
    if (item.behind()) {
      wiring.refuse(item);
    } else {
      agenda.add(item.eventTime(), key, Parked.note(item, value, codec));
    }
  }
}
