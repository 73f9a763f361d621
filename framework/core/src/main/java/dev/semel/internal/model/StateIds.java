package dev.semel.internal.model;

/** The two bytes with which every stored key names its state. */
public final class StateIds {
  private StateIds() {}

  /** Returns the least key of a state. */
  public static byte[] startOf(int stateId) {
    return new byte[] {(byte) (stateId >>> 8), (byte) stateId};
  }

  /** Returns the id that starts the stored key at {@code at}. */
  public static int of(byte[] bytes, int at) {
    return ((bytes[at] & 0xFF) << 8) | (bytes[at + 1] & 0xFF);
  }
}
