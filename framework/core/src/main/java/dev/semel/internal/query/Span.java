package dev.semel.internal.query;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.TaskId;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Some stored keys of one task.
 *
 * @param toExclusive null for the one key {@code from}
 */
@SuppressWarnings("ArrayRecordComponent") // No one compares them.
public record Span(TaskId task, byte[] from, byte @Nullable [] toExclusive, int limit) {
  public static final int MAX_ENTRIES = 10_000;

  /** A read ends with the entry that takes it beyond this. */
  static final long MAX_BYTES = 4 << 20;

  byte[] end() {
    return toExclusive != null ? toExclusive : Arrays.copyOf(from, from.length + 1);
  }

  /** Returns whether there may be more entries than these. */
  boolean cutShort(Changes found) {
    return toExclusive != null && (found.size() >= limit || found.bytes() > MAX_BYTES);
  }

  String toQuery() {
    HexFormat hex = HexFormat.of();
    return "stage=%s&partition=%d&limit=%d&from=%s%s"
        .formatted(
            task.stage(),
            task.partition(),
            limit,
            hex.formatHex(from),
            toExclusive == null ? "" : "&to=" + hex.formatHex(toExclusive));
  }

  /**
   * Throws {@link IllegalArgumentException} unless the parameters are those of {@link #toQuery}.
   */
  public static Span parse(Map<String, String> parameters) {
    HexFormat hex = HexFormat.of();
    Span span =
        new Span(
            new TaskId(
                parameters.getOrDefault("stage", ""),
                Integer.parseInt(parameters.getOrDefault("partition", ""))),
            hex.parseHex(parameters.getOrDefault("from", "")),
            parameters.containsKey("to") ? hex.parseHex(parameters.get("to")) : null,
            Integer.parseInt(parameters.getOrDefault("limit", "")));
    if (span.from.length < 2
        || span.limit < 1
        || span.limit > MAX_ENTRIES
        || Arrays.compareUnsigned(span.from, span.end()) > 0) {
      throw new IllegalArgumentException("That is not a span of stored keys.");
    }
    return span;
  }

  /** Lays entries out for another instance: each key and value behind its length. */
  public static byte[] pack(Changes entries) {
    ByteBuffer bytes =
        ByteBuffer.allocate((int) entries.bytes() + 2 * Integer.BYTES * entries.size());
    for (int i = 0; i < entries.size(); i++) {
      PackedBytes.put(bytes, entries.key(i));
      PackedBytes.put(bytes, entries.value(i));
    }
    return bytes.array();
  }

  static Changes unpack(byte[] packed) {
    Changes entries = new Changes(1);
    for (ByteBuffer bytes = ByteBuffer.wrap(packed); bytes.hasRemaining(); ) {
      entries.add(requireNonNull(PackedBytes.getBytes(bytes)), PackedBytes.getBytes(bytes));
    }
    return entries;
  }
}
