package dev.semel.internal.json.direct;

import com.fasterxml.jackson.databind.JavaType;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The JSON of one type, without Jackson's parser and generator. Thread-safe.
 *
 * <p>For a message of the usual size, Jackson takes three to five times as long, and was the
 * largest cost in the benchmarks copy and ledger-nested. Blackbird gains little on that, and
 * fastjson2 changes numbers that do not fit, and spells keys in another way. Jackson stays the
 * definition. It gets whatever is declined here, so every error too, and property tests hold this
 * code to its results.
 */
public final class DirectJson {
  /** Far below the length at which Jackson refuses a string. */
  static final int MAX_BYTES = 1 << 20;

  /** Far below the depth at which Jackson refuses a document. */
  static final int MAX_DEPTH = 64;

  private final Codec codec;

  private DirectJson(Codec codec) {
    this.codec = codec;
  }

  /**
   * Returns null unless it knows the type and all its parts, under the standard mapper.
   *
   * @param stored whether the JSON is for Semel alone, which names the kinds of sets and maps
   * @param hasUnseenFields tells the classes to which Semel adds private fields
   */
  public static @Nullable DirectJson of(
      JavaType type, boolean stored, Predicate<JavaType> hasUnseenFields) {
    Codec codec = type.isPrimitive() ? null : CodecFactory.codecOf(type, stored, hasUnseenFields);
    return codec == null ? null : new DirectJson(codec);
  }

  /** Returns null to decline. */
  public @Nullable Object read(byte[] json, int from, int toExclusive) {
    if (toExclusive - from > MAX_BYTES) {
      return null;
    }
    Scanner in = new Scanner(json, from, toExclusive);
    try {
      in.skipSpace();
      Object value = codec.read(in);
      return in.ended() ? value : null;
    } catch (Throwable e) {
      return null; // Jackson will meet it again, and report it.
    }
  }

  /** Returns null to decline. */
  public byte @Nullable [] write(Object value) {
    Output out = Output.borrow();
    try {
      return codec.write(value, out) ? out.toArray() : null;
    } catch (Throwable e) {
      return null; // Likewise.
    } finally {
      out.release();
    }
  }

  /** Returns the check for a record of immutable components, or null for any other type. */
  public @Nullable RecordCheck check() {
    return codec instanceof ObjectCodec object && object.flat()
        ? RecordCheck.of(object.type())
        : null;
  }
}
