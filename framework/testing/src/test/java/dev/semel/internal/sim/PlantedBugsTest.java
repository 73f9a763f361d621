package dev.semel.internal.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import java.nio.file.Path;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Shows that the simulator can fail: each bug, planted in a copy of the code, must be caught. */
@Tag("slow")
@Execution(ExecutionMode.CONCURRENT)
class PlantedBugsTest {
  /** As many as {@link SeedsTest} runs, so the usual build would catch each of these. */
  private static final int SEEDS = 1_000;

  @TempDir Path scratch;

  static Stream<Arguments> bugs() {
    return Stream.of(
        bug(
            "the store is written before the commit",
            "CommitLoop",
            "useStore(part.tenure(), () -> feed.apply(part.changes()));",
            "",
            "writer.send(part.outputs());",
            "if (feed != null) { useStore(part.tenure(), () -> feed.apply(part.changes())); } writer.send(part.outputs());"),
        bug(
            "a transaction holds no offsets",
            "CommitLoop",
            "beginWithOffsets(begin.offsets(),",
            "beginWithOffsets(Map.of(),"),
        bug(
            "a lost task's work is sent with fresh group metadata",
            "CommitMachine",
            "voided.contains(part.tenure()) || !holds(part.tenure())",
            "voided.contains(part.tenure())",
            "drop(part -> Outcome.of(part, committed) == Outcome.OVERTAKEN);",
            "drop(part -> holds(part.tenure()) && Outcome.of(part, committed) == Outcome.OVERTAKEN);"),
        bug(
            "a commit that threw is taken for aborted",
            "CommitMachine",
            "enter(inDoubt ? Phase.READING_STAMPS : Phase.IDLE)",
            "enter(Phase.IDLE)"),
        bug(
            "a commit that threw is taken for committed",
            "CommitMachine",
            "outcomes.contains(Outcome.NOT_COMMITTED)",
            "false"),
        // The choice of end is made in the real admin client, so the model stands in for it.
        bug(
            "a restore reads only to the last stable offset",
            "ModelCluster",
            "kafka.log(partition).highWatermark()",
            "kafka.log(partition).lastStableOffset()"),
        bug(
            "a new owner does not wait for pending offsets",
            "RestoreLoop",
            "cluster.stableOffsets(inputsOf(ready));",
            "new HashMap<>(); var last = cluster.lastOffsets(inputsOf(ready));"
                + " inputsOf(ready).forEach(p -> stable.put(p, Optional.ofNullable(last.get(p))));"),
        bug(
            "an old store is trusted although it may have missed tombstones",
            "Restore",
            "clock.millis() - at.caughtUpMillis() >= changelog.tombstoneMillis()",
            "false"),
        bug(
            "a running standby goes on after it may have missed tombstones",
            "Restore",
            "if (mayMissTombstones()) { rebuilds++;",
            "if (false) { rebuilds++;"),
        bug(
            "an evicted worker runs on its successor's state",
            "RestoreLoop",
            "restore.changedStore()",
            "false"),
        bug("standbys read nothing", "StandbyLoop", "standby.accept(batch)", "{}"),
        bug(
            "the group takes offsets of any generation",
            "Group",
            "claim.generationId() < 0 && claim.memberId().isEmpty()",
            "claim.generationId() >= -1"),
        bug(
            "a change leaves the cache before the store has it",
            "StateCache",
            "cell.touched || cell.scannable || cell.changedInEpoch > appliedEpoch",
            "cell.touched || cell.scannable"));
  }

  static Stream<Arguments> bugsInTime() {
    return Stream.of(
        bug(
            "a watermark is told before the entries below it have fired",
            "Audience",
            "sender.task().timers.firstPendingFor(sender)",
            "TimerQueue.NEVER"),
        bug(
            "a source's watermark is lost with its worker",
            "TaskTime",
            "Stamp.timeOf(start.committed().get(new TopicPartition(topic, number)))",
            "environment.plan().isShuffle(topic) || closes() ? Stamp.timeOf(start.committed().get(new TopicPartition(topic, number))) : TimeStatus.NONE"),
        bug(
            "a shuffle goes by its fastest sender",
            "UpstreamWatermarks",
            "TimeStatus.at(all.watermark())",
            "TimeStatus.at(watermark)"),
        bug(
            "a promise counts before the records that it covers are read",
            "Promise",
            "heard >= toldSince.getOrDefault(partition, toldAll)",
            "true"),
        bug(
            "a shuffle counts as drained before it is",
            "WatermarkWork",
            "offset() >= row.end()",
            "offset() >= 0"),
        bug(
            "a new owner starts a pack at its first row",
            "StartPositions",
            "Position position = Stamp.positionOf(offset)",
            "Position position = Position.of(offset)"),
        bug(
            "the watermark does not wait for calls",
            "PendingRecords",
            "waiter.hold != Segment.NO_HOLD",
            "false"),
        bug(
            "a window's call is made before its commit",
            "CallStep",
            "waiter.onceCommitted()",
            "waiter"),
        bug(
            "timers are not stored",
            "TimerService",
            "inEventTime.forEach(stepTimers -> stepTimers.timerQueue.store());",
            "",
            "onWallClock.forEach(stepTimers -> stepTimers.timerQueue.store());",
            ""),
        bug(
            "a join forgets a record that can still be met",
            "RecordLog",
            "+ buckets.retention()",
            ""),
        bug(
            "a join does not look in its buckets",
            "RecordLog",
            "latestInBuckets >= Math.max(start, earliest)",
            "false"));
  }

