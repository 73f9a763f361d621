package dev.semel.internal.time;

/** Which records of two flows meet. */
public sealed interface JoinSpec {
  String name();

  /** A right record meets the left ones that it is at most so long before or after. */
  record Interval(String name, long beforeMillis, long afterMillis) implements JoinSpec {}

  /** A left record meets the latest right one that is not after it. */
  record AsOf(String name) implements JoinSpec {}
}
