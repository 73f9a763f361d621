package dev.semel.harness;

import java.util.Base64;
import java.util.SplittableRandom;

/** Values that compression does not shrink, or not by much. A seed always gives the same. */
public final class Noise {
  private Noise() {}

  public static byte[] bytes(long seed, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  /** Returns letters and digits, which compress to three quarters of their length at best. */
  public static String text(long seed, int length) {
    return Base64.getEncoder().encodeToString(bytes(seed, length)).substring(0, length);
  }
}
