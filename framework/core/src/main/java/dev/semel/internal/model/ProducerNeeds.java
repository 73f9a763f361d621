package dev.semel.internal.model;

/**
 * What some records need of a producer, beyond its usual settings. These cannot change while a
 * producer lives, so a need that it does not meet takes a new one.
 *
 * @param maxBatchBytes the largest batch that all of the topics take, and that the producer has
 *     room for
 * @param compression whether some record fits its topic only when compressed
 * @param timeoutFactor how many times their usual length the producer's timeouts are
 */
public record ProducerNeeds(int maxBatchBytes, boolean compression, int timeoutFactor) {
  public static final ProducerNeeds NONE = new ProducerNeeds(Integer.MAX_VALUE, false, 1);

  /** Returns the needs of records for one topic. */
  public static ProducerNeeds of(TopicRules rules, boolean compression) {
    return new ProducerNeeds(rules.maxRecordBytes(), compression, 1);
  }

  public static ProducerNeeds batchesOf(int maxBytes) {
    return new ProducerNeeds(maxBytes, false, 1);
  }

  public ProducerNeeds withTimeoutFactor(int factor) {
    return new ProducerNeeds(maxBatchBytes, compression, factor);
  }

  /** Returns what meets both. */
  public ProducerNeeds and(ProducerNeeds other) {
    return new ProducerNeeds(
        Math.min(maxBatchBytes, other.maxBatchBytes),
        compression || other.compression,
        Math.max(timeoutFactor, other.timeoutFactor));
  }
}
