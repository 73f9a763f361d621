package dev.semel.bench.report;

import java.util.Locale;

/** What a run measures. A figure's name in lower case is its field in the results file. */
public enum Figure {
  RECORDS_PER_SECOND,
  /** Counts the engine's process alone, with its compiler, collector and native threads. */
  RECORDS_PER_CPU_SECOND,
  MEASURED_SECONDS,
  /**
   * From the first commit to the end of the measured span. It gives no credit for reading ahead.
   */
  RECORDS_PER_SECOND_WITH_WARM_UP,
  /** Over the measured span, whatever input was read in it. */
  RESULTS_PER_SECOND,
  /** The cores that the broker kept busy over the measured span. */
  BROKER_CORES,
  /** The cores that the measuring itself kept busy. */
  DRIVER_CORES,
  /** The committed keys and values, as a share of the bytes that a quota allows. */
  SHARE_OF_QUOTA,
  OFFERED_PER_SECOND,
  LATENCY_P50_MS,
  LATENCY_P99_MS,
  LATENCY_P999_MS,
  LATENCY_MAX_MS,

  /** From the kill. The two rates are then of keys. */
  RECOVERY_SECONDS,

  /** The part of a recovery that follows the group noticing the death. */
  TAKEOVER_SECONDS,
  /** The part of a recovery until there is output on any partition. */
  FIRST_OUTPUT_SECONDS,
  /** The time in which the state was first computed from the input. */
  LOAD_SECONDS,
  /**
   * What the snapshot thread has used, as a share of the CPU time of the whole process until its
   * kill.
   */
  SNAPSHOT_SHARE_OF_CPU,
  SNAPSHOT_CPU_SECONDS,
  /** The command alone. */
  RESCALE_SECONDS,
  OUTPUT_RECORDS,
  /** From the first commit until the whole input is done, warm-up included. */
  WHOLE_SECONDS,
  /** Of the state directory, looked at twice a second. */
  PEAK_DISK_BYTES,
  PEAK_RSS_BYTES,
  PEAK_HEAP_AFTER_GC_BYTES,
  LIVE_HEAP_AT_END_BYTES;

  String field() {
    return name().toLowerCase(Locale.ROOT);
  }
}
