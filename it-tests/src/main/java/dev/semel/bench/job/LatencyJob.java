package dev.semel.bench.job;

import dev.semel.bench.engine.Engine;
import dev.semel.bench.engine.Tuning;
import dev.semel.bench.meter.LatencyMeter;
import dev.semel.bench.meter.Meter;
import java.util.List;
import java.util.Map;

/** The ledger, with the same settings, under a steady load. */
public final class LatencyJob extends LedgerJob {
  private final String name;
  private final int recordsPerSecond;
  private final List<Engine> engines;

  private LatencyJob(String name, int recordsPerSecond, List<Engine> engines) {
    this.name = name;
    this.recordsPerSecond = recordsPerSecond;
    this.engines = engines;
  }

  /** Far below any engine's limit. */
  public static LatencyJob light() {
    return new LatencyJob("latency", 5_000, List.of(Engine.KAFKA_STREAMS, Engine.SEMEL));
  }

  /** One point of the curve. */
  public static LatencyJob at(int thousandsPerSecond) {
    return new LatencyJob(
        "latency-" + thousandsPerSecond + "k", 1_000 * thousandsPerSecond, Engine.RIVALS);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Meter meter(Length length) {
    return new LatencyMeter(
        this,
        ACCOUNTS,
        recordsPerSecond,
        /* burstRecords= */ length.choose(200_000, 600_000),
        /* warmUpSeconds= */ length.choose(4, 7),
        /* measuredSeconds= */ length.choose(5, 12));
  }

  @Override
  public Map<String, String> streamsSettings() {
    return Map.of("num.stream.threads", "2");
  }

  /** Its output shows only at a checkpoint, so it gets the interval that the others commit at. */
  @Override
  public Map<String, String> flinkSettings() {
    return Map.of("execution.checkpointing.interval", Tuning.COMMIT_INTERVAL_MS + " ms");
  }

  @Override
  public List<Engine> engines(Length length) {
    return engines;
  }
}
