package dev.semel.internal.watermark;

import dev.semel.internal.model.SavepointParticipant;
import dev.semel.internal.model.TimeStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One task's idea of time: a watermark for each input that has event time, and the wall clock. */
public final class TaskClock implements SavepointParticipant {
  private final Map<String, InputClock> byTopic = new HashMap<>();
  private final List<InputClock> all = new ArrayList<>();
  private final Horizon inputs;
  private long nowMillis;

  /** {@code committed} has each input topic with event time. */
  public TaskClock(Map<String, TimeStatus> committed) {
    committed.forEach((topic, status) -> byTopic.put(topic, new InputClock(status)));
    all.addAll(byTopic.values());
    inputs = Horizon.of(all);
  }

  /** Returns null for an input without event time. */
  public @Nullable InputClock input(String topic) {
    return byTopic.get(topic);
  }

  public String topicOf(InputClock input) {
    return byTopic.keySet().stream()
        .filter(topic -> input.equals(byTopic.get(topic)))
        .findFirst()
        .orElseThrow();
  }

  /**
   * Returns a new clock for the table of a join. It is not stored, so each tenure starts it anew.
   */
  public InputClock addTable() {
    InputClock table = new InputClock(TimeStatus.NONE);
    all.add(table);
    return table;
  }

  /** Returns the least of all inputs. A step goes by its own {@link Horizon}. */
  public long watermark() {
    return inputs.watermark();
  }

  /** Returns whether the task has event time, and all of it is over. */
  public boolean closed() {
    return inputs.closed();
  }

  /** Returns the wall clock as of the start of the work at hand. */
  public long nowMillis() {
    return nowMillis;
  }

  public void setNow(long millis) {
    nowMillis = millis;
  }

  @Override
  public void saved() {
    all.forEach(InputClock::save);
  }

  @Override
  public void rollBack() {
    all.forEach(InputClock::rollBack);
  }
}
