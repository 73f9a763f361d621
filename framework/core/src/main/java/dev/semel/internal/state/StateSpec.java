package dev.semel.internal.state;

import dev.semel.internal.json.JsonSerde;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/**
 * What an author declared of one state, or what a built-in step keeps.
 *
 * @param entryKeys the serde of a map's keys; null for the other kinds
 * @param initial what a value or an accumulator starts as; null for the other kinds
 * @param expiryMillis how long a key keeps it unused, or 0 for ever
 * @param contents the author's serdes whose bytes it holds
 * @param codecs those serdes, by the name of the codec that calls each
 * @param result makes what a query shows of a value
 * @param whole first reads in the parts of the value that are stored apart
 */
public record StateSpec(
    String name,
    StateKind kind,
    Serde<?> values,
    @Nullable Serde<?> entryKeys,
    @Nullable Object initial,
    long expiryMillis,
    List<Serde<?>> contents,
    Map<String, Serde<?>> codecs,
    Function<Object, @Nullable Object> result,
    BiFunction<Object, PageReader, Object> whole) {
  /** Reads for a query, from the task that has the value. */
  public interface PageReader {
    Codecs codecs();

    /** Returns the first so many stored values under a key of a serving state. */
    List<byte[]> read(StateSpec state, byte[] key, int count);
  }

  private static final Function<Object, @Nullable Object> AS_IT_IS = Objects::requireNonNull;
  private static final Serde<byte[]> BYTES = Serdes.ByteArray();

  /** No author's name has it, so a step can derive further names from one. */
  private static final String SEPARATOR = ":";

  public StateSpec(
      String name,
      StateKind kind,
      Serde<?> values,
      @Nullable Serde<?> entryKeys,
      @Nullable Object initial,
      long expiryMillis) {
    this(
        name,
        kind,
        values,
        entryKeys,
        initial,
        expiryMillis,
        entryKeys == null ? List.of(values) : List.of(values, entryKeys),
        entryKeys == null ? Map.of(name, values) : Map.of(name, values, name + "-keys", entryKeys),
        AS_IT_IS,
        (value, pages) -> value);
    checkStorable(values, initial);
  }

  private void checkStorable(Serde<?> serde, @Nullable Object sample) {
    if (serde instanceof Format.Composite composite) {
      composite.parts().forEach(part -> checkStorable(part, null));
    } else {
      JsonSerde.checkStorable("The state '" + name + "'", serde, sample);
    }
  }

  /** For a state that has the values of one serde, under its own name. */
  public StateSpec holding(Serde<?> serde) {
    return holding(Map.of(name, serde));
  }

  /** For a join, whose codecs are named after its sides. */
  public StateSpec holding(Serde<?> left, Serde<?> right) {
    Map<String, Serde<?>> sides = new LinkedHashMap<>();
    sides.put(sideOf(name, false), left);
    sides.put(sideOf(name, true), right);
    return holding(sides);
  }

  public static String sideOf(String join, boolean right) {
    return join + (right ? "-right" : "-left");
  }

  /** The order of the serdes is stored. */
  public StateSpec holding(Map<String, Serde<?>> byCodec) {
    byCodec.values().forEach(serde -> checkStorable(serde, null));
    return new StateSpec(
        name,
        kind,
        values,
        entryKeys,
        initial,
        expiryMillis,
        List.copyOf(byCodec.values()),
        byCodec,
        result,
        whole);
  }

  public StateSpec showing(
      Function<Object, @Nullable Object> finisher, BiFunction<Object, PageReader, Object> reader) {
    return new StateSpec(
        name, kind, values, entryKeys, initial, expiryMillis, contents, codecs, finisher, reader);
  }

  /**
   * Returns whether each of its cells is one value of the author's serde, which can be queried and
   * migrated.
   */
  public boolean plain() {
    return kind instanceof StateKind.Plain;
  }

  /** Returns the name of the state that the one with this name serves, or else that name. */
  public static String ownerOf(String name) {
    return name.split(SEPARATOR, -1)[0];
  }

  /** Returns the state of a step that lays out its own bytes. */
  public static StateSpec ofBytes(String name, StateKind kind) {
    return new StateSpec(name, kind, BYTES, null, null, 0);
  }

  /** Returns a state of bytes that serves the one with the given name. */
  public static StateSpec serving(String name, String role, StateKind kind) {
    return ofBytes(name + SEPARATOR + role, kind);
  }

  public boolean serves() {
    return name.contains(SEPARATOR);
  }

  public StateSpec expiringAfter(long millis) {
    return new StateSpec(
        name, kind, values, entryKeys, initial, millis, contents, codecs, result, whole);
  }

  /** Returns whether its records make sense one by one, as they must without transactions. */
  public boolean survivesTearing() {
    return kind == StateKind.Declared.VALUE
        || kind == StateKind.Declared.MAP
        || kind == StateKind.BuiltIn.PAGES; // None are written then.
  }
}
