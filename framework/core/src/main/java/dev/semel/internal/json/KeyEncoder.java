package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import dev.semel.internal.json.direct.DirectJson;
import dev.semel.internal.json.jackson.Purpose;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Writes keys. Equal keys must have equal bytes, so a private field or a subclass is written only
 * if the key would not equal its copy without it. Thread-safe.
 */
final class KeyEncoder implements Encoder {
  private final Documents whole;
  private final ObjectWriter bare;
  private final ObjectReader reader;
  private final boolean allData;

  /** A sealed {@code Iterable} is stored as its elements alone, and stored keys never change. */
  private final boolean sequence;

  KeyEncoder(JavaType type, Mapping mapping, ObjectReader reader, @Nullable DirectJson direct) {
    this.allData = new Declaration(type, mapping).showsOnlyData();
    this.whole = new Documents(type, mapping, null, allData ? direct : null);
    this.bare = Purpose.BARE.of(mapping.mapper.writerFor(type));
    this.reader = reader;
    this.sequence = mapping.isSealedSequence(type);
  }

  @Override
  public byte[] encode(Object key) throws JsonProcessingException {
    if (sequence) {
      return bare.writeValueAsBytes(key);
    }
    if (allData) {
      return whole.encode(key);
    }
    int unused = key.hashCode(); // A cached hash is then the same in equal keys.
    byte[] full = whole.encode(key);
    try {
      byte[] least = bare.writeValueAsBytes(key);
      return Arrays.equals(least, full) || !key.equals(Parsing.read(reader, least)) ? full : least;
    } catch (IOException | NullPointerException e) {
      return full; // Without the rest there is no copy, or none that equals can look at.
    }
  }
}
