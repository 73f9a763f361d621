package dev.semel.internal.model;

import org.apache.kafka.common.utils.Utils;

/** Where a key goes. Shuffles and the state behind them depend on it, so it can never change. */
public final class Partitioning {
  private Partitioning() {}

  /** Returns the partition that Kafka's Java producer gives a key. */
  public static int of(byte[] key, int partitions) {
    return Utils.toPositive(Utils.murmur2(key)) % partitions;
  }
}
