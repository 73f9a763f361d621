package dev.semel.internal.catchup;

import dev.semel.Origin;
import dev.semel.internal.model.Position;
import dev.semel.internal.operator.Waiter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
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
  /**
   * The positions of a task's inputs when it last had no mark left.
   *
   * @param serial grows each time that it is found so
   */
  public record Marked(Map<TopicPartition, Long> offsets, long serial) {
    public static Marked upTo(Map<TopicPartition, Position> positions, long serial) {
      Map<TopicPartition, Long> offsets = new HashMap<>();
      positions.forEach((input, position) -> offsets.put(input, position.offset()));
      return new Marked(offsets, serial);
    }

    public long before(TopicPartition input) {
      return offsets.getOrDefault(input, 0L);
    }
  }

  private final IntPredicate feedsTable;

  /** For each input, the offset below which no record has a waiter without an offset. */
  private Map<TopicPartition, Long> finished;

  /** By topic, the least offset of a waiter. */
  private Map<String, Long> firstWaiting = Map.of();

  private Map<TopicPartition, Long> round;
  private int step = Integer.MAX_VALUE;
  private Set<Waiter> awaited = Set.of();
  private boolean any;

  /** The serial of the marks when the awaited were gone, or -1. */
  private long serialBefore = -1;

  public WaitingRows(IntPredicate feedsTable, Map<TopicPartition, Long> finished) {
    this.feedsTable = feedsTable;
    this.finished = finished;
    this.round = finished;
  }

  /** Takes all of the task's waiters. */
  public void review(List<Waiter> all, Marked marked, boolean marksLeft) {
    List<Waiter> waiters = new ArrayList<>();
    firstWaiting = new HashMap<>();
    for (Waiter waiter : all) {
      Origin origin = waiter.pendingRecord.origin();
      if (feedsTable.test(waiter.segment.step())) {
        if (origin == null) {
          waiters.add(waiter);
        } else {
          firstWaiting.merge(origin.topic(), origin.offset(), Math::min);
        }
      }
    }
    Map<TopicPartition, Long> made = new HashMap<>(marked.offsets);
    made.replaceAll(
        (input, offset) -> Math.min(offset, firstWaiting.getOrDefault(input.topic(), offset)));
    any = marksLeft || !waiters.isEmpty();
    if (!any) {
      finished = made;
      round = made;
      serialBefore = -1;
    }
    while (any && waiters.stream().noneMatch(awaited::contains)) {
      // What the awaited have passed on may be among the marks.
      if (marksLeft && (serialBefore < 0 || serialBefore == marked.serial)) {
        serialBefore = marked.serial;
        return;
      }
      serialBefore = -1;
      awaitNextStep(waiters, made);
    }
  }

  private void awaitNextStep(List<Waiter> waiters, Map<TopicPartition, Long> made) {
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

  /** Returns the least offset of an input whose record may have waited at the last review. */
  public OptionalLong unfinished(TopicPartition input) {
    return Stream.concat(
            any ? Stream.of(finished.getOrDefault(input, 0L)) : Stream.empty(),
            Stream.ofNullable(firstWaiting.get(input.topic())))
        .mapToLong(offset -> offset)
        .min();
  }
}
