package dev.semel.bench.meter;

import dev.semel.bench.BenchException;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Workload;
import dev.semel.bench.job.Job;
import dev.semel.bench.job.PaymentJob;
import dev.semel.bench.report.Figure;
import dev.semel.bench.report.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/**
 * Sends records on a fixed schedule, to a job with one output for each, and times them to a {@code
 * read_committed} reader. A record's clock starts when it is due, not when it is sent, so a stall
 * anywhere counts against every record that it holds up.
 *
 * <p>The schedule begins once a burst of records has gone all the way through. At a low rate alone,
 * an engine would still be compiling its code, and working off its start, while it is measured.
 */
public final class LatencyMeter implements Meter {

  private final Input input;
  private final Workload workload;
  private final int firstScheduled;
  private final int firstMeasured;
  private final int recordsPerSecond;

  public LatencyMeter(
      PaymentJob job,
      int accounts,
      int recordsPerSecond,
      int burstRecords,
      int warmUpSeconds,
      int measuredSeconds) {
    firstScheduled = burstRecords;
    firstMeasured = firstScheduled + warmUpSeconds * recordsPerSecond;
    input = new Input(firstMeasured + measuredSeconds * recordsPerSecond, accounts);
    this.workload = job.on(input);
    this.recordsPerSecond = recordsPerSecond;
  }

  @Override
  public Workload workload() {
    return workload;
  }

  @Override
  public void measure(Run run) throws BenchException, IOException, InterruptedException {
    try (Feeder feeder = new Feeder(run.broker(), input, SteadyLoad.SENDER);
        var reader = run.broker().reader(Job.OUTPUT)) {
      for (int index = 0; index < firstScheduled; index++) {
        feeder.send(index);
      }
      run.awaitCommitted(firstScheduled);
      run.checkToEnd(reader);
      try (var load = new SteadyLoad(feeder, firstScheduled, input.records(), recordsPerSecond)) {
        read(run, reader, load);
      }
      run.stop();
      run.checkToEnd(reader);
    }
  }

  private void read(Run run, KafkaConsumer<String, String> reader, SteadyLoad load)
      throws BenchException {
    long[] latencyNanos = new long[input.records()];
    int received = Math.toIntExact(run.outputRecords());
    Mark start = run.mark(received);
    while (received < input.records()) {
      ConsumerRecords<String, String> outputs = reader.poll(Duration.ofSeconds(1));
      long nowNanos = System.nanoTime();
      for (ConsumerRecord<String, String> output : outputs) {
        int index = run.check(output);
        if (index != Input.NONE) {
          latencyNanos[index] = nowNanos - load.dueNanos(index);
        }
      }
      received += outputs.count();
      if (start.records() < firstMeasured && received >= firstMeasured) {
        start = run.mark(received);
      }
      if (outputs.isEmpty()) {
        run.checkAlive();
      }
      if (nowNanos - load.dueNanos(input.records()) > Run.STALL.toNanos()) {
        throw new BenchException("Only " + received + " of " + input.records() + " outputs came.");
      }
    }
    run.report(run.mark(received).since(start));
    run.report(Map.of(Figure.OFFERED_PER_SECOND, (double) recordsPerSecond));
    run.report(percentiles(Arrays.copyOfRange(latencyNanos, firstMeasured, input.records())));
  }

  /** Sorts the latencies in place, and picks by nearest rank. */
  public static Map<Figure, Double> percentiles(long[] nanos) {
    Arrays.sort(nanos);
    return Map.of(
        Figure.LATENCY_P50_MS,
        percentileMs(nanos, 500),
        Figure.LATENCY_P99_MS,
        percentileMs(nanos, 990),
        Figure.LATENCY_P999_MS,
        percentileMs(nanos, 999),
        Figure.LATENCY_MAX_MS,
        percentileMs(nanos, 1_000));
  }

  private static double percentileMs(long[] sortedNanos, int thousandths) {
    return sortedNanos[(int) Math.ceil(sortedNanos.length * (double) thousandths / 1_000) - 1]
        / 1e6;
  }

  @Override
  public double score(Outcome outcome) {
    return -outcome.get(Figure.LATENCY_P99_MS);
  }
}
