package dev.semel.generator;

import dev.semel.generator.steps.ReadStep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The input as its sources read it: each record with its event time and the watermark before it.
 */
public final class Log {
  /** {@code partition} names the topic too. */
  record Entry(
      Node source, String partition, Sent sent, long time, boolean undated, long watermark) {
    ReadStep read() {
      return (ReadStep) source.step();
    }
  }

  /** A greater move of a watermark needs confirming. */
  static final long JUMP = Duration.ofMinutes(10).toMillis();

  final List<Entry> entries = new ArrayList<>();

  /** A time that the watermark of every step has reached before the input is ended. */
  public final long horizon;

  Log(Case of, Layout layout) {
    Map<String, Long> greatest = new HashMap<>();
    for (Sent sent : of.input()) {
      Node source = of.node(sent.topic());
      ReadStep read = (ReadStep) source.step();
      String partition = sent.topic() + "-" + sent.partition(of.partitions());
      Long before = read.timed() ? greatest.get(partition) : null;
      boolean undated = sent.value() == null && read.clock() == ReadStep.Clock.FIELD;
      long time = undated && before != null ? before : sent.time();

      entries.add(
          new Entry(
              source,
              partition,
              sent,
              time,
              undated,
              before == null ? Item.ON_TIME : before - read.disorder()));
      if (!undated && !read.hasNoTime(source, sent.value())) {
        greatest.merge(partition, time, Math::max);
      }
    }
    entries.stream()
        .collect(Collectors.groupingBy(Entry::partition))
        .values()
        .forEach(Log::needJumpsConfirmed);
    long least = Integer.MAX_VALUE;
    for (Node node : of.nodes()) {
      if (node.step() instanceof ReadStep read && read.timed()) {
        for (int partition = 0; partition < of.partitions(); partition++) {
          long reached =
              greatest.getOrDefault(node.name() + "-" + partition, (long) Integer.MIN_VALUE);
          least = Math.min(least, reached - read.disorder());
        }
      }
    }
    horizon = least - layout.longestLag();
  }

  /**
   * A jump counts as far as the next record confirms it, or in full if that is slow to come. So
   * does a partition's first time, which matters only if tombstones came before it.
   */
  private static void needJumpsConfirmed(List<Entry> partition) {
    List<Entry> read =
        partition.stream()
            .filter(
                entry ->
                    entry.read().timed()
                        && !entry.read().hasNoTime(entry.source, entry.sent.value()))
            .toList();
    for (int i = 1; i + 1 < read.size(); i++) {
      Entry one = read.get(i);
      Entry next = read.get(i + 1);
      boolean first = one.watermark == Item.ON_TIME;
      if (!one.undated && (first || one.time - one.read().disorder() - JUMP > one.watermark)) {
        Unfit.unless(
            !next.undated && (first || next.time >= one.time), "each jump confirmed in full");
      }
    }
  }

  /** Returns whether all records of some topics were sent before any of the others. */
  public boolean sentBefore(Set<String> first, Set<String> then) {
    return entries.stream()
        .map(entry -> entry.sent().topic())
        .dropWhile(topic -> !then.contains(topic))
        .noneMatch(first::contains);
  }
}
