package dev.semel.internal.operator;

import dev.semel.internal.model.TaskId;
import dev.semel.internal.state.TaskState;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What all the operators of one task share. Processing thread only. */
public final class Workshop {
  public final TaskId task;
  public final Surroundings surroundings;
  public final TaskClock clock;
  public final Alarms alarms;
  final Cursor cursor;
  final Holding holding;
  final @Nullable TaskState state;
  final Destination destination;

  /** By state id, what takes the partial aggregates that come through a shuffle. */
  private final Map<Integer, BiConsumer<Item, byte[]>> mergers = new HashMap<>();

  private final Map<String, Object> shared = new HashMap<>();

  public Workshop(
      TaskId task,
      Surroundings surroundings,
      TaskClock clock,
      Cursor cursor,
      Holding holding,
      @Nullable TaskState state,
      Destination destination) {
    this.task = task;
    this.surroundings = surroundings;
    this.clock = clock;
    this.alarms = new Alarms(clock);
    this.cursor = cursor;
    this.holding = holding;
    this.state = state;
    this.destination = destination;
  }

  public void onPartial(String state, BiConsumer<Item, byte[]> merger) {
    mergers.put(surroundings.stateId(state), merger);
  }

  /** Returns null for a state that has left the pipeline. */
  public @Nullable BiConsumer<Item, byte[]> mergerOf(int stateId) {
    return mergers.get(stateId);
  }

  /** Returns the one object of this name in the task, which several steps may ask for. */
  public <T> T shared(String name, Class<T> type, Supplier<T> maker) {
    return type.cast(shared.computeIfAbsent(name, unused -> maker.get()));
  }
}
