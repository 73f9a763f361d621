package dev.semel.internal.join;

import dev.semel.internal.state.StateKind;

/** Which records of two flows meet. */
public sealed interface JoinSpec {
  String name();

  /** Says what the stored state means, so that another join is not taken for it. */
  StateKind kind();

  /** A right record meets the left ones that it is at most so long before or after. */
  record Interval(String name, long beforeMillis, long afterMillis) implements JoinSpec {
    @Override
    public StateKind kind() {
      return new StateKind.JoinWithin(beforeMillis, afterMillis);
    }
  }

  /** A left record meets the latest right one that is not after it. */
  record AsOf(String name) implements JoinSpec {
    @Override
    public StateKind kind() {
      return StateKind.OtherJoin.AS_OF;
    }
  }

  /** Every record meets all of the other side, or each left one only the first right one. */
  record Ever(String name, boolean firstOnly) implements JoinSpec {
    @Override
    public StateKind kind() {
      return firstOnly ? StateKind.OtherJoin.FIRST : StateKind.OtherJoin.EVER;
    }
  }
}
