package dev.semel.bench;

import java.io.IOException;

/** Feeds a job and measures an engine on it, from outside and alike for every engine. */
interface Meter {
  Input input();

  /** Readies the broker for a run. It holds no topic but the input of the job's previous run. */
  void prepare(Broker broker) throws BenchException, IOException, InterruptedException;

  /** Takes a started engine through the whole input, stops it, and reads all of its output. */
  void measure(Run run) throws BenchException, IOException, InterruptedException;

  /** Ranks a completed run among others: the higher, the better. */
  double score(Outcome outcome);
}
