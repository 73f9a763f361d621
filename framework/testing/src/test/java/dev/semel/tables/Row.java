package dev.semel.tables;

import dev.semel.Json;
import java.util.List;
import org.apache.kafka.common.serialization.Serde;

/** The rows of every random table. {@code ref} is a key, or null. */
record Row(String ref, long n) {
  /** All tables have these keys, so that any can be joined to any. */
  static final List<String> KEYS = List.of("k0", "k1", "k2", "k3", "k4");

  static final Serde<Row> SERDE = Json.serde(Row.class);

  static Row keyedBy(long n) {
    return new Row(KEYS.get((int) (n % KEYS.size())), n);
  }

  /** The SQL of {@link #keyedBy}'s key. */
  static String keySql(String n) {
    return "'k' || MOD(" + n + ", " + KEYS.size() + ")";
  }
}
