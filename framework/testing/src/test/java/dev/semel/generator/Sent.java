package dev.semel.generator;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.kafka.common.utils.Utils;

/**
 * One record of the input. Its Kafka timestamp is its time.
 *
 * @param value null for a tombstone; any other ends in {@code @} and the time
 * @param pause whether the pipeline finishes all input so far before the next record is sent
 */
public record Sent(String topic, String key, String value, long time, boolean pause) {
  public static long timeOf(String value) {
    return Long.parseLong(value.substring(value.indexOf('@') + 1));
  }

  int partition(int partitions) {
    return Utils.toPositive(Utils.murmur2(key.getBytes(UTF_8))) % partitions;
  }

  @Override
  public String toString() {
    return "%s: %s=%s%s"
        .formatted(
            topic, key, value == null ? "null@" + time : value, pause ? ", then a pause" : "");
  }
}
