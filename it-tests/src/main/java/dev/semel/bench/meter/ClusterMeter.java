package dev.semel.bench.meter;

import dev.semel.bench.BenchException;
import dev.semel.bench.input.Workload;
import dev.semel.bench.job.Job;
import dev.semel.bench.report.Figure;
import dev.semel.bench.report.Outcome;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Measures throughput into an awkward output.
 *
 * @param settings those of the output topic
 * @param quota the bytes a second that the broker allows each producer, or null for no limit
 */
public record ClusterMeter(
    ThroughputMeter meter, int partitions, Map<String, String> settings, @Nullable Double quota)
    implements Meter {

  @Override
  public Workload workload() {
    return meter.workload();
  }

  @Override
  public void prepare(Broker broker, int inputPartitions)
      throws BenchException, IOException, InterruptedException {
    broker.holdOnly(workload().feed(), inputPartitions);
    broker.create(Job.OUTPUT, partitions, settings);
  }

  @Override
  public void measure(Run run) throws BenchException, IOException, InterruptedException {
    run.broker().setProducerQuota(quota);
    try {
      meter.measure(run);
    } finally {
      run.broker().setProducerQuota(null);
    }
    if (quota != null) {
      // Only what was committed counts, and without Kafka's framing, which the quota does count.
      double bytesPerRecord = (double) run.outputBytes() / run.outputRecords();
      double rate = run.outcome().get(Figure.RECORDS_PER_SECOND);
      run.report(Map.of(Figure.SHARE_OF_QUOTA, rate * bytesPerRecord / quota));
    }
  }

  @Override
  public double score(Outcome outcome) {
    return meter.score(outcome);
  }
}
