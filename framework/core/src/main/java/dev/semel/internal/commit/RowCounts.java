package dev.semel.internal.commit;

import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a stamp by which lag counts the rows of a shuffle, and not its packs. Each counts
 * rows beyond one for each offset, since the offsets were last set. They read {@code
 * packed=SHUFFLE:COUNT} and {@code unpacked=COUNT}, and no result depends on them.
 *
 * @param packed what the task has written, by the hash of each shuffle. Only one of its inputs has
 *     it
 * @param unpacked what the task has read from this partition
 */
public record RowCounts(Map<String, Long> packed, long unpacked) {
  private static final Pattern PACKED = Pattern.compile(" packed=([0-9a-f]{1,8}):(\\d{1,18})");
  private static final Pattern UNPACKED = Pattern.compile(" unpacked=(\\d{1,18})");

  public String encode() {
    StringBuilder fields = new StringBuilder(unpacked == 0 ? "" : " unpacked=" + unpacked);
    new TreeMap<>(packed)
        .forEach((id, count) -> fields.append(count == 0 ? "" : " packed=" + id + ":" + count));
    return fields.toString();
  }

  /** Reads an offset, if there is one. */
  public static RowCounts of(@Nullable OffsetAndMetadata offset) {
    String metadata = offset == null ? "" : offset.metadata();
    Map<String, Long> packed = new TreeMap<>();
    for (Matcher field = PACKED.matcher(metadata); field.find(); ) {
      packed.put(field.group(1), Long.parseLong(field.group(2)));
    }
    Matcher unpacked = UNPACKED.matcher(metadata);
    return new RowCounts(packed, unpacked.find() ? Long.parseLong(unpacked.group(1)) : 0);
  }
}
