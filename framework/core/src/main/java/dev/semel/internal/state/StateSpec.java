package dev.semel.internal.state;

import java.util.Locale;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * What an author declared of one state.
 *
 * @param entryKeys the serde of a map's keys; null for the other kinds
 * @param initial what a value state holds until it is set; null for the other kinds
 */
public record StateSpec(
    String name,
    Kind kind,
    Serde<?> values,
    @Nullable Serde<?> entryKeys,
    @Nullable Object initial) {

  /** The shapes of state. Their names are stored in the control topic. */
  public enum Kind {
    VALUE,
    MAP,
    LIST;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
