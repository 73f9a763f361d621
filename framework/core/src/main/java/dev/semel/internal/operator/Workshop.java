package dev.semel.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Letter;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.state.TaskState;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What all the operators of one task share. Processing thread only. */
public final class Workshop {
  public final TaskId task;
  public final Surroundings surroundings;
  public final Switchboard switchboard;
  public final TaskClock clock;
  public final Alarms alarms;
  public final KeyChecks keys;
  public final LateRecords late;
  public final Cause cause;
  final Cursor cursor;
  final Holding holding;
  final @Nullable TaskState state;
  final Destination destination;

  /** By state id, what takes the partial aggregates that come through a shuffle. */
  private final Map<Integer, BiConsumer<Item, byte[]>> mergers = new HashMap<>();

  private final Map<String, Object> shared = new HashMap<>();
  private final List<Segment> segments = new ArrayList<>();

  private final BitSet timingMatters = new BitSet();
  private @Nullable WaitingRoom room;
  private Consumer<Waiter> beforeCall = waiter -> {};

  public Workshop(
      TaskId task,
      Surroundings surroundings,
      Switchboard switchboard,
      TaskClock clock,
      Cursor cursor,
      Holding holding,
      @Nullable TaskState state,
      Destination destination,
      String lateTopic) {
    this.task = task;
    this.cause = new Cause(task.partition());
    this.surroundings = surroundings;
    this.switchboard = switchboard;
    this.clock = clock;
    this.alarms = new Alarms(clock, cause);
    this.late = new LateRecords(destination, lateTopic);
    this.keys = new KeyChecks(surroundings.keyLedgers(), task.partition());
    this.cursor = cursor;
    this.holding = holding;
    this.state = state;
    this.destination = destination;
  }

  /** Gives the task a waiting room, before its operators are made. */
  public void addRoom(long maxBytes) {
    room =
        new WaitingRoom(
            requireNonNull(state).cells(WaitingRoom.state(task.stage())),
            segments,
            holding,
            alarms,
            maxBytes);
    alarms.waitFor(room);
  }

  /** Returns null in a stage with no calls and no retries. */
  public @Nullable WaitingRoom room() {
    return room;
  }

  public <S extends Segment> S register(S segment) {
    segments.add(segment);
    return segment;
  }

  public @Nullable Segment segment(String name) {
    for (Segment segment : segments) {
      if (segment.name.equals(name)) {
        return segment;
      }
    }
    return null;
  }

  /** Notes a step whose input may differ if the same records are processed again. */
  public void noteTimingMatters(int step) {
    timingMatters.set(step);
  }

  public boolean timingMatters(int step) {
    return timingMatters.get(step);
  }

  /** Returns what entered the segment that an item is in, or null if that was a firing. */
  public @Nullable Letter letterOf(Item item) {
    InputBatch batch = item.batch();
    return batch != null
            && segment(Source.nameFor(batch.partition().topic())) instanceof Source source
        ? source.letterOf(batch, item.index())
        : item.letter();
  }

  /** Sets who hears that user code is about to begin a call, which is outside any stretch. */
  public void onCall(Consumer<Waiter> listener) {
    beforeCall = listener;
  }

  public void beforeCall(Waiter waiter) {
    beforeCall.accept(waiter);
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
