package dev.semel.bench.job;

import dev.semel.bench.engine.StreamsRocksDb;
import dev.semel.bench.engine.Tuning;
import dev.semel.bench.input.Input;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.ThroughputMeter;
import java.util.Map;
import org.apache.kafka.streams.StreamsConfig;

/**
 * The ledger, with ten times as many accounts as its memory budget holds. The warm-up opens them,
 * and the measured span revisits them.
 */
public final class LargeLedgerJob extends LedgerJob {
  private static final int KEYS = 3_600_000;
  private static final long MEMORY_BYTES = 50L << 20;

  @Override
  public String name() {
    return "ledger-large";
  }

  /** A quick run does not wait for a slow engine. */
  @Override
  public Meter meter(Length length) {
    int records = KEYS + length.choose(800_000, 2_400_000);
    ThroughputMeter meter =
        new ThroughputMeter(this, new Input(records, KEYS), (double) KEYS / records);
    return length == Length.FULL ? meter : meter.withPhasesOfAtMost(15);
  }

  @Override
  public Map<String, String> settings() {
    return Map.of(Tuning.STATE_MEMORY, String.valueOf(MEMORY_BYTES));
  }

  /** An account rarely comes twice in one commit, so RocksDB gets the whole budget. */
  @Override
  boolean cached() {
    return false;
  }

  @Override
  public Map<String, String> streamsSettings() {
    return Map.of(
        StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, "0", StreamsRocksDb.SPILLING, "true");
  }
}
