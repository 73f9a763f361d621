package dev.semel.internal.join;

/** Which records of two flows meet. */
public sealed interface JoinSpec {
  String name();

  /** Says what the stored state means, so that another join is not taken for it. */
  String kind();

  /** A right record meets the left ones that it is at most so long before or after. */
  record Interval(String name, long beforeMillis, long afterMillis) implements JoinSpec {
    @Override
    public String kind() {
      return "join within %d ms before and %d ms after".formatted(beforeMillis, afterMillis);
    }
  }

  /** A left record meets the latest right one that is not after it. */
  record AsOf(String name) implements JoinSpec {
    @Override
    public String kind() {
      return "join as of the record's time";
    }
  }

  /** Every record meets all of the other side. */
  record Ever(String name) implements JoinSpec {
    @Override
    public String kind() {
      return "join with no bound in time";
    }
  }
}
