package dev.semel.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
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
final class LatencyMeter implements Meter {
  private static final Map<String, String> SENDER = Map.of("linger.ms", "2");
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private final Input input;
  private final int firstScheduled;
  private final int firstMeasured;
  private final long gapNanos;

  LatencyMeter(
      int accounts,
      int recordsPerSecond,
      int burstRecords,
      int warmUpSeconds,
      int measuredSeconds) {
    firstScheduled = burstRecords;
    firstMeasured = firstScheduled + warmUpSeconds * recordsPerSecond;
    input = new Input(firstMeasured + measuredSeconds * recordsPerSecond, accounts);
    gapNanos = TimeUnit.SECONDS.toNanos(1) / recordsPerSecond;
  }

  @Override
  public Input input() {
    return input;
  }

  @Override
  public void prepare(Broker broker) throws BenchException, IOException, InterruptedException {
    broker.keepOnly(Set.of());
    broker.create(Job.INPUT);
    broker.create(Job.OUTPUT);
  }

  @Override
  public void measure(Run run) throws BenchException, IOException, InterruptedException {
    try (Feeder feeder = new Feeder(run.broker(), input, SENDER);
        var reader = run.broker().reader(Job.OUTPUT)) {
      for (int index = 0; index < firstScheduled; index++) {
        feeder.send(index);
      }
      run.awaitCommitted(firstScheduled);
      run.checkToEnd(reader);
      long startNanos = System.nanoTime();
      Thread sender = new Thread(() -> sendOnSchedule(feeder, startNanos), "sender");
      sender.start();
      try {
        read(run, reader, startNanos);
      } finally {
        sender.interrupt();
        sender.join();
      }
      run.stop();
      run.checkToEnd(reader);
    }
  }

  /** Returns how long after the start of the schedule a record is due. */
  private long dueNanos(int index) {
    return (index - firstScheduled) * gapNanos;
  }

  private void sendOnSchedule(Feeder feeder, long startNanos) {
    int next = firstScheduled;
    while (next < input.records() && !Thread.currentThread().isInterrupted()) {
      if (System.nanoTime() - startNanos >= dueNanos(next)) {
        feeder.send(next++);
      } else {
        LockSupport.parkNanos(TICK_NANOS);
      }
    }
  }

  private void read(Run run, KafkaConsumer<String, String> reader, long startNanos)
      throws BenchException {
    long[] latencyNanos = new long[input.records()];
    int received = Math.toIntExact(run.outputRecords());
    Mark start = run.mark(received);
    while (received < input.records()) {
      ConsumerRecords<String, String> outputs = reader.poll(Duration.ofSeconds(1));
      long elapsedNanos = System.nanoTime() - startNanos;
      for (ConsumerRecord<String, String> output : outputs) {
        int index = run.check(output);
        if (index != Input.NONE) {
          latencyNanos[index] = elapsedNanos - dueNanos(index);
        }
      }
      received += outputs.count();
      if (start.records() < firstMeasured && received >= firstMeasured) {
        start = run.mark(received);
      }
      if (outputs.isEmpty()) {
        run.checkAlive();
      }
      if (elapsedNanos > dueNanos(input.records()) + Run.STALL.toNanos()) {
        throw new BenchException("Only " + received + " of " + input.records() + " outputs came.");
      }
    }
    run.report(run.mark(received).since(start));
    run.report(percentiles(Arrays.copyOfRange(latencyNanos, firstMeasured, input.records())));
  }

  /** Sorts the latencies in place, and picks by nearest rank. */
  static Map<Figure, Double> percentiles(long[] nanos) {
    Arrays.sort(nanos);
    return Map.of(
        Figure.LATENCY_P50_MS, percentileMs(nanos, 50),
        Figure.LATENCY_P99_MS, percentileMs(nanos, 99),
        Figure.LATENCY_MAX_MS, percentileMs(nanos, 100));
  }

  private static double percentileMs(long[] sortedNanos, int percent) {
    return sortedNanos[(int) Math.ceil(sortedNanos.length * (double) percent / 100) - 1] / 1e6;
  }

  @Override
  public double score(Outcome outcome) {
    return -outcome.get(Figure.LATENCY_P99_MS);
  }
}
