package dev.semel.bench.job;

import dev.semel.bench.engine.Engine;
import dev.semel.bench.engine.Tuning;
import dev.semel.bench.input.Input;
import dev.semel.bench.meter.ClusterMeter;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.ThroughputMeter;
import java.util.List;
import java.util.Map;

/** The copy on Semel alone, to an output or a broker that is hard to write to. */
public final class AwkwardCopyJob extends CopyJob {
  /** What is in the way. */
  public enum Kind {
    USUAL("usual"),
    WIDE("300-partitions"),
    SMALL_BATCHES("20kb-batches"),
    QUOTA("quota");

    private final String label;

    Kind(String label) {
      this.label = label;
    }
  }

  private static final double QUOTA_BYTES_PER_SECOND = 200_000;

  private final Kind kind;

  public AwkwardCopyJob(Kind kind) {
    this.kind = kind;
  }

  @Override
  public String name() {
    return "copy-" + kind.label;
  }

  @Override
  public Meter meter(Length length) {
    // Under the quota it is 40 MB, and the warm-up takes the burst that the broker lets through.
    ThroughputMeter meter =
        kind == Kind.QUOTA
            ? new ThroughputMeter(this, new Input(length.choose(120_000, 360_000), 10_000), 0.3)
            : (ThroughputMeter) super.meter(length);
    return new ClusterMeter(
        meter,
        kind == Kind.WIDE ? 300 : Tuning.PARTITIONS,
        kind == Kind.SMALL_BATCHES ? Map.of("max.message.bytes", "20000") : Map.of(),
        kind == Kind.QUOTA ? QUOTA_BYTES_PER_SECOND : null);
  }

  @Override
  public List<Engine> engines(Length length) {
    return List.of(Engine.SEMEL);
  }
}
