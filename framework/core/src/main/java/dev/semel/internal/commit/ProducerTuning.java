package dev.semel.internal.commit;

import dev.semel.internal.model.ProducerNeeds;
import java.time.Duration;

/**
 * Keeps what a worker's producer must be set up for. A need takes effect at once. It lapses only
 * after many minutes without it, because each change costs a new producer. Commit thread only.
 */
public final class ProducerTuning {
  private static final long PERIOD_NANOS = Duration.ofMinutes(10).toNanos();
  private static final int MIN_BATCH_BYTES = 1 << 10;

  /** An epoch that fails at this speed has met an outage, and more time would not help it. */
  private static final double SLOWEST_BYTES_PER_SECOND = 1_000;

  /** The default of the broker's {@code transaction.max.timeout.ms}. */
  private static final long USUAL_LIMIT_NANOS = Duration.ofMinutes(15).toNanos();

  private final ProducerNeeds usual;
  private final long bufferBytes;
  private final long usualTimeoutNanos;
  private ProducerNeeds needs;
  private ProducerNeeds inThisPeriod;
  private long periodBegunNanos;

  /** That of the producer that is open. It is less than was asked for if the broker refused. */
  private int grantedFactor = 1;

  private boolean atBrokersLimit;

  /** The first three are the producer's settings. */
  public ProducerTuning(int batchBytes, long bufferBytes, long timeoutNanos, long nowNanos) {
    this.usual = ProducerNeeds.batchesOf(batchBytes);
    this.bufferBytes = bufferBytes;
    this.usualTimeoutNanos = timeoutNanos;
    this.needs = usual;
    this.inThisPeriod = usual;
    this.periodBegunNanos = nowNanos;
  }

  public ProducerNeeds needs() {
    return needs;
  }

  /** Returns how long a commit may take. */
  public long timeoutNanos() {
    return usualTimeoutNanos * grantedFactor;
  }

  public void opened(ProducerNeeds asked, int timeoutFactor) {
    grantedFactor = timeoutFactor;
    atBrokersLimit = timeoutFactor < asked.timeoutFactor();
  }

  /** Returns whether the broker allows no longer transaction. */
  public boolean atBrokersLimit() {
    return atBrokersLimit;
  }

  /** Takes the needs of all the epochs that wait to commit. */
  public void prepareFor(ProducerNeeds waiting, long nowNanos) {
    need(waiting);
    if (nowNanos - periodBegunNanos >= PERIOD_NANOS) {
      periodBegunNanos = nowNanos;
      needs = inThisPeriod;
      inThisPeriod = usual.and(waiting);
    }
  }

  /**
   * Learns from a commit. The producer reserves a whole batch for each partition, and sends all of
   * them, however empty, when its buffer runs out. So the buffer must hold two for each.
   */
  public void committed(int partitions, long tookNanos) {
    long room = Long.highestOneBit(bufferBytes / (2L * Math.max(1, partitions)));
    need(
        ProducerNeeds.batchesOf((int) Math.max(MIN_BATCH_BYTES, Math.min(Integer.MAX_VALUE, room)))
            .withTimeoutFactor(tookNanos > usualTimeoutNanos / 2 ? needs.timeoutFactor() : 1));
  }

  /**
   * Lengthens the timeouts for an epoch that ran out of time, and cannot be made smaller.
   *
   * @param progressing whether Kafka took its records to the last, which proves that time helps
   */
  public void timedOut(long sentBytes, boolean progressing) {
    int usualLimit = (int) (USUAL_LIMIT_NANOS / usualTimeoutNanos);
    boolean belowUsualLimit = grantedFactor < usualLimit;
    double enoughNanos = sentBytes / SLOWEST_BYTES_PER_SECOND * 1e9;
    if (progressing || (belowUsualLimit && enoughNanos > timeoutNanos())) {
      int doubled = 2 * grantedFactor;
      need(usual.withTimeoutFactor(belowUsualLimit ? Math.min(doubled, usualLimit) : doubled));
    }
  }

  public void need(ProducerNeeds more) {
    needs = needs.and(more);
    inThisPeriod = inThisPeriod.and(more);
  }
}
