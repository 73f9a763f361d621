package dev.semel.bench.job;

import dev.semel.bench.engine.Engine;
import dev.semel.bench.engine.StreamsRocksDb;
import dev.semel.bench.engine.Tuning;
import dev.semel.bench.input.Input;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.ThroughputMeter;
import java.util.HashMap;
import java.util.Map;

/** The aggregate in a small memory budget, which the state of 400,000 keys just fits. */
public final class SpillingAggregateJob extends LargeAggregateJob {
  private static final long MEMORY_BYTES = 48L << 20;

  private final int keys;

  public SpillingAggregateJob(int keys) {
    this.keys = keys;
  }

  @Override
  public String name() {
    return "keys-" + keys / 1_000 + "k";
  }

  @Override
  public Meter meter(Length length) {
    int warmUp = Math.max(keys, 2_000_000);
    int records = warmUp + length.choose(600_000, 2_000_000);
    return new ThroughputMeter(this, new Input(records, keys), (double) warmUp / records);
  }

  @Override
  public Map<String, String> settings() {
    return Map.of(Tuning.STATE_MEMORY, String.valueOf(MEMORY_BYTES));
  }

  @Override
  public Map<String, String> streamsSettings() {
    Map<String, String> settings = new HashMap<>(super.streamsSettings());
    settings.put(Engine.KAFKA_STREAMS.threadsSetting(), "2");
    settings.put(StreamsRocksDb.SPILLING, "true");
    return settings;
  }
}
