package dev.semel.internal.window;

import dev.semel.internal.aggregate.Accumulators;
import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A window step as the author described it.
 *
 * @param early whether open windows also give results
 * @param keys the topic whose keys the flow has
 */
public record WindowStep(
    String name, WindowSpec windows, boolean early, Fold fold, TopicSpec keys, Results results) {
  /** Makes what the step passes on. */
  @FunctionalInterface
  public interface Results {
    Object of(@Nullable Object key, long start, long end, @Nullable Object value, boolean isFinal);
  }

  StateSpec accumulators() {
    return windows instanceof WindowSpec.Framed
        ? fold.state(name, windows.kind())
        : StateSpec.ofBytes(name, windows.kind()).holding(fold.serde());
  }

  StateSpec timerQueue() {
    return TimerService.Domain.EVENT_TIME.timerQueue(name, "agenda");
  }

  StateSpec stragglers() {
    return TimerService.Domain.EVENT_TIME.timerQueue(name, "stragglers");
  }

  StateSpec departures() {
    return TimerService.Domain.EVENT_TIME.timerQueue(name, "departures");
  }

  StateSpec sums() {
    return StateSpec.serving(name, "sums", StateKind.BuiltIn.FRAME_SUMS);
  }

  StateSpec olderSessions() {
    return StateSpec.serving(name, "older", StateKind.BuiltIn.OLDER_SESSIONS);
  }

  public List<StateSpec> states() {
    List<StateSpec> states = new ArrayList<>(List.of(accumulators(), timerQueue()));
    if (windows instanceof WindowSpec.Sliding) {
      states.addAll(List.of(departures(), sums()));
    } else if (!(windows instanceof WindowSpec.Framed frames)) {
      states.add(olderSessions());
    } else if (frames.framesPerWindow() > 1) {
      states.add(stragglers());
      if (FrameTree.pays(frames) || fold.hasSets()) {
        states.add(sums());
      }
    }
    states.addAll(Accumulators.states(fold, name, true));
    return states;
  }

  public Operator operator(OperatorContext context) {
    if (windows instanceof WindowSpec.Sliding sliding) {
      return new SlidingWindows(this, sliding.sizeMillis(), context);
    }
    return windows instanceof WindowSpec.Framed frames
        ? new FrameWindows(this, frames, context)
        : new SessionWindows(this, ((WindowSpec.Session) windows).gapMillis(), context);
  }

  void emit(
      OperatorContext context,
      byte[] key,
      long start,
      long end,
      long time,
      Object accumulator,
      boolean isFinal) {
    if (!isFinal && !fold.fits().test(accumulator)) {
      return; // No record is to blame, and later ones may bring the sum back.
    }
    RecordContext record = context.made(keys, key, time);
    context
        .next()
        .accept(
            record,
            results.of(record.key(), start, end, fold.finisher().apply(accumulator), isFinal));
  }
}
