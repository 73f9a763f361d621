package dev.semel;

import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.steps.ProcessStep;
import dev.semel.internal.time.KeyedTimers;
import dev.semel.internal.watermark.TaskClock;
import dev.semel.state.State;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a {@link Processor} acts through. Valid only during its call, and on that thread. */
public final class Context<K, R extends @Nullable Object> {
  private final ProcessStep step;
  private final TaskClock clock;
  private final Map<State<?>, Object> handles;
  private @Nullable KeyedTimers timers;

  Context(ProcessStep step, Map<State<?>, Object> handles, TaskClock clock) {
    this.clock = clock;
    this.step = step;
    this.handles = handles;
  }

  /**
   * Passes a result on, with the record's key, headers and timestamp; null makes a tombstone. The
   * later steps run before this returns, and catching their failure does not undo it.
   */
  public void emit(@Nullable R result) {
    step.emit(result);
  }

  /** Returns the key of the record or timer at hand, or null if the record has none. */
  public @Nullable K key() {
    return KeyedSteps.<K>typed(step.current().key());
  }

  void use(KeyedTimers given) {
    timers = given;
  }

  /**
   * Sets a timer for this key, which fires once every record up to and including that event time
   * has come. A key has one timer for each time, so setting it again does nothing. One that another
   * sets during the final close of a run to the end does not fire.
   */
  public void setEventTimer(long millis) {
    timers().set(step.current(), TimerService.Domain.EVENT_TIME, millis);
  }

  /** Cancels this key's timer for an event time, if it has one. */
  public void cancelEventTimer(long millis) {
    timers().cancel(step.current(), TimerService.Domain.EVENT_TIME, millis);
  }

  /**
   * Sets a timer for this key on the wall clock. It fires at that time or, if the pipeline is
   * stopped then, once it runs again. Its results have the watermark as their event time.
   */
  public void setClockTimer(long millis) {
    timers().set(step.current(), TimerService.Domain.WALL_CLOCK, millis);
  }

  /** Cancels this key's timer for a time of the wall clock, if it has one. */
  public void cancelClockTimer(long millis) {
    timers().cancel(step.current(), TimerService.Domain.WALL_CLOCK, millis);
  }

  /**
   * Returns the wall clock that timers go by, in milliseconds since 1970. A simulation moves it.
   */
  public long nowMillis() {
    return clock.nowMillis();
  }

  private KeyedTimers timers() {
    if (timers == null) {
      throw new IllegalStateException(
          "This step has no timers. Add it with processWithTimers().", Rejection.ofMistake());
    }
    return timers;
  }

  /** Returns the record key's share of a state that was declared to {@link Flow#process}. */
  @SuppressWarnings("unchecked") // Each handle was made by the State that it is filed under.
  public <H> H state(State<H> state) {
    Object handle = handles.get(state);
    if (handle == null) {
      throw new IllegalArgumentException(
          "The state '"
              + state.name()
              + "' was not declared. Pass the same State object to process() as well;"
              + " expiringAfter() returns another.",
          Rejection.ofMistake());
    }
    return (H) handle;
  }
}
