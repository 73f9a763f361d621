package dev.semel.internal.model;

import dev.semel.SemelException;

/** Words the refusal of what a later release has stored. */
public final class Formats {
  private Formats() {}

  /**
   * Throws if {@code found} is beyond the {@code known} format. {@code subject} starts a sentence.
   */
  public static void checkKnown(String subject, int found, int known) {
    if (found > known) {
      throw new SemelException(newer(subject, found) + ". Run the newer version.");
    }
  }

  /** Returns the same for a record that has met such a format. No policy applies to it. */
  public static Rejection unknown(String subject, byte found) {
    return new Rejection(
            newer(subject, Byte.toUnsignedInt(found)) + ", or is damaged. Run the newer version")
        .within(Rejection.Scope.NO_POLICY);
  }

  private static String newer(String subject, int found) {
    return subject + " was written by a newer Semel, in format " + found;
  }
}
