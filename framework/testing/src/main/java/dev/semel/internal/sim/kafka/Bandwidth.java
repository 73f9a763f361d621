package dev.semel.internal.sim.kafka;

import dev.semel.internal.sim.world.World;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * How fast each producer's records reach the cluster. A slow link delays every byte. A quota lets a
 * burst through at once, and delays what follows it. Neither gives an error.
 */
public final class Bandwidth {
  public static final double UNLIMITED = Double.POSITIVE_INFINITY;

  private final World world;

  /** By producer, when the quota will have covered all that it has sent. */
  private final Map<String, Long> coveredNanos = new HashMap<>();

  private double linkBytesPerSecond = UNLIMITED;
  private double quotaBytesPerSecond = UNLIMITED;
  private Duration latency = Duration.ZERO;
  private long sentBytes;

  Bandwidth(World world) {
    this.world = world;
  }

  /** {@code latency} is added to each commit, whatever its size. */
  public void setLink(double bytesPerSecond, Duration latency) {
    this.linkBytesPerSecond = bytesPerSecond;
    this.latency = latency;
  }

  private Duration longestTransaction = Duration.ofMinutes(15);

  /** Sets the broker's {@code transaction.max.timeout.ms}. */
  public void setLongestTransaction(Duration longest) {
    longestTransaction = longest;
  }

  Duration longestTransaction() {
    return longestTransaction;
  }

  public void setQuota(double bytesPerSecond) {
    quotaBytesPerSecond = bytesPerSecond;
    coveredNanos.clear();
  }

  /** Returns the bytes that producers have tried to send, whether or not they were committed. */
  public long sentBytes() {
    return sentBytes;
  }

  /** Returns how long a producer needs for these bytes. It sends no more after its timeout. */
  Duration timeFor(String producer, long bytes, Duration usualTimeout, Duration timeout) {
    sentBytes += bytes;
    long now = world.nanos();
    long burstNanos = usualTimeout.toNanos() / 2; // As with Kafka's defaults and Semel's.
    long covered =
        Math.max(now, coveredNanos.getOrDefault(producer, now))
            + (long) (bytes / quotaBytesPerSecond * 1e9);
    coveredNanos.put(producer, Math.min(covered, now + burstNanos + timeout.toNanos()));
    return latency.plusNanos(
        Math.max(covered - burstNanos - now, (long) (bytes / linkBytesPerSecond * 1e9)));
  }
}
