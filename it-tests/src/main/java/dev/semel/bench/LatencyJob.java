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
    return new LatencyMeter(
        ACCOUNTS,
        RECORDS_PER_SECOND,
        /* burstRecords= */ length.choose(200_000, 600_000),
        /* warmUpSeconds= */ length.choose(4, 7),
        /* measuredSeconds= */ length.choose(5, 12));
  }
}
