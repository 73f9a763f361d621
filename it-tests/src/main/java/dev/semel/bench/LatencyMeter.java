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
 */
final class LatencyMeter implements Meter {
  private static final Map<String, String> SENDER = Map.of("linger.ms", "2");
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private final Input input;
  private final int warmUpRecords;
  private final long gapNanos;

  LatencyMeter(Input input, double warmUpShare, int recordsPerSecond) {
    this.input = input;
    this.warmUpRecords = (int) (warmUpShare * input.records());
    this.gapNanos = TimeUnit.SECONDS.toNanos(1) / recordsPerSecond;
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
      // The first record shows when the engine is up; the schedule begins after it.
      feeder.send(0);
      run.awaitCommitted(1);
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
      run.checkRest(reader);
    }
  }

  private void sendOnSchedule(Feeder feeder, long startNanos) {
    int next = 1;
    while (next < input.records() && !Thread.currentThread().isInterrupted()) {
      if (System.nanoTime() - startNanos >= next * gapNanos) {
        feeder.send(next++);
      } else {
        LockSupport.parkNanos(TICK_NANOS);
      }
    }
  }

  private void read(Run run, KafkaConsumer<String, String> reader, long startNanos)
      throws BenchException {
    long[] latencyNanos = new long[input.records()];
    int received = 0;
    Mark start = run.mark(0);
    while (received < input.records()) {
      ConsumerRecords<String, String> outputs = reader.poll(Duration.ofSeconds(1));
      long elapsedNanos = System.nanoTime() - startNanos;
      for (ConsumerRecord<String, String> output : outputs) {
        int index = run.check(output);
        if (index != Input.NONE) {
          latencyNanos[index] = elapsedNanos - index * gapNanos;
        }
      }
      received += outputs.count();
      if (start.records() < warmUpRecords && received >= warmUpRecords) {
        start = run.mark(received);
      }
      if (outputs.isEmpty()) {
        run.checkAlive();
      }
      if (elapsedNanos > input.records() * gapNanos + Run.STALL.toNanos()) {
        throw new BenchException("Only " + received + " of " + input.records() + " outputs came.");
      }
    }
    run.report(run.mark(received).since(start));
    run.report(percentiles(Arrays.copyOfRange(latencyNanos, warmUpRecords, input.records())));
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