  @ParameterizedTest
  @MethodSource("bugsInTime")
  void isCaughtInEventTime(String className, List<String> edits) throws Exception {
    assertCaught(TimeScenario.class, className, edits, SEEDS / 5);
  }

  static Stream<Arguments> bugsInFailures() {
    return Stream.of(
        bug("a failed record's outputs stay", "TaskSink", "outputs.rollBack();", ""),
        bug(
            "a change in place survives a rollback",
            "StateCache",
            "cell.value = null; cell.untouch();",
            "cell.untouch();"),
        bug("a changed result is replayed", "Turn", "result == null ||", "true ||"),
        bug(
            "a record overtakes one that waits for its retry",
            "Source",
            "pendingRecords.anyRetrying()",
            "false"),
        bug(
            "an answered call stays in state",
            "PendingCells",
            "cells.at(NO_KEY, waiter.slot).set(null);",
            ""),
        bug(
            "two calls of one record share a key",
            "CallStep",
            "ordinals.merge(parent, 1, Integer::sum)",
            "1"),
        bug(
            "a new owner forgets which redrives are done",
            "RedriveInput",
            "start.redriven()",
            "0"));
  }

  @ParameterizedTest
  @MethodSource("bugsInFailures")
  void isCaughtAmongFailures(String className, List<String> edits) throws Exception {
    assertCaught(FailureScenario.class, className, edits, SEEDS / 5);
  }

  static Stream<Arguments> bugsInSinks() {
    return Stream.of(
        bug(
            "a writer goes on although the offset is not where it was",
            "OutboxTask",
            "!database.begin(id, position, slice.to())",
            "!database.begin(id, position, slice.to()) && false"),
        bug(
            "the fence compares the offset with itself",
            "OutboxTask",
            "database.begin(id, position,",
            "database.begin(id, database.position(id),"),
        bug(
            "an idle task never looks at its offset",
            "OutboxTask",
            "position.equals(database.position(id))",
            "true"),
        bug(
            "a pack is written again from its first row",
            "OutboxTask",
            "new Backlog(at)",
            "new Backlog(Position.at(at.offset()))"),
        bug(
            "written rows leave the outbox at once",
            "Shuffles",
            "outbox.sink().keep().toMillis()",
            "0"));
  }

  @ParameterizedTest
  @MethodSource("bugsInSinks")
  void isCaughtInASink(String className, List<String> edits) throws Exception {
    assertCaught(SinkScenario.class, className, edits, SEEDS / 5);
  }

  private static Arguments bug(String name, String className, String... edits) {
    return argumentSet(name, className, List.of(edits));
  }

  @ParameterizedTest
  @MethodSource("bugs")
  void isCaught(String className, List<String> edits) throws Exception {
    assertCaught(Scenario.class, className, edits, SEEDS);
  }

  @Test
  void aHandOverWithoutAFenceIsCaught() throws Exception {
    assertCaught(HandOverScenario.class, "PollLoop", List.of("fenceOwnWriter();", ""), SEEDS / 50);
  }

  @Test
  void aHarmlessEditIsNot() throws Exception {
    assertThat(
            firstFailure(
                Scenario.class,
                "CommitMachine",
                List.of("FIRST_WAIT_MILLIS = 5", "FIRST_WAIT_MILLIS = 6"),
                20))
        .isNull();
  }

  private void assertCaught(
      Class<? extends LongConsumer> type, String className, List<String> edits, int seeds)
      throws Exception {
    assertThat(firstFailure(type, className, edits, seeds))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("with the seed");
  }

  private Throwable firstFailure(
      Class<? extends LongConsumer> type, String className, List<String> edits, int seeds)
      throws Exception {
    try (Mutant mutant = new Mutant(scratch, className, edits)) {
      LongConsumer scenario = mutant.scenario(type);
      Throwable failure = catchThrowable(() -> LongStream.rangeClosed(1, seeds).forEach(scenario));
      if (failure != null) {
        System.out.println(
            edits.get(0)
                + " -> "
                + failure
                    .getMessage()
                    .lines()
                    .filter(line -> line.startsWith("Simulation"))
                    .toList());
      }
      return failure;
    }
  }
}
