package dev.semel.internal.time;

import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.StepTimers;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.state.ValueCodec;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/** Holds records until the watermark has passed them, and so passes them on in order of time. */
public final class TimeSort implements Operator {
  private final OperatorContext context;
  private final ValueCodec codec;
  private final TimerQueue timerQueue;

  public TimeSort(String name, TopicSpec keys, Serde<?> values, OperatorContext context) {
    ValueCodec own = context.task().pipeline.codecs().of(name, values, null);
    this.context = context;
    this.codec = own;

    TimerService.Handler pass =
        (time, key, note) ->
            BufferedRecord.resume(context, keys, time, key, note, own, context.next()::accept);
    this.timerQueue =
        context
            .task()
            .timers
            .create(
                context,
                TimerService.Domain.EVENT_TIME,
                state(name),
                StepTimers.Kind.RECORD,
                pass,
                (time, key, note) -> note,
                pass);
  }

  public static StateSpec state(String name) {
    return StateSpec.ofBytes(name, StateKind.BuiltIn.SORT);
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    byte[] key = KeyScope.require(record.sourceKey());
    if (record.behind()) {
      context.refuse(record);
    } else {
      timerQueue.add(record.eventTime(), key, BufferedRecord.note(record, value, codec));
    }
  }
}
