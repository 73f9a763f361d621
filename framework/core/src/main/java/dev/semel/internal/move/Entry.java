package dev.semel.internal.move;

import java.nio.ByteBuffer;

/**
 * One entry of a state, as it is stored.
 *
 * @param key the record's key, or whatever a step keeps in its place
 * @param value with its format, and any version and headers
 */
@SuppressWarnings("ArrayRecordComponent") // No one compares them.
public record Entry(byte[] key, byte[] subkey, byte[] value) {
  public static final byte[] NONE = {};

  /** Returns a subkey of numbers. */
  public static byte[] slots(long... numbers) {
    ByteBuffer subkey = ByteBuffer.allocate(numbers.length * Long.BYTES);
    subkey.asLongBuffer().put(numbers);
    return subkey.array();
  }

  /** Returns the number that its subkey begins with. */
  public long slot() {
    return ByteBuffer.wrap(subkey).getLong();
  }

  public boolean hasSubkey() {
    return subkey.length > 0;
  }

  public Entry withValue(byte[] other) {
    return new Entry(key, subkey, other);
  }
}
