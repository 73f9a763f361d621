package dev.semel.window;

import dev.semel.internal.join.JoinSpec;
import dev.semel.internal.plan.Names;
import dev.semel.internal.time.Times;
import java.time.Duration;

/**
 * Which records of two flows meet, besides having one key. No result depends on which flow's
 * records came first. The name is that of the join's state. Immutable.
 */
public final class Join {
  static {
    Access.open();
  }

  final JoinSpec spec;

  private Join(JoinSpec spec) {
    Names.check("join", spec.name());
    this.spec = spec;
  }

  /**
   * Joins two streams. A left record meets every right one from {@code before} its event time to
   * {@code after} it, both included.
   *
   * <p>A pair is passed on as soon as both are there, with the later of their event times. In a
   * left join, a record with no match is passed on once none can come, with its own time; so the
   * steps after the join lag by {@code after}, or in an outer join by the greater of the two.
   * Results have no headers.
   */
  public static Join within(String name, Duration before, Duration after) {
    return new Join(
        new JoinSpec.Interval(
            name, Times.millis("time before", before), Times.millis("time after", after)));
  }

  /**
   * Joins a stream to a table, which is the right flow's latest value for each key; a tombstone
   * deletes the row. A record meets the row as it stood at the record's event time, changes of that
   * very time included. It waits until the watermark has passed it, and keeps its headers and
   * times.
   *
   * <p>No row is ever late. Once the table is read to its end, its time follows the stream's, so a
   * record sees every row up to its time that was written before the record was read.
   */
  public static Join asOf(String name) {
    return new Join(new JoinSpec.AsOf(name));
  }

  /**
   * Joins two streams with no bound in time, as SQL's inner join does: a record meets every one of
   * the other flow that has come or will come. All records stay in the state, which so grows for
   * ever.
   *
   * <p>The flows need no event time. A pair is passed on as soon as both are there, with no
   * headers, and with the later of their event times if they have them. There is no left join of
   * this kind, since a match may always come.
   */
  public static Join ever(String name) {
    return new Join(new JoinSpec.Ever(name, false));
  }

  /**
   * As {@link #ever}, but a left record meets only the first right one of its key, and later right
   * ones are dropped, as are right tombstones. It suits a right flow with one record for each key,
   * such as registrations.
   *
   * <p>The state has that first record of each key, and the left records only until it comes. A
   * join that ran as {@link #ever} may become this one, and keeps its state.
   */
  public static Join first(String name) {
    return new Join(new JoinSpec.Ever(name, true));
  }
}
