package dev.semel.internal.settings;

/** The values of {@code processing.guarantee}. */
public enum Guarantee {
  /** Records and offsets commit in one transaction. */
  EXACTLY_ONCE,
  /** Records are written first, then offsets. A crash between the two repeats the records. */
  AT_LEAST_ONCE,
  /** Offsets are committed first, then records written. A crash between the two loses them. */
  AT_MOST_ONCE
}
