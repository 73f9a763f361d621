package dev.semel.bench;

/** The ledger, with the same settings, under a steady load far below its limit. */
final class LatencyJob extends LedgerJob {
  private static final int RECORDS_PER_SECOND = 5_000;

  @Override
  public String name() {
    return "latency";
  }

  @Override
  public Meter meter(Length length) {
    int seconds = length.choose(12, 30);
    return new LatencyMeter(
        new Input(seconds * RECORDS_PER_SECOND, ACCOUNTS), 0.5, RECORDS_PER_SECOND);
  }
}
