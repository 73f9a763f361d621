package dev.semel;

import dev.semel.internal.operator.ProcessStep;
import dev.semel.state.State;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a {@link Processor} acts through. Valid only during its call, and on that thread. */
public final class Context<R> {
  private final ProcessStep step;
  private final Map<State<?>, Object> handles;

  Context(ProcessStep step, Map<State<?>, Object> handles) {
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

  /** Returns the record key's share of a state that was declared to {@link Flow#process}. */
  @SuppressWarnings("unchecked") // Each handle was made by the State that it is filed under.
  public <H> H state(State<H> state) {
    Object handle = handles.get(state);
    if (handle == null) {
      throw new IllegalArgumentException(
          "The state '" + state.name() + "' was not declared. Pass it to process() as well.");
    }
    return (H) handle;
  }
}
