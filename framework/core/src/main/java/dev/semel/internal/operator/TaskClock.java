package dev.semel.internal.operator;

import dev.semel.internal.model.TimeStatus;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One task's idea of time: a watermark for each input that has event time, and the wall clock. */
public final class TaskClock {
  /** One input partition. */
  public static final class Input {
    private TimeStatus saved;
    private long watermark;
    private boolean idle;
    private boolean closed;
    private long setAside;
    private long savedSetAside;
    private boolean heardLately;

    private Input(TimeStatus committed) {
      saved = committed;
      rollBack();
    }

    public long watermark() {
      return watermark;
    }

    public boolean closed() {
      return closed;
    }

    /** Notes a record, after which nothing below {@code newWatermark} is on time. */
    public void heard(long newWatermark) {
      idle = false;
      heardLately = true;
      watermark = Math.max(watermark, newWatermark);
    }

    /** Returns whether it has {@link #heard} a record since the last call. */
    public boolean takeHeard() {
      boolean heard = heardLately;
      heardLately = false;
      return heard;
    }

    public void raise(TimeStatus to) {
      watermark = Math.max(watermark, to.watermark());
      idle = to.idle();
      closed |= to.closed();
    }

    /** Counts a record that was too late or too early. */
    public void countSetAside() {
      setAside++;
    }

    public TimeStatus status() {
      return new TimeStatus(watermark, idle, closed, false);
    }

    /** Ends the open epoch, and returns how many records it set aside. */
    public long seal() {
      long count = savedSetAside;
      savedSetAside = 0;
      return count;
    }

    private void save() {
      saved = status();
      savedSetAside += setAside;
      setAside = 0;
    }

    private void rollBack() {
      watermark = saved.watermark();
      idle = saved.idle();
      closed = saved.closed();
      setAside = 0;
    }
  }

  private final Map<String, Input> byTopic = new HashMap<>();
  private final Input[] inputs;
  private long nowMillis;

  /** {@code committed} has each input topic with event time. */
  public TaskClock(Map<String, TimeStatus> committed) {
    committed.forEach((topic, status) -> byTopic.put(topic, new Input(status)));
    inputs = byTopic.values().toArray(new Input[0]);
  }

  /** Returns null for an input without event time. */
  public @Nullable Input input(String topic) {
    return byTopic.get(topic);
  }

  public long watermark() {
    return inputs.length == 1 ? inputs[0].watermark : combined().watermark();
  }

  /** Returns whether the task has event time, and all of it is over. */
  public boolean closed() {
    return inputs.length == 1 ? inputs[0].closed : inputs.length > 0 && combined().closed();
  }

  private Watermarks combined() {
    Watermarks all = new Watermarks();
    for (Input input : inputs) {
      all.add(input.watermark, input.closed);
    }
    return all;
  }

  /** Returns the wall clock as of the start of the work at hand. */
  public long nowMillis() {
    return nowMillis;
  }

  public void setNow(long millis) {
    nowMillis = millis;
  }

  public void save() {
    for (Input input : inputs) {
      input.save();
    }
  }

  public void rollBack() {
    for (Input input : inputs) {
      input.rollBack();
    }
  }
}
