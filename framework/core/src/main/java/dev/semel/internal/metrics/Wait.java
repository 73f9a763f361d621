package dev.semel.internal.metrics;

import dev.semel.internal.model.Waiting;
import dev.semel.internal.model.Wording;
import dev.semel.internal.plan.TimeOutline;
import dev.semel.internal.watermark.Outlook;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Partitions of one topic that event time waits for, all for one reason.
 *
 * @param watermark the least of theirs, or null if one has none
 * @param waiting all that they hold back, in whichever stage
 * @param dueMillis the earliest event time that anything in those tasks waits for, or {@link
 *     Outlook#NEVER}
 */
public record Wait(
    String topic,
    List<Integer> partitions,
    Reason reason,
    @Nullable Long watermark,
    Waiting waiting,
    long dueMillis,
    TimeOutline.Source source) {
  private static final int MAX_NAMED = 4;

  /** Why a partition's time is no further. */
  public enum Reason {
    /** It has records that are not committed yet. */
    UNREAD,
    /** Its leader does not answer, so it may have records. */
    NO_LEADER,
    /** It is read to its end, and its task has calls, retries or firings left. */
    BUSY,
    /** It is read to its end. */
    SILENT,
    /** It is read to its end, and its records' Kafka timestamps hold its watermark back. */
    TIMESTAMPS,
    /** It has had no record, and another partition of its topic has. */
    UNUSED,
    EMPTY_TOPIC,
    EMPTY_TABLE,
    UNREAD_TABLE
  }

  /** Returns what the log, the dashboard and {@code semel status} say of it. */
  public String text() {
    List<String> names = new ArrayList<>();
    partitions.stream().limit(MAX_NAMED).forEach(number -> names.add(topic + "-" + number));
    if (partitions.size() > MAX_NAMED) {
      names.add(Wording.count(partitions.size() - MAX_NAMED, "more partition"));
    }
    return "Event time waits for %s. %s%s%s"
        .formatted(
            Wording.list(names),
            why(),
            dueMillis == Outlook.NEVER
                ? ""
                : " The next work is due at " + Instant.ofEpochMilli(dueMillis) + ".",
            waiting.total() == 0 ? "" : " " + waiting.sentence());
  }

  private String why() {
    boolean one = partitions.size() == 1;
    String at =
        watermark == null ? "" : ", with the watermark at " + Instant.ofEpochMilli(watermark);
    return switch (reason) {
      case UNREAD -> (one ? "It has" : "They have") + " records left to read" + at + ".";
      case NO_LEADER -> (one ? "It has" : "They have") + " no leader that answers" + at + ".";
      case BUSY -> (one ? "Its task has" : "Their tasks have") + " work left" + at + ".";
      case SILENT -> (one ? "It has" : "They have") + " no further record" + at + ". " + rule();
      case TIMESTAMPS ->
          "%s no further record%s. The last ones' event times are ahead of their Kafka timestamps, which hold the watermark back: check the producer's clock, and the timestamps that it sets. %s"
              .formatted(one ? "It has" : "They have", at, rule());
      case UNUSED -> (one ? "It has" : "They have") + " had no record. " + rule();
      case EMPTY_TOPIC -> "The topic has had no record.";
      case UNREAD_TABLE -> "A join's table is not yet read to its end.";
      case EMPTY_TABLE ->
          source.silence() == TimeOutline.Silence.NOTHING
              ? "A join's table is empty."
              : "A join's table is empty, and is waited for, for %s."
                  .formatted(Wording.span(source.silenceMillis()));
    };
  }

  private String rule() {
    String span = Wording.span(source.silenceMillis());
    return switch (source.silence()) {
      case OTHER_PARTITIONS ->
          "A silent partition follows the active ones of its topic after %s, and the time of a silent topic stands still without EventTime.idleAfter."
              .formatted(span);
      case CLOCK ->
          "A silent partition follows the active ones, or the clock, after %s.".formatted(span);
      case NOTHING -> "Only a partition's own records move its time.";
    };
  }
}
