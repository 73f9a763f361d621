package dev.semel.generator;

import dev.semel.Json;
import dev.semel.Message;
import dev.semel.Topic;
import java.time.Instant;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.apache.kafka.common.serialization.Serde;

/**
 * The values of generated pipelines. Each is a text that says what it was made of, or null for a
 * tombstone. Steps choose by its hash, so a case keeps its choices as other records are taken out.
 */
public final class Values {
  /** What all times count from: the start of a Sunday and a month, before the simulated clock. */
  public static final long EPOCH = Instant.parse("2024-12-01T00:00:00Z").toEpochMilli();

  public static final Serde<String> SERDE = Json.serde(String.class);

  private static final int MAX_LENGTH = 60;

  private Values() {}

  /** Returns the value that a step makes of these parts. */
  public static String of(String step, Object... parts) {
    String text =
        Arrays.stream(parts).map(String::valueOf).collect(Collectors.joining(" ", step + "(", ")"));
    return text.length() <= MAX_LENGTH ? text : step + "#" + Integer.toHexString(text.hashCode());
  }

  /** Returns a number below {@code bound}, which is the same whenever its arguments are. */
  public static int pick(String purpose, String value, int bound) {
    return new SplittableRandom((purpose + " " + value).hashCode()).nextInt(bound);
  }

  public static long timeOf(Message<?, ?> message) {
    return message.eventTimeMillis() - EPOCH;
  }

  public static Topic<String, String> topic(String name) {
    return Topic.json(name, String.class);
  }
}
