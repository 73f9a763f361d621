package dev.semel.internal.worker;

import dev.semel.internal.commit.Pace;
import dev.semel.internal.commit.Part;
import dev.semel.internal.commit.ProducerTuning;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.Writer;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.ProducerNeeds;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.settings.ClientSettings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fits a worker's commits to its cluster. It times them, and tells the {@link Pace} and the {@link
 * ProducerTuning} how each went. Commit thread only.
 */
final class CommitTuner {
  private static final Logger LOG = LoggerFactory.getLogger(CommitTuner.class);

  /** The first may have begun in an outage. */
  private static final int LONGEST_ATTEMPTS = 2;

  /** An epoch that deletes a range may be of any size, whatever its other figures say. */
  private record Epoch(
      long number, Pace.Size size, long sentBytes, boolean deletesRange, ProducerNeeds needs) {
    boolean divisible() {
      return size.divisible() && !deletesRange;
    }
  }

  private final WorkerContext worker;
  private final Pace pace;
  private final ProducerTuning producer;

  /** Those that the commit machine has, oldest first. */
  private final Deque<Epoch> epochs = new ArrayDeque<>();

  private ProducerNeeds opened;
  private long begunNanos;
  private boolean sending;

  /** The tasks that the attempt writes for. */
  private List<TaskId> tasks = List.of();

  /** How many attempts in a row have outlasted the longest transaction. */
  private int longestAttempts;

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

  void open(Writer writer) {
    ProducerNeeds needs = producer.needs();
    producer.opened(needs, writer.open(needs));
    if (!producerSuits()) {
      opened = needs;
      LOG.info(
          "{} replaces its producer: batches of {} bytes{}, and {} s for a commit.",
          worker,
          opened.maxBatchBytes(),
          opened.compression() ? ", compression for large records" : "",
          timeoutSeconds());
    }
  }

  private long timeoutSeconds() {
    return TimeUnit.NANOSECONDS.toSeconds(producer.timeoutNanos());
  }

  void sealed(long number, List<Part> parts, Pace.Size size, ProducerNeeds needs, long nowNanos) {
    epochs.addLast(
        new Epoch(
            number,
            size,
            parts.stream().mapToLong(part -> part.outputs().bytes() + part.changes().bytes()).sum(),
            parts.stream().anyMatch(part -> !part.changes().deletedRanges().isEmpty()),
            needs));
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
  void sending(List<Part> parts) {
    tasks = parts.stream().map(part -> part.tenure().task()).toList();
    sending = true;
  }

  /** Returns how long the attempt took. */
  long committed(int partitions, long nowNanos) {
    long tookNanos = nowNanos - begunNanos;
    sending = false;
    timedOut = false;
    longestAttempts = 0;
    pace.committed(epochs.getFirst().size, tookNanos, nowNanos);
    producer.committed(partitions, tookNanos);
    return tookNanos;
  }

  /** Hears of any failure. Returns it, or a fatal one if the epoch can never commit. */
  KafkaFault failed(KafkaFault fault, Writer writer, long nowNanos) {
    long halfNanos = producer.timeoutNanos() / 2;
    boolean outOfTime = sending && nowNanos - begunNanos >= halfNanos;
    sending = false;
    if (!outOfTime) {
      return fault;
    }
    Epoch epoch = epochs.getFirst();
    if (epoch.divisible()) {
      divide(epoch, nowNanos);
      return fault;
    }
    boolean progressing = writer.progressedWithin(halfNanos);
    longestAttempts = progressing && producer.atBrokersLimit() ? longestAttempts + 1 : 0;
    if (longestAttempts == LONGEST_ATTEMPTS) {
      return new KafkaFault(FailureKind.FATAL, neverCommits(epoch), fault);
    }
    LOG.warn(
        "{} could not commit in {} s an epoch that it cannot make smaller.",
        worker,
        timeoutSeconds());
    producer.timedOut(epoch.deletesRange ? Long.MAX_VALUE : epoch.sentBytes, progressing);
    return fault;
  }

  private String neverCommits(Epoch epoch) {
    return "%s in %s take more than %d s to send, and the broker allows no longer transaction."
            .formatted(
                epoch.deletesRange
                    ? "The tombstones of one key's state"
                    : "The results of one record",
                tasks.stream().map(String::valueOf).collect(Collectors.joining(" or ")),
                timeoutSeconds())
        + " Nothing is lost. Raise the broker's transaction.max.timeout.ms or the producer's"
        + " quota, and start again.";
  }

  private void divide(Epoch epoch, long nowNanos) {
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
            epoch -> timedOut && epoch.divisible() && epoch.size.bytes() > 2 * pace.limitBytes())
        .map(Epoch::number)
        .toList();
  }

  /** The oldest epoch is over. */
  void settled() {
    epochs.removeFirst();
  }
}
