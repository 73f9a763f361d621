package dev.semel.internal.watermark;

import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.state.TimerQueue;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far event time has come at one step: the least watermark of the inputs that feed it, less its
 * lag.
 *
 * <p>A step lags if a left join precedes it, whose unmatched records come that long after their own
 * time. A time plus its step's lag is a <i>position</i>. Positions compare across steps, and with
 * the watermarks of inputs.
 */
public final class Horizon {
  public static final Horizon NONE = of(List.of());

  private final InputClock[] inputs;
  private final InputClock[] tables;
  private final long lag;

  private Horizon(InputClock[] inputs, InputClock[] tables, long lag) {
    this.inputs = inputs;
    this.tables = tables;
    this.lag = lag;
  }

  public static Horizon of(List<InputClock> inputs) {
    return new Horizon(inputs.toArray(InputClock[]::new), new InputClock[0], 0);
  }

  public static Horizon ofTable(InputClock table) {
    return new Horizon(new InputClock[0], new InputClock[] {table}, 0);
  }

  /** Returns that of a step which both feed. */
  public Horizon and(Horizon other) {
    return new Horizon(
        union(inputs, other.inputs), union(tables, other.tables), Math.max(lag, other.lag));
  }

  private static InputClock[] union(InputClock[] one, InputClock[] other) {
    return Stream.concat(Stream.of(one), Stream.of(other)).distinct().toArray(InputClock[]::new);
  }

  public Horizon delayedBy(long millis) {
    return new Horizon(inputs, tables, lag + millis);
  }

  public long lag() {
    return lag;
  }

  /** Returns the position below which entries are due. */
  public long dueBefore() {
    return Math.min(leastOpen(inputs), leastOpen(tables));
  }

  private static long leastOpen(InputClock[] clocks) {
    long least = TimerQueue.NEVER;
    for (InputClock clock : clocks) {
      if (!clock.closed()) {
        least = Math.min(least, clock.watermark());
      }
    }
    return least;
  }

  /** Returns the open input that is furthest behind, tables apart. */
  public @Nullable InputClock slowestInput() {
    return Stream.of(inputs)
        .filter(input -> !input.closed())
        .min(Comparator.comparingLong(InputClock::watermark))
        .orElse(null);
  }

  /** Returns whether a table feeds the step, and is behind all of its other inputs. */
  public boolean waitsFor(InputClock table) {
    return List.of(tables).contains(table)
        && !table.closed()
        && table.watermark() < leastOpen(inputs);
  }

  /** Returns whether the step has event time, and all of it is over. */
  public boolean closed() {
    return inputs.length + tables.length > 0 && dueBefore() == TimerQueue.NEVER;
  }

  /** Returns the position of the watermark, by the rule of {@link Watermarks}. */
  public long position() {
    Watermarks all = new Watermarks();
    for (InputClock input : inputs) {
      all.add(input.watermark(), input.closed());
    }
    for (InputClock table : tables) {
      all.add(table.watermark(), table.closed());
    }
    return all.watermark();
  }

  public long watermark() {
    return timeAt(position());
  }

  /**
   * Returns a position that neither this step nor a later one has passed, in any tenure. Tables do
   * not count, since they start anew with each.
   */
  public long floor() {
    return inputs.length == 0 ? TimeStatus.NO_TIME : Math.min(Timeliness.CLOSED, leastOpen(inputs));
  }

  public void startAtLeastAt(long watermark) {
    for (InputClock input : inputs) {
      input.startAtLeastAt(watermark);
    }
  }

  /** Returns the step's time at a position. */
  public long timeAt(long position) {
    return position == TimeStatus.NO_TIME || position == TimerQueue.NEVER
        ? position
        : position - lag;
  }
}
