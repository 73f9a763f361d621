package dev.semel.internal.model;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** A quick hash of bytes for tables in memory. Nothing stored depends on it. */
public final class Hashing {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  private Hashing() {}

  public static int of(byte[] bytes) {
    return of(bytes, 0, bytes.length);
  }

  public static int of(byte[] bytes, int from, int length) {
    long hash = length;
    int end = from + length;
    if (length >= Long.BYTES) {
      for (int at = from; at < end - Long.BYTES; at += Long.BYTES) {
        hash = mix(hash, (long) WORDS.get(bytes, at));
      }
      hash = mix(hash, (long) WORDS.get(bytes, end - Long.BYTES)); // May overlap the word before.
    } else {
      long word = 0;
      for (int at = from; at < end; at++) {
        word = (word << 8) | (bytes[at] & 0xFF);
      }
      hash = mix(hash, word << 8);
    }
    return (int) ((hash * MIXER) >>> 32);
  }

  private static long mix(long hash, long word) {
    long product = (hash ^ word) * MIXER;
    return product ^ (product >>> 32);
  }
}
