package dev.semel.internal.join;

import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.PipelineContext;
import dev.semel.internal.operator.StepTimers;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.watermark.Horizon;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams within an interval. A record meets those of the other side that are there, and
 * is stored for those to come, so each pair is made once whichever came first.
 *
 * <p>In a left or an outer join, a record that found no match looks again when none can come any
 * more. So nothing stored is ever marked as matched. Its entry is due at the end of its interval.
 */
final class IntervalJoin extends JoinOperator {
  /**
   * Begins the note of an unmatched record that keeps its own time. One of format 1 has no such
   * byte, and takes its entry's.
   */
  private static final byte OWN_TIME = 0;

  private final JoinStep step;
  private final long before;
  private final long after;
  private final OperatorContext context;
  private final Pairs pairs;
  private final TimerQueue unmatched;
  private final @Nullable TimerQueue unmatchedRights;
  private final RecordLog lefts;
  private final RecordLog rights;

  IntervalJoin(JoinStep step, JoinSpec.Interval interval, OperatorContext context) {
    super(step, context);
    this.step = step;
    this.before = interval.beforeMillis();
    this.after = interval.afterMillis();
    this.context = context;
    this.pairs = new Pairs(step, context);
    // Made first, so that it fires before the expiries of its time.
    this.unmatched =
        context
            .task()
            .timers
            .create(
                context,
                TimerService.Domain.EVENT_TIME,
                step.timerQueue("unmatched"),
                StepTimers.Kind.UNMATCHED,
                this::lookAgain,
                (time, key, left) -> stillUnmatched(time, key) ? left : null,
                this::emitUnmatched);
    this.unmatchedRights =
        step.joiner().outer()
            ? context
                .task()
                .timers
                .create(
                    context,
                    TimerService.Domain.EVENT_TIME,
                    step.timerQueue("unmatched-right"),
                    StepTimers.Kind.UNMATCHED,
                    this::lookAgainForRight,
                    (time, key, right) -> rightUnmatched(time, key) ? right : null,
                    this::emitUnmatchedRight)
            : null;
    this.lefts = side("left", step.joiner().outer() ? before + after : after);
    this.rights = side("right", step.joiner().keepsUnmatched() ? before + after : before);
  }

  static List<StateSpec> states(JoinStep step) {
    List<StateSpec> states = new ArrayList<>(List.of(step.timerQueue("unmatched")));
    states.addAll(statesOf(step, "left"));
    states.addAll(statesOf(step, "right"));
    if (step.joiner().outer()) {
      states.add(step.timerQueue("unmatched-right"));
    }
    return states;
  }

  /** The left log has the join's own name, and so keeps any other state from taking that. */
  private static List<StateSpec> statesOf(JoinStep step, String side) {
    String name = step.spec().name();
    return List.of(
        side.equals("left")
            ? step.cells()
            : StateSpec.serving(name, side, StateKind.BuiltIn.JOIN_LOG),
        StateSpec.serving(name, side + "-buckets", StateKind.BuiltIn.JOIN_BUCKETS),
        step.timerQueue(side + "-expiry"));
  }

  private RecordLog side(String side, long retention) {
    List<StateSpec> states = statesOf(step, side);
    PipelineContext pipeline = context.task().pipeline;
    return new RecordLog(
        context.state().cells(states.get(0)),
        new RecordBuckets(
            states.get(1), states.get(2), Math.max(1, before + after), retention, context),
        pipeline.indexBytes() / 2 / pipeline.tasks(context.task().id.stage()),
        context);
  }

  @Override
  void right(RecordContext record, byte[] key, @Nullable Object value) {
    if (record.behind()) {
      context.refuse(record);
      return;
    }
    long time = record.eventTime();
    byte[] encoded = pairs.encodeRight(value);
    rights.add(key, time, encoded);
    boolean matched =
        lefts.find(key, time - after, time + before, pairs.withRight(key, time, value));
    if (!matched && unmatchedRights != null) {
      unmatchedRights.add(time + before, key, encoded);
    }
  }

  private void lookAgainForRight(long time, byte[] key, byte[] right) {
    if (rightUnmatched(time, key)) {
      emitUnmatchedRight(time, key, right);
    }
  }

  private boolean rightUnmatched(long time, byte[] key) {
    return !lefts.find(key, time - before - after, time, (other, bytes, from, to) -> {});
  }

  private void emitUnmatchedRight(long time, byte[] key, byte[] right) {
    pairs.emitUnmatchedRight(time - before, key, right);
  }

  @Override
  void left(RecordContext record, byte[] key, @Nullable Object value) {
    if (record.behind()) {
      context.refuse(record);
      return;
    }
    long time = record.eventTime();
    byte[] encoded = pairs.encodeLeft(value);
    lefts.add(key, time, encoded);
    boolean matched =
        rights.find(key, time - before, time + after, pairs.withLeft(key, time, value));
    if (!matched && step.joiner().keepsUnmatched()) {
      unmatched.add(
          time + after,
          key,
          ByteBuffer.allocate(1 + encoded.length).put(OWN_TIME).put(encoded).array());
    }
  }

  private void lookAgain(long time, byte[] key, byte[] left) {
    if (stillUnmatched(time, key)) {
      emitUnmatched(time, key, left);
    }
  }

  private void emitUnmatched(long time, byte[] key, byte[] note) {
    if (note.length > 0 && note[0] == OWN_TIME) {
      pairs.emitUnmatched(time - after, key, Arrays.copyOfRange(note, 1, note.length));
    } else {
      pairs.emitUnmatched(time, key, note);
    }
  }

  private boolean stillUnmatched(long time, byte[] key) {
    return step.joiner().keepsUnmatched()
        && !rights.find(key, time - after - before, time, (other, bytes, from, to) -> {});
  }

  @Override
  public void beforeSavepoint() {
    Horizon horizon = context.horizon();
    long watermark =
        horizon.timeAt(
            Math.min(horizon.dueBefore(), context.task().timers.firstPendingFor(context)));
    unmatched.notePassed(horizon.watermark()); // The logs forget with no firing.
    lefts.beforeSavepoint(watermark);
    rights.beforeSavepoint(watermark);
  }

  @Override
  public void saved() {
    lefts.saved();
    rights.saved();
  }

  @Override
  public void rollBack() {
    lefts.rollBack();
    rights.rollBack();
  }
}
