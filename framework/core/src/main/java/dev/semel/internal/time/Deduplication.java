package dev.semel.internal.time;

import dev.semel.internal.key.Texts;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TimerQueue;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Drops a record if one with its key and id has passed less than a period before or after it. A
 * cell holds the times of those that passed. It goes by these and not by whether they have expired
 * yet, so the watermark's pace has no say.
 *
 * <p>In event time an id is kept for two periods, so that a record up to one period behind the
 * watermark can still be judged.
 */
public final class Deduplication implements Operator {
  private final Function<@Nullable Object, @Nullable String> idOf;
  private final long period;
  private final long kept;
  private final TimerService.Domain domain;
  private final OperatorContext context;
  private final Cells passed;
  private final TimerQueue timerQueue;

  public Deduplication(
      String name,
      Function<@Nullable Object, @Nullable String> idOf,
      long periodMillis,
      TimerService.Domain domain,
      OperatorContext context) {
    this.idOf = idOf;
    this.period = periodMillis;
    this.kept = domain == TimerService.Domain.EVENT_TIME ? 2 * periodMillis : periodMillis;
    this.domain = domain;
    this.context = context;
    List<StateSpec> states = states(name, domain);
    this.passed = context.state().cells(states.get(0));
    this.timerQueue =
        context
            .task()
            .timers
            .create(context, domain, states.get(1), "expiry of an id", this::forget);
  }

  public static List<StateSpec> states(String name, TimerService.Domain domain) {
    return List.of(
        StateSpec.ofBytes(name, StateKind.BuiltIn.DEDUPLICATION),
        domain.timerQueue(name, "agenda"));
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    byte[] key = KeyScope.require(record.sourceKey());
    String id = idOf.apply(value);
    if (id == null) {
      throw new Rejection("it has no id to tell duplicates by");
    }
    long time =
        domain == TimerService.Domain.EVENT_TIME ? record.eventTime() : context.clock().nowMillis();
    if (domain == TimerService.Domain.EVENT_TIME && time + period <= record.watermark()) {
      context.refuse(record);
      return;
    }
    byte[] subkey = Texts.losslessBytes(id);
    byte[] times = Objects.requireNonNullElse(passed.at(key, subkey).bytes(), Times.NO_NOTE);
    for (ByteBuffer earlier = ByteBuffer.wrap(times); earlier.hasRemaining(); ) {
      if (Math.abs(earlier.getLong() - time) < period) {
        return;
      }
    }
    passed.set(ByteBuffer.allocate(times.length + Long.BYTES).put(times).putLong(time).array());
    timerQueue.add(time + kept - 1, key, subkey);
    context.next().accept(record, value);
  }

  /** Drops the earliest time, or sets its entry again if the period has been lengthened since. */
  private void forget(long time, byte[] key, byte[] subkey) {
    long[] times =
        new long[Objects.requireNonNull(passed.at(key, subkey).bytes()).length / Long.BYTES];
    ByteBuffer.wrap(Objects.requireNonNull(passed.bytes())).asLongBuffer().get(times);
    Arrays.sort(times);
    if (times[0] + kept - 1 > time) {
      timerQueue.add(times[0] + kept - 1, key, subkey);
      return;
    }
    ByteBuffer rest = ByteBuffer.allocate((times.length - 1) * Long.BYTES);
    rest.asLongBuffer().put(times, 1, times.length - 1);
    passed.set(times.length == 1 ? null : rest.array());
  }
}
