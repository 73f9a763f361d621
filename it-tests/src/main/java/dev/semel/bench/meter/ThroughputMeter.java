package dev.semel.bench.meter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.bench.BenchException;
import dev.semel.bench.input.Feed;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Workload;
import dev.semel.bench.job.Job;
import dev.semel.bench.job.PaymentJob;
import dev.semel.bench.report.Figure;
import dev.semel.bench.report.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;

/**
 * Times an engine on a backlog, by the offsets that its group commits or, where records wait in a
 * shuffle or a window, by the results that are committed too. It then takes the lesser count, since
 * an engine gets no credit for input that it read before the span, nor for any whose results it
 * still owes.
 *
 * <p>The measured span runs from one commit to another, with the exact count at each. It begins
 * after the warm-up and ends shortly before the input does, so the engine is in the same state at
 * both ends. Timing to the very last record would credit a pipelined engine with the work it had in
 * flight at the start, and charge another for the wait until its last commit falls due.
 */
public final class ThroughputMeter implements Meter {
  private static final double END_SHARE = 0.95;
  private static final long SHORTEST_PAUSE_MS = 10;
  private static final long LONGEST_PAUSE_MS = 250;

  /** Flink commits its offsets just after its output. */
  private static final long OFFSETS_DELAY_MS = 150;

  private static final Duration NO_LIMIT = Duration.ofDays(1);

  private interface Gauge {
    long recordsDone() throws BenchException, InterruptedException;
  }

  private final Workload workload;
  private final Feed feed;
  private final double warmUpShare;
  private Duration longestPhase = NO_LIMIT;
  private int unaccountable = -1;
  private long outputsToAwait;
  private boolean byOutputOffsets;

  public ThroughputMeter(PaymentJob job, Input input, double warmUpShare) {
    this(job.on(input), warmUpShare);
  }

  public ThroughputMeter(Workload workload, double warmUpShare) {
    this.workload = workload;
    this.feed = workload.feed();
    this.warmUpShare = warmUpShare;
  }

  /**
   * Ends the warm-up, and then the measured span, after this long each if the input has not. A slow
   * engine is then stopped, and its output is checked as far as it got.
   */
  public ThroughputMeter withPhasesOfAtMost(int seconds) {
    longestPhase = Duration.ofSeconds(seconds);
    return this;
  }

  /** Goes by results. So many records at the end of the input are in windows that never close. */
  public ThroughputMeter byResults(int lastRecords) {
    unaccountable = lastRecords;
    return this;
  }

  /**
   * Goes by results, of which there is one for each record. It counts them by their offsets, so
   * that no reader takes CPU from the engine. The markers among those add less than one in a
   * thousand.
   */
  public ThroughputMeter byOutputOffsets() {
    byOutputOffsets = true;
    return byResults(0).awaitingOutputs(feed.records());
  }

  /** Waits for so many outputs before the stop, since they come after their offsets' commit. */
  public ThroughputMeter awaitingOutputs(long count) {
    outputsToAwait = count;
    return this;
  }

  @Override
  public Workload workload() {
    return workload;
  }

  @Override
  public void prepare(Broker broker, int partitions)
      throws BenchException, IOException, InterruptedException {
    broker.holdOnly(feed, partitions);
    broker.create(Job.OUTPUT, partitions);
  }

  @Override
  public void measure(Run run) throws BenchException, IOException, InterruptedException {
    try (var reader = run.broker().reader(Job.OUTPUT)) {
      Gauge gauge =
          unaccountable < 0
              ? run::committed
              : byOutputOffsets ? () -> run.outputOffsets(reader) : () -> run.accountedFor(reader);
      long all = (long) feed.records() - Math.max(0, unaccountable);
      long endTarget = Math.round(END_SHARE * all);
      run.awaitCommitted(1);
      Mark first = run.mark(gauge.recordsDone());
      Mark start = markCommit(run, gauge, first, Math.round(warmUpShare * all), all);
      long takenAtStart = taken(run, start);
      Mark end = markCommit(run, gauge, start, endTarget, all);
      long taken = taken(run, end) - takenAtStart;
      if (end.records() == start.records()) {
        throw new BenchException("The input ended within the warm-up. It is too short to time.");
      }
      run.report(end.atMost(start.records() + taken).since(start));
      run.report(
          Map.of(
              Figure.RECORDS_PER_SECOND_WITH_WARM_UP,
              requireNonNull(end.since(first).get(Figure.RECORDS_PER_SECOND)),
              Figure.RESULTS_PER_SECOND,
              requireNonNull(end.since(start).get(Figure.RECORDS_PER_SECOND))));
      boolean whole = end.records() >= endTarget;
      if (whole) {
        while (gauge.recordsDone() < all) {
          Thread.sleep(50);
        }
        run.awaitOutputs(reader, outputsToAwait);
        run.report(Map.of(Figure.WHOLE_SECONDS, (System.nanoTime() - first.nanos()) / 1e9));
      }
      run.stop();
      if (!whole && unaccountable < 0) {
        run.limitInputTo(before(run.inputOffsets(), run.broker())::get);
      }
      run.checkToEnd(reader);
    }
  }

  /** Returns the input that was committed at a mark which has just been made. */
  private long taken(Run run, Mark mark) throws BenchException, InterruptedException {
    if (unaccountable < 0) {
      return mark.records();
    }
    Thread.sleep(OFFSETS_DELAY_MS);
    return run.broker().committed(run.group());
  }

  /** Returns the indexes of the records that lie before these offsets. */
  private BitSet before(Map<TopicPartition, Long> offsets, Broker broker) {
    Map<TopicPartition, Long> left = new HashMap<>(offsets);
    long remaining = offsets.values().stream().mapToLong(Long::longValue).sum();
    BitSet indexes = new BitSet();
    for (int index = 0; remaining > 0; index++) {
      ProducerRecord<String, String> record = feed.record().apply(index);
      int partition =
          Utils.toPositive(Utils.murmur2(record.key().getBytes(UTF_8)))
              % broker.partitionsOf(record.topic());
      if (left.merge(new TopicPartition(record.topic(), partition), -1L, Long::sum) >= 0) {
        indexes.set(index);
        remaining--;
      }
    }
    return indexes;
  }

  /**
   * Marks the first commit at or past {@code target}, or the phase's time, that is seen as it
   * happens. To spare the CPU, it looks often only when the pace since {@code earlier} says that
   * either is near.
   */
  private Mark markCommit(Run run, Gauge gauge, Mark earlier, long target, long all)
      throws BenchException, InterruptedException {
    long seen = earlier.records();
    long pauseMs = LONGEST_PAUSE_MS;
    while (true) {
      Thread.sleep(pauseMs);
      long done = gauge.recordsDone();
      double passedMs = (System.nanoTime() - earlier.nanos()) / 1e6;
      boolean justNow = done > seen && pauseMs == SHORTEST_PAUSE_MS;
      if (done >= all || (justNow && (done >= target || passedMs >= longestPhase.toMillis()))) {
        return run.mark(done);
      }
      seen = done;
      double msPerRecord = passedMs / Math.max(1, seen - earlier.records());
      long remainingMs =
          Math.round(Math.min((target - seen) * msPerRecord, longestPhase.toMillis() - passedMs));
      pauseMs =
          remainingMs < LONGEST_PAUSE_MS
              ? SHORTEST_PAUSE_MS
              : Math.min(LONGEST_PAUSE_MS, remainingMs / 4);
    }
  }

  @Override
  public double score(Outcome outcome) {
    return outcome.get(Figure.RECORDS_PER_SECOND);
  }
}
