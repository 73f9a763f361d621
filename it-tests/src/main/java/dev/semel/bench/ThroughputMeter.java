package dev.semel.bench;

import java.io.IOException;
import java.util.Set;

/**
 * Times an engine on a backlog, by the offsets that its group commits.
 *
 * <p>The measured span runs from one commit to another, with the exact count at each. It begins
 * after the warm-up and ends shortly before the input does, so the engine is in the same state at
 * both ends. Timing to the very last record would credit a pipelined engine with the work it had in
 * flight at the start, and charge another for the wait until its last commit falls due.
 */
final class ThroughputMeter implements Meter {
  private static final double END_SHARE = 0.95;
  private static final long SHORTEST_PAUSE_MS = 10;
  private static final long LONGEST_PAUSE_MS = 250;

  private final Input input;
  private final double warmUpShare;
  private boolean written;

  ThroughputMeter(Input input, double warmUpShare) {
    this.input = input;
    this.warmUpShare = warmUpShare;
  }

  @Override
  public Input input() {
    return input;
  }

  @Override
  public void prepare(Broker broker) throws BenchException, IOException, InterruptedException {
    broker.keepOnly(written ? Set.of(Job.INPUT) : Set.of());
    if (!written) {
      broker.create(Job.INPUT);
      try (Feeder feeder = new Feeder(broker, input, Tuning.PRODUCER)) {
        for (int index = 0; index < input.records(); index++) {
          feeder.send(index);
        }
      }
      broker.sync(Job.INPUT);
      written = true;
    }
    broker.create(Job.OUTPUT);
  }

  @Override
  public void measure(Run run) throws BenchException, IOException, InterruptedException {
    run.awaitCommitted(1);
    Mark first = run.mark(run.committed());
    Mark start = markCommit(run, first, Math.round(warmUpShare * input.records()));
    Mark end = markCommit(run, start, Math.round(END_SHARE * input.records()));
    if (end.records() == start.records()) {
      throw new BenchException("The input ended within the warm-up. It is too short to time.");
    }
    run.report(end.since(start));
    run.awaitCommitted(input.records());
    run.stop();
    try (var reader = run.broker().reader(Job.OUTPUT)) {
      run.checkToEnd(reader);
    }
  }

  /**
   * Marks the first commit at or past {@code target} that is seen as it happens. To spare the CPU,
   * it looks often only when the pace since {@code earlier} says that the target is near.
   */
  private Mark markCommit(Run run, Mark earlier, long target)
      throws BenchException, InterruptedException {
    long seen = earlier.records();
    long pauseMs = LONGEST_PAUSE_MS;
    while (true) {
      Thread.sleep(pauseMs);
      long committed = run.committed();
      boolean justNow = committed > seen && pauseMs == SHORTEST_PAUSE_MS;
      if (committed >= input.records() || (committed >= target && justNow)) {
        return run.mark(committed);
      }
      seen = committed;
      double msPerRecord =
          (System.nanoTime() - earlier.nanos()) / 1e6 / Math.max(1, seen - earlier.records());
      long remainingMs = Math.round((target - seen) * msPerRecord);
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
