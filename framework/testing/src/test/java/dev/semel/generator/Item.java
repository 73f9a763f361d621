package dev.semel.generator;

/**
 * A record in the interpreter. Its times count from {@link Values#EPOCH}.
 *
 * @param watermark that of its source partition if it was behind it, and else {@link #ON_TIME}
 * @param strand records of one key have a promised order if, and only if, they share this
 * @param inStep whether it is promised which timers of a step fire before it
 */
public record Item(
    String key,
    String value,
    long time,
    long watermark,
    Labels labels,
    String strand,
    boolean inStep) {
  public static final long ON_TIME = Long.MIN_VALUE;

  /** Returns what a step passes on when a time has come. Such results of a key are in order. */
  public static Item fired(String step, String key, String value, long time) {
    return new Item(key, value, time, ON_TIME, Labels.NONE, step + ":" + key, true);
  }

  public boolean behind() {

    return watermark != ON_TIME;
  }

  /** Returns its time or, if it is behind, the watermark that it found. */
  public long arrival() {
    return behind() ? watermark : time;
  }

  public Item withKey(String now) {
    return new Item(now, value, time, watermark, labels, strand, inStep);
  }

  public Item withValue(String now) {
    return new Item(key, now, time, watermark, labels, strand, inStep);
  }

  public Item withLabels(Labels now) {
    return new Item(key, value, time, watermark, now, strand, inStep);
  }

  public Item withOrder(String newStrand, boolean nowInStep) {
    return new Item(key, value, time, watermark, labels, newStrand, nowInStep);
  }
}
