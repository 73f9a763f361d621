package dev.semel.internal.model;

import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * What a topic, and the producer on the way to it, will take. One refused record dooms a whole
 * transaction, so records are checked while their input is still known.
 *
 * @param maxRecordBytes the largest record, or batch, that needs no compression: the lesser of the
 *     topic's and the producer's limits
 * @param maxDecodedBytes the largest record that compression can make fit: the producer's limit
 * @param codec the topic's {@code compression.type}, in which the broker stores what it gets
 * @param maxFutureMillis how far ahead of the clock a timestamp may be
 * @param maxPastMillis how far behind the clock a timestamp may be
 * @param retentionMillis the age, by its timestamp, at which the topic may delete a record
 */
public record TopicRules(
    String topic,
    int maxRecordBytes,
    int maxDecodedBytes,
    String codec,
    long maxFutureMillis,
    long maxPastMillis,
    boolean compacted,
    long retentionMillis) {

  /** What a producer uses for records that fit only when compressed. */
  public static final String CODEC = "zstd";

  /** The {@link #codec} of a topic that stores batches as they come. */
  public static final String AS_PRODUCED = "producer";

  /** The most that Kafka adds to a lone record: a batch header, and the record's own framing. */
  private static final int FRAMING_BYTES = 61 + 21 + 3 * 5;

  private static final int MAX_HEADER_FRAMING_BYTES = 2 * 5;
  private static final Header[] NO_HEADERS = {};

  /** Returns the rules of a topic that deletes no record for its age, and gets no compression. */
  public TopicRules(
      String topic,
      int maxRecordBytes,
      long maxFutureMillis,
      long maxPastMillis,
      boolean compacted) {
    this(
        topic,
        maxRecordBytes,
        maxRecordBytes,
        AS_PRODUCED,
        maxFutureMillis,
        maxPastMillis,
        compacted,
        Long.MAX_VALUE);
  }

  /**
   * Returns whether a record of this time would leave its readers less than half of the retention.
   * Merely being within it is not enough: the record might have a second left.
   */
  public boolean expiresEarly(long timestamp, long nowMillis) {
    return timestamp >= 0 && nowMillis - timestamp > retentionMillis / 2;
  }

  /**
   * Throws a {@link Rejection}, which speaks of {@code what}, if the record is too large.
   *
   * @return whether it fits only when compressed
   */
  public boolean checkSize(
      String what, byte @Nullable [] key, byte @Nullable [] value, Header[] headers) {
    long size = sizeOf(key, value, headers);
    if (size <= maxRecordBytes) {
      return false;
    }
    if (size > maxDecodedBytes) {
      throw new Rejection(
          "%s takes %d bytes, and the limit for topic %s is %d (the setting max.request.size)"
              .formatted(what, size, topic, maxDecodedBytes));
    }
    // The broker checks a batch as it comes, and again if it has changed the codec.
    long compressed = CompressedSize.of(CODEC, key, value, headers);
    if (!codec.equals(AS_PRODUCED) && !codec.equals(CODEC)) {
      compressed = Math.max(compressed, CompressedSize.of(codec, key, value, headers));
    }
    if (FRAMING_BYTES + compressed > maxRecordBytes) {
      throw new Rejection(
          ("%s takes %d bytes, and the limit for topic %s is %d (its max.message.bytes),"
                  + " which it would exceed with compression too")
              .formatted(what, size, topic, maxRecordBytes));
    }
    return true;
  }

  /** Returns whether a record that has passed {@link #checkSize} fits only when compressed. */
  public boolean needsCompression(byte[] key, byte @Nullable [] value) {
    return sizeOf(key, value, NO_HEADERS) > maxRecordBytes;
  }

  private static long sizeOf(byte @Nullable [] key, byte @Nullable [] value, Header[] headers) {
    long size =
        (long) FRAMING_BYTES + (key == null ? 0 : key.length) + (value == null ? 0 : value.length);
    if (headers.length > 0) {
      size += PackedBytes.size(headers) + (long) MAX_HEADER_FRAMING_BYTES * headers.length;
    }
    return size;
  }

  /** Throws a {@link Rejection} if the broker would refuse a record with this key and time. */
  public void checkKeyAndTime(byte @Nullable [] key, long timestamp, long nowMillis) {
    if (compacted && key == null) {
      throw new Rejection("the output has no key, and topic " + topic + " is compacted");
    }
    if (timestamp < 0) {
      return;
    }
    if (timestamp - nowMillis > maxFutureMillis) {
      throw outOfTime(timestamp - nowMillis, "ahead of", maxFutureMillis, "after");
    }
    if (nowMillis - timestamp > maxPastMillis) {
      throw outOfTime(nowMillis - timestamp, "behind", maxPastMillis, "before");
    }
  }

  private Rejection outOfTime(long millis, String direction, long limit, String setting) {
    return new Rejection(
        ("the output's timestamp is %d ms %s the clock, and topic %s allows %d"
                + " (its message.timestamp.%s.max.ms)")
            .formatted(millis, direction, topic, limit, setting));
  }
}
