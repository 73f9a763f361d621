package dev.semel.bench;

import java.io.IOException;

/** Feeds a job and measures an engine on it, from outside and alike for every engine. */
interface Meter {
  Workload workload();

  /** Readies the broker for a run, with so many partitions in each topic. */
  void prepare(Broker broker, int partitions)
      throws BenchException, IOException, InterruptedException;

  /** Takes a started engine through the whole input, stops it, and reads all of its output. */
  void measure(Run run) throws BenchException, IOException, InterruptedException;

  /** Ranks a completed run among others: the higher, the better. */
  double score(Outcome outcome);
}
