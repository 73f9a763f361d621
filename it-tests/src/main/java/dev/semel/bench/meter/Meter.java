package dev.semel.bench.meter;

import dev.semel.bench.BenchException;
import dev.semel.bench.input.Workload;
import dev.semel.bench.job.Job;
import dev.semel.bench.report.Outcome;
import java.io.IOException;
import java.util.Set;

/** Feeds a job and measures an engine on it, from outside and alike for every engine. */
public interface Meter {
  Workload workload();

  /** Readies the broker for a run: by default, an empty input and output of so many partitions. */
  default void prepare(Broker broker, int partitions)
      throws BenchException, IOException, InterruptedException {
    broker.keepOnly(Set.of());
    broker.create(Job.INPUT, partitions);
    broker.create(Job.OUTPUT, partitions);
  }

  /** Takes a started engine through the whole input, stops it, and reads all of its output. */
  void measure(Run run) throws BenchException, IOException, InterruptedException;

  /** Ranks a completed run among others: the higher, the better. */
  double score(Outcome outcome);
}
