package dev.semel.generator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Message;
import org.apache.kafka.common.header.Header;

/**
 * What travels with a record besides its key, its value and its event time.
 *
 * @param header the value of the header {@link #HEADER}, or null
 * @param timestamp Kafka's, or null if a step has made the record
 * @param undated whether it is of a tombstone, in a topic whose times are in the values
 */
public record Labels(String header, Long timestamp, boolean undated) {
  public static final String HEADER = "label";
  public static final Labels NONE = new Labels(null, null, false);

  public static Labels of(Message<?, ?> message) {
    Header header = message.headers().lastHeader(HEADER);
    return new Labels(
        header == null ? null : new String(header.value(), UTF_8),
        message.timestampMillis() < 0 ? null : message.timestampMillis() - Values.EPOCH,
        false);
  }

  public Labels dated() {
    return new Labels(header, timestamp, false);
  }

  @Override
  public String toString() {
    return (header == null ? "" : " " + header)
        + (timestamp == null ? "" : " stamped " + timestamp);
  }
}
