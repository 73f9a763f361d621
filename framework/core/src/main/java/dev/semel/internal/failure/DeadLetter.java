package dev.semel.internal.failure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Origin;
import dev.semel.internal.model.Formats;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.TimeStatus;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * A letter that failed for good. In Kafka it is the letter's key, value and headers, followed by
 * headers of text that begin with {@code semel.format}.
 *
 * @param task the partition number of the task that it failed in
 * @param whole false if it was too large, and has lost its value and perhaps its key and headers
 */
public record DeadLetter(
    PendingRecord pendingRecord,
    int task,
    String step,
    String causeType,
    String cause,
    int attempts,
    boolean whole) {
  /**
   * The size of record that its topics are created for: any that Kafka takes by default, with room
   * for the headers.
   */
  public static final int MAX_BYTES = 2 << 20;

  private static final String PREFIX = "semel.";
  private static final int FORMAT = 1;
  private static final int MAX_CAUSE_CHARS = 1_000;

  public DeadLetter {
    cause = cause.length() > MAX_CAUSE_CHARS ? cause.substring(0, MAX_CAUSE_CHARS) + "..." : cause;
  }

  /**
   * Returns the key under which the dead letter at a place is redriven, and so known to have been.
   */
  public static String redriveKey(Uuid topicId, int partition, long offset) {
    return topicId + ":" + partition + ":" + offset;
  }

  /** Returns the headers of that record: those of the dead letter, then its key. */
  public static Header[] redriveHeaders(InputBatch deadLetters, int index) {
    return new RecordHeaders(deadLetters.headers(index))
        .add(PREFIX + "key", deadLetters.key(index))
        .toArray();
  }

  /** Returns one with no value, and if {@code bare} with no key or headers of its own either. */
  public DeadLetter truncated(boolean bare) {
    PendingRecord rest =
        new PendingRecord(
            pendingRecord.segment(),
            bare ? null : pendingRecord.key(),
            null,
            bare ? new Header[0] : pendingRecord.headers(),
            pendingRecord.timestamp(),
            pendingRecord.eventTime(),
            pendingRecord.lane(),
            pendingRecord.origin(),
            pendingRecord.call(),
            pendingRecord.redriven(),
            null,
            pendingRecord.generation());
    return new DeadLetter(rest, task, step, causeType, cause, attempts, false);
  }

  public Header[] headers() {
    Headers headers = new RecordHeaders(pendingRecord.headers());
    add(headers, "format", FORMAT);
    Origin origin = pendingRecord.origin();
    if (origin != null) {
      add(headers, "topic", origin.topic());
      add(headers, "partition", origin.partition());
      add(headers, "offset", origin.offset());
      if (origin.row() != 0) {
        add(headers, "row", origin.row());
      }
    }
    add(headers, "step", step);
    add(headers, "cause-type", causeType);
    add(headers, "cause", cause);
    add(headers, "attempts", attempts);
    add(headers, "segment", pendingRecord.segment());
    add(headers, "task", task);
    if (pendingRecord.generation() > 1) {
      add(headers, "generation", pendingRecord.generation());
    }
    add(headers, "timestamp", pendingRecord.timestamp());
    if (pendingRecord.eventTime() != TimeStatus.NO_TIME) {
      add(headers, "event-time", pendingRecord.eventTime());
    }
    if (pendingRecord.lane() != task) {
      add(headers, "lane", pendingRecord.lane());
    }
    if (!pendingRecord.call().isEmpty()) {
      add(headers, "call", pendingRecord.call());
    }
    if (!whole) {
      add(headers, "truncated", true);
    }
    return headers.toArray();
  }

  private static void add(Headers headers, String name, Object value) {
    headers.add(PREFIX + name, value.toString().getBytes(UTF_8));
  }

  /**
   * Reads a record of the dead letters or of the redrive topic, or returns null if it is someone
   * else's.
   */
  public static @Nullable DeadLetter read(InputBatch batch, int index) {
    Header[] headers = batch.headers(index);
    Map<String, String> fields = new HashMap<>();
    byte[] key = batch.key(index);
    int own = headers.length;
    // An interceptor may have added headers of its own after these.
    while (own > 0 && !fields.containsKey("format")) {
      Header header = headers[--own];
      if (header.key().equals(PREFIX + "key")) {
        key = header.value();
      } else if (header.key().startsWith(PREFIX) && header.value() != null) {
        fields.put(header.key().substring(PREFIX.length()), new String(header.value(), UTF_8));
      }
    }
    try {
      Formats.checkKnown(
          "The dead letter at " + batch.origin(index),
          Integer.parseInt(fields.getOrDefault("format", "")),
          FORMAT);
      return of(fields, key, batch.value(index), Arrays.copyOf(headers, own));
    } catch (NumberFormatException e) {
      return null;
    }
  }

  private static DeadLetter of(
      Map<String, String> fields,
      byte @Nullable [] key,
      byte @Nullable [] value,
      Header[] headers) {
    UnaryOperator<String> text = name -> fields.getOrDefault(name, "");
    int task = Integer.parseInt(text.apply("task"));
    PendingRecord pendingRecord =
        new PendingRecord(
            text.apply("segment"),
            key,
            value,
            headers,
            Long.parseLong(text.apply("timestamp")),
            fields.containsKey("event-time")
                ? Long.parseLong(text.apply("event-time"))
                : TimeStatus.NO_TIME,
            fields.containsKey("lane") ? Integer.parseInt(text.apply("lane")) : task,
            fields.containsKey("topic")
                ? new Origin(
                    text.apply("topic"),
                    Integer.parseInt(text.apply("partition")),
                    Long.parseLong(text.apply("offset")),
                    Integer.parseInt(fields.getOrDefault("row", "0")))
                : null,
            text.apply("call"),
            true,
            null,
            Integer.parseInt(fields.getOrDefault("generation", "1")));
    return new DeadLetter(
        pendingRecord,
        task,
        text.apply("step"),
        text.apply("cause-type"),
        text.apply("cause"),
        Integer.parseInt(text.apply("attempts")),
        !fields.containsKey("truncated"));
  }
}
