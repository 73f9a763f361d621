package dev.semel.internal.worker;

import dev.semel.internal.commit.Pace;
import dev.semel.internal.commit.ProducerTuning;
import dev.semel.internal.model.ProducerNeeds;
import dev.semel.internal.settings.ClientSettings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fits a worker's commits to its cluster. It times them, and tells the {@link Pace} and the {@link
 * ProducerTuning} how each went. Commit thread only.
 */
final class CommitTuner {
  private static final Logger LOG = LoggerFactory.getLogger(CommitTuner.class);

  private record Epoch(long number, Pace.Size size, long sentBytes, ProducerNeeds needs) {}

  private final WorkerContext worker;
  private final Pace pace;
  private final ProducerTuning producer;

  /** Those that the commit machine has, oldest first. */
  private final Deque<Epoch> epochs = new ArrayDeque<>();

  private ProducerNeeds opened;
  private long begunNanos;
  private boolean sending;

  /** An epoch has run out of time, and none has committed since. */
  private boolean timedOut;

  CommitTuner(WorkerContext worker, ClientSettings settings, long nowNanos) {
    long timeoutNanos = settings.commitTimeout().toNanos();
    this.worker = worker;
    this.pace = new Pace(timeoutNanos, nowNanos);
    this.producer =
        new ProducerTuning(
            settings.batchBytes(), settings.producerBufferBytes(), timeoutNanos, nowNanos);
    this.opened = producer.needs();
  }

  long maxEpochBytes() {
    return pace.limitBytes();
  }

  boolean producerSuits() {
    return opened.equals(producer.needs());
  }

  /** Returns the needs of a producer that is about to be opened. */
  ProducerNeeds opening() {
    if (!producerSuits()) {
      opened = producer.needs();
      LOG.info(
          "{} replaces its producer: batches of {} bytes{}, and {} s for a commit.",
          worker,
          opened.maxBatchBytes(),
          opened.compression() ? ", compression for large records" : "",
          TimeUnit.NANOSECONDS.toSeconds(producer.timeoutNanos()));
    }
    return opened;
  }

  void sealed(long number, Pace.Size size, long sentBytes, ProducerNeeds needs, long nowNanos) {
    epochs.addLast(new Epoch(number, size, sentBytes, needs));
    producer.prepareFor(
        epochs.stream().map(Epoch::needs).reduce(ProducerNeeds.NONE, ProducerNeeds::and), nowNanos);
  }

  /** Returns whether the producer can send what an attempt has come upon. If not, the next can. */
  boolean provides(ProducerNeeds needs) {
    producer.need(needs);
    return opened.compression() || !needs.compression();
  }

  /** An attempt to commit the oldest epoch begins. */
  void begun(long nowNanos) {
    begunNanos = nowNanos;
  }

  /** The attempt has come as far as its records. */
  void sending() {
    sending = true;
  }

  /** Returns how long the attempt took. */
  long committed(int partitions, long nowNanos) {
    long tookNanos = nowNanos - begunNanos;
    sending = false;
    timedOut = false;
    pace.committed(epochs.getFirst().size, tookNanos, nowNanos);
    producer.committed(partitions, tookNanos);
    return tookNanos;
  }

  /** Hears of any failure. */
  void failed(long nowNanos) {
    boolean outOfTime = sending && nowNanos - begunNanos >= producer.timeoutNanos() / 2;
    sending = false;
    if (!outOfTime) {
      return;
    }
    Epoch epoch = epochs.getFirst();
    if (!epoch.size.divisible()) {
      LOG.warn(
          "{} could not commit in {} s an epoch that it cannot make smaller.",
          worker,
          TimeUnit.NANOSECONDS.toSeconds(producer.timeoutNanos()));
      producer.timedOut(epoch.sentBytes);
      return;
    }
    pace.timedOut(epoch.size, nowNanos);
    LOG.warn(
        "{} could not commit {} bytes in time, and goes on with smaller epochs.",
        worker,
        epoch.sentBytes);
    timedOut = true;
  }

  /** Returns the epoch that ran out of time, and those that grew under the same limit. */
  List<Long> tooLarge() {
    return epochs.stream()
        .filter(
            epoch ->
                timedOut && epoch.size.divisible() && epoch.size.bytes() > 2 * pace.limitBytes())
        .map(Epoch::number)
        .toList();
  }

  /** The oldest epoch is over. */
  void settled() {
    epochs.removeFirst();
  }
}
