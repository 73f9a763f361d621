package dev.semel.chaos.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/** Reads changelog records and store entries as docs/formats.md describes them. */
final class StateFormat {
  private StateFormat() {}

  /** Two bytes of state id, the record's key, which has no zero byte here, and a terminator. */
  static String key(byte[] stored) {
    assertThat(stored).endsWith(0, 1);
    return new String(stored, 2, stored.length - 4, UTF_8);
  }

  /** Returns null for a tombstone. */
  static Chain value(byte[] stored) {
    if (stored == null) {
      return null;
    }
    assertThat(stored[0]).as("the version of a value").isEqualTo((byte) 1);
    return Chain.parse(new String(stored, 1, stored.length - 1, UTF_8));
  }
}
