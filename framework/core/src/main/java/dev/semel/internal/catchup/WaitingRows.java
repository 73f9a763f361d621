package dev.semel.internal.catchup;

import dev.semel.Origin;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.operator.Waiter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * Tells how far a task's inputs have come through the calls and retries on their way to a table.
 *
 * <p>What a join or a group has made has no offset, and under steady input some of it always waits.
 * So those are followed in rounds. A round notes the inputs' positions, and then waits for the
 * waiters of one step after another.
 */
public final class WaitingRows {
  private final PendingRecords pending;
  private final IntPredicate feedsTable;

  /** For each input, the offset below which no record has a waiter without an offset. */
  private Map<TopicPartition, Long> finished;

  private Map<TopicPartition, Long> round;
  private int step = Integer.MAX_VALUE;
  private Set<Waiter> awaited = Set.of();
  private boolean any;

  /** How often the marks had drained when the awaited were gone, or -1. */
  private long drainsBefore = -1;

  public WaitingRows(
      PendingRecords pending, IntPredicate feedsTable, Map<TopicPartition, Long> finished) {
    this.pending = pending;
    this.feedsTable = feedsTable;
    this.finished = finished;
    this.round = finished;
  }

  /**
   * Follows a cut.
   *
   * @param marked the offsets below which no record had a mark, when there last was none
   * @param drains grows whenever the task is found without marks
   */
  public void review(Map<TopicPartition, Long> marked, boolean marksLeft, long drains) {
    Map<TopicPartition, Long> made = new HashMap<>(marked);
    made.replaceAll((input, offset) -> Math.min(offset, offsetsOf(input).min().orElse(offset)));
    List<Waiter> waiters =
        waiters().filter(waiter -> waiter.pendingRecord.origin() == null).toList();
    any = marksLeft || !waiters.isEmpty();
    if (!any) {
      finished = made;
      round = made;
      drainsBefore = -1;
    }
    while (any && waiters.stream().noneMatch(awaited::contains)) {
      // What the awaited have passed on may be among the marks.
      if (marksLeft && (drainsBefore < 0 || drainsBefore == drains)) {
        drainsBefore = drains;
        return;
      }
      drainsBefore = -1;
      step =
          waiters.stream()
              .mapToInt(waiter -> waiter.segment.step())
              .filter(later -> later > step)
              .min()
              .orElse(-1);
      if (step < 0) {
        finished = round;
        round = made;
      }
      awaited =
          waiters.stream()
              .filter(waiter -> waiter.segment.step() == step)
              .collect(Collectors.toSet());
    }
  }

  private Stream<Waiter> waiters() {
    return pending.all().filter(waiter -> feedsTable.test(waiter.segment.step()));
  }

  /** Returns the least offset of an input whose record may still wait, if there is one. */
  public OptionalLong unfinished(TopicPartition input) {
    return LongStream.concat(
            any ? LongStream.of(finished.getOrDefault(input, 0L)) : LongStream.empty(),
            offsetsOf(input))
        .min();
  }

  private LongStream offsetsOf(TopicPartition input) {
    return waiters()
        .flatMap(waiter -> Stream.ofNullable(waiter.pendingRecord.origin()))
        .filter(origin -> origin.topic().equals(input.topic()))
        .mapToLong(Origin::offset);
  }
}
