package dev.semel.internal.state;

import java.util.Map;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * Makes the codecs of one pipeline's states. Immutable.
 *
 * @param migrations by state, and by the version that they read
 * @param keepObjects whether a decoded object may serve later epochs. It does but in the simulator
 */
public record Codecs(
    String pipeline, Map<String, Map<Integer, Migration>> migrations, boolean keepObjects) {
  public Codecs(String pipeline, Map<String, Map<Integer, Migration>> migrations) {
    this(pipeline, migrations, true);
  }

  /** Returns codecs under which each epoch finds its state as it would after a restart. */
  public Codecs decodingInEachEpoch() {
    return new Codecs(pipeline, migrations, false);
  }

  /** States share a changelog but not a schema, so each serde is told a topic of its own. */
  public ValueCodec of(String state, Serde<?> serde, @Nullable Object initial) {
    return new ValueCodec(state, topic(state), serde, initial, version(state), migrationsOf(state));
  }

  public String topic(String state) {
    return pipeline + "-" + state;
  }

  public Map<Integer, Migration> migrationsOf(String state) {
    return migrations.getOrDefault(state, Map.of());
  }

  /** A state starts at version 1, and is one beyond the last that it has a migration from. */
  public int version(String state) {
    return 1 + migrationsOf(state).keySet().stream().mapToInt(version -> version).max().orElse(0);
  }
}
