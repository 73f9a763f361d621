package dev.semel.bench.job;

import dev.semel.bench.engine.Engine;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.RecoveryMeter;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The aggregate over a million keys, killed under a steady load. */
public final class RecoveryJob extends LargeAggregateJob {
  /** What takes over from the killed process. */
  public enum Kind {
    /** A restart on the same disk. */
    KEPT,
    /** The same, with an archive of its classes from an earlier run. */
    ARCHIVED,
    /** A restart on an empty disk. */
    LOST,
    /** The same, where Semel has snapshots. */
    SNAPSHOT,
    /** A second instance that has kept standbys. The first stays down. */
    STANDBY
  }

  private static final int KEYS = 1_000_000;
  private static final int RECORDS_PER_SECOND = 10_000;

  private final Kind kind;

  public RecoveryJob(Kind kind) {
    this.kind = kind;
  }

  @Override
  public String name() {
    return "recovery-" + kind.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public Meter meter(Length length) {
    return new RecoveryMeter(
        this, kind, KEYS, RECORDS_PER_SECOND, length.choose(5, 15), Duration.ofMinutes(2));
  }

  @Override
  public Map<String, String> settings() {
    return settingsOf(kind);
  }

  static Map<String, String> settingsOf(Kind kind) {
    Map<String, String> settings = new HashMap<>();
    settings.put("group.instance.id", "first");
    // Kafka Streams waits this out if the dead process has taken its transactional id with it.
    settings.put("transaction.timeout.ms", "5000");
    settings.put("heartbeat.interval.ms", "200");
    // A restart must come within the session. Only without one is it worth keeping that short.
    settings.put("session.timeout.ms", kind == Kind.STANDBY ? "6000" : "45000");
    settings.put("num.standby.replicas", kind == Kind.STANDBY ? "1" : "0");
    return settings;
  }

  @Override
  public Map<String, String> streamsSettings() {
    return forRestores(super.streamsSettings());
  }

  /** Adds what makes the restores of Kafka Streams quicker. */
  static Map<String, String> forRestores(Map<String, String> usual) {
    Map<String, String> settings = new HashMap<>(usual);
    settings.put("restore.consumer.max.poll.records", "10000");
    settings.put("restore.consumer.fetch.max.wait.ms", "20");
    // Its threads look for restored tasks between polls.
    settings.put("poll.ms", "20");
    return settings;
  }

  @Override
  public List<Engine> engines(Length length) {
    if (kind == Kind.ARCHIVED && length == Length.QUICK) {
      return List.of();
    }
    return kind == Kind.STANDBY && length == Length.QUICK
        ? List.of(Engine.SEMEL)
        : super.engines(length);
  }
}
