package dev.semel.internal.key;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.semel.internal.model.Partitioning;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * How one key was written and placed. The control topic keeps some as JSON, so it holds {@link
 * Digest}s and not the key.
 *
 * @param input its topic, or {@link #STORED}
 * @param key of its {@link KeyForm#text}
 * @param bytes of its bytes
 * @param shape of its {@link KeyForm#shape}, or 0
 * @param names {@link JsonLayout#names}, or 0
 * @param layout {@link JsonLayout#whole} without the values of {@link IgnoredFields}, or 0
 * @param ignored of the layouts of those values, or null if it has none
 * @param traits a bit for each of the constants here that holds for it
 * @param headers those that its serde needs to read it, packed and in Base64; null unless the serde
 *     is the author's
 */
public record Sighting(
    String input,
    int partition,
    long key,
    long bytes,
    long shape,
    long names,
    long layout,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long ignored,
    int traits,
    @Nullable String headers) {

  /** The input of a key that was found in state. */
  static final String STORED = "";

  /** It is where Kafka's Java producer puts it. */
  static final int BY_MURMUR2 = 1;

  /** It is where librdkafka puts it. */
  static final int BY_CRC32 = 2;

  /** Its serde writes it with the same bytes. */
  static final int OWN = 4;

  /** It is {@link #OWN}, unless that cannot be told, or its layout is judged in place of that. */
  static final int REGULAR = 8;

  static final int PLACEMENT = BY_MURMUR2 | BY_CRC32;

  /** Stands for the partition of a key that a rescale may have moved since. */
  static final int MOVED = -1;

  /** Returns what still holds of it after a rescale, which goes by Kafka's Java producer. */
  public Sighting moved() {
    return new Sighting(
        input,
        MOVED,
        key,
        bytes,
        shape,
        names,
        layout,
        ignored,
        (traits & ~PLACEMENT) | BY_MURMUR2,
        headers);
  }

  boolean has(int trait) {
    return (traits & trait) == trait;
  }

  /** Returns the placement traits of a key, among those that are asked for. */
  static int placementOf(byte[] key, int partition, int tasks, int asked) {
    int traits = 0;
    if ((asked & BY_MURMUR2) != 0 && Partitioning.of(key, tasks) == partition) {
      traits |= BY_MURMUR2;
    }
    if ((asked & BY_CRC32) != 0) {
      CRC32 crc = new CRC32();
      crc.update(key);
      traits |= crc.getValue() % tasks == partition ? BY_CRC32 : 0;
    }
    return traits;
  }
}
