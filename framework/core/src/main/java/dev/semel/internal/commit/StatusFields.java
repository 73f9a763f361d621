package dev.semel.internal.commit;

import dev.semel.internal.model.Waiting;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The fields that follow a {@link Stamp} for those who watch a pipeline. No result depends on them.
 * They read {@code waiting=RECORDS,WINDOWS,TIMERS}, {@code table=RECORDS,WINDOWS,TIMERS} and one
 * {@code late=TOPIC:COUNT} for each topic, and each is left out if it is zero. A topic is written
 * as the hash of its name, since the broker takes only four kilobytes of metadata.
 *
 * @param waiting what waits in the task's steps whose slowest input is this partition
 * @param forTable what waits in the task for the table that this partition feeds
 * @param late by topic, how many records the whole task has set aside
 */
public record StatusFields(Waiting waiting, Waiting forTable, Map<String, Long> late) {
  private static final String COUNTS = "=(\\d{1,18}),(\\d{1,18}),(\\d{1,18})";
  private static final Pattern WAITING = Pattern.compile(" waiting" + COUNTS);
  private static final Pattern TABLE = Pattern.compile(" table" + COUNTS);
  private static final Pattern LATE = Pattern.compile(" late=([0-9a-f]{1,8}):(\\d{1,18})");

  public String encode() {
    StringBuilder fields =
        new StringBuilder(encode("waiting", waiting) + encode("table", forTable));
    new TreeMap<>(late)
        .forEach(
            (topic, count) ->
                fields.append(" late=").append(Stamp.idOf(topic)).append(':').append(count));
    return fields.toString();
  }

  private static String encode(String name, Waiting counts) {
    return counts.total() == 0
        ? ""
        : " " + name + "=" + counts.records() + "," + counts.windows() + "," + counts.timers();
  }

  /** Reads an offset, if there is one. Of the late records it keeps those of {@code lateTopics}. */
  public static StatusFields of(@Nullable OffsetAndMetadata offset, Collection<String> lateTopics) {
    String metadata =
        offset == null || Stamp.decode(offset.metadata()) == null ? "" : offset.metadata();
    Map<String, Long> late = new TreeMap<>();
    for (Matcher field = LATE.matcher(metadata); field.find(); ) {
      for (String topic : lateTopics) {
        if (Stamp.idOf(topic).equals(field.group(1))) {
          late.put(topic, Long.parseLong(field.group(2)));
        }
      }
    }
    return new StatusFields(decode(WAITING, metadata), decode(TABLE, metadata), late);
  }

  private static Waiting decode(Pattern field, String metadata) {
    Matcher counts = field.matcher(metadata);
    return counts.find()
        ? new Waiting(
            Long.parseLong(counts.group(1)),
            Long.parseLong(counts.group(2)),
            Long.parseLong(counts.group(3)))
        : Waiting.NOTHING;
  }

  /**
   * Returns the late records of one task. Any of its offsets may be newer than the rest, or set.
   */
  public static Map<String, Long> lateOf(
      Collection<OffsetAndMetadata> offsets, Collection<String> lateTopics) {
    Map<String, Long> late = new TreeMap<>();
    for (OffsetAndMetadata offset : offsets) {
      of(offset, lateTopics).late.forEach((topic, count) -> late.merge(topic, count, Math::max));
    }
    return late;
  }
}
