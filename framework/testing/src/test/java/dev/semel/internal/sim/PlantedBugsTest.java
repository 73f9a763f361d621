package dev.semel.internal.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import java.nio.file.Path;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Shows that the simulator can fail: each bug, planted in a copy of the code, must be caught. */
class PlantedBugsTest {
  private static final String CORE = "framework/core/src/main/java/dev/semel/internal/";

  /** As many as {@link SeedsTest} runs, so the usual build would catch each of these. */
  private static final int SEEDS = 1_000;

  @TempDir Path scratch;

  static Stream<Arguments> bugs() {
    return Stream.of(
        bug(
            "the store is written before the commit",
            CORE + "runtime/CommitLoop.java",
            "useStore(part.tenure(), () -> feed.apply(part.changes()));",
            "",
            "writer.send(part.outputs());",
            "if (feed != null) { useStore(part.tenure(), () -> feed.apply(part.changes())); } writer.send(part.outputs());"),
        bug(
            "a transaction holds no offsets",
            CORE + "runtime/CommitLoop.java",
            "beginWithOffsets(begin.offsets(),",
            "beginWithOffsets(Map.of(),"),
        bug(
            "a lost task's work is sent with fresh group metadata",
            CORE + "commit/CommitMachine.java",
            "voided.contains(part.tenure()) || !holds(part.tenure())",
            "voided.contains(part.tenure())",
            "drop(part -> Outcome.of(part, committed) == Outcome.OVERTAKEN);",
            "drop(part -> holds(part.tenure()) && Outcome.of(part, committed) == Outcome.OVERTAKEN);"),
        bug(
            "a commit that threw is taken for aborted",
            CORE + "commit/CommitMachine.java",
            "enter(inDoubt ? Phase.READING_STAMPS : Phase.IDLE)",
            "enter(Phase.IDLE)"),
        bug(
            "a commit that threw is taken for committed",
            CORE + "commit/CommitMachine.java",
            "outcomes.contains(Outcome.NOT_COMMITTED)",
            "false"),
        // The choice of end is made in the real admin client, so the model stands in for it.
        bug(
            "a restore reads only to the last stable offset",
            "framework/testing/src/main/java/dev/semel/internal/sim/kafka/ModelCluster.java",
            "kafka.log(partition).highWatermark()",
            "kafka.log(partition).lastStableOffset()"),
        bug(
            "a new owner does not wait for pending offsets",
            CORE + "runtime/RestoreLoop.java",
            "cluster.stableOffsets(inputsOf(ready));",
            "new HashMap<>(); var last = cluster.lastOffsets(inputsOf(ready));"
                + " inputsOf(ready).forEach(p -> stable.put(p, Optional.ofNullable(last.get(p))));"),
        bug(
            "an old store is trusted although it may have missed tombstones",
            CORE + "runtime/Restore.java",
            "clock.millis() - at.caughtUpMillis() >= changelog.tombstoneMillis()",
            "false"),
        bug(
            "a running standby goes on after it may have missed tombstones",
            CORE + "runtime/Restore.java",
            "if (mayMissTombstones()) { rebuilds++;",
            "if (false) { rebuilds++;"),
        bug(
            "an evicted worker runs on its successor's state",
            CORE + "runtime/RestoreLoop.java",
            "restore.changedStore()",
            "false"),
        bug(
            "standbys read nothing",
            CORE + "runtime/StandbyLoop.java",
            "standby.accept(batch)",
            "{}"),
        bug(
            "the group takes offsets of any generation",
            "framework/testing/src/main/java/dev/semel/internal/sim/kafka/Group.java",
            "claim.generationId() < 0 && claim.memberId().isEmpty()",
            "claim.generationId() >= -1"),
        bug(
            "a change leaves the cache before the store has it",
            CORE + "state/StateCache.java",
            "cell.touched || cell.scannable || cell.changedInEpoch > appliedEpoch",
            "cell.touched || cell.scannable"));
  }

  static Stream<Arguments> bugsInTime() {
    return Stream.of(
        bug(
            "a watermark is told before the entries below it have fired",
            CORE + "shuffle/Announcer.java",
            "sender.shop().alarms.firstPendingFor(sender)",
            "Agenda.NEVER"),
        bug(
            "a source's watermark is lost with its worker",
            CORE + "runtime/TaskTime.java",
            "Stamp.timeOf(start.committed().get(new TopicPartition(topic, number)))",
            "environment.plan().isShuffle(topic) || closes() ? Stamp.timeOf(start.committed().get(new TopicPartition(topic, number))) : TimeStatus.NONE"),
        bug(
            "a shuffle goes by its fastest sender",
            CORE + "shuffle/Lanes.java",
            "TimeStatus.at(all.watermark())",
            "TimeStatus.at(watermark)"),
        bug(
            "the watermark does not wait for calls",
            CORE + "operator/WaitingRoom.java",
            "waiter.hold != Segment.NO_HOLD",
            "false"),
        bug(
            "a window's call is made before its commit",
            CORE + "async/CallStep.java",
            "waiter.onceCommitted()",
            "waiter"),
        bug("timers are not stored", CORE + "plan/Chain.java", "alarms.store();", ""),
        bug(
            "a join forgets a record that can still be met",
            CORE + "time/RecordLog.java",
            "+ buckets.retention()",
            ""),
        bug(
            "a join does not look in its buckets",
            CORE + "time/RecordLog.java",
            "latestInBuckets >= Math.max(start, earliest)",
            "false"));
  }

  @ParameterizedTest
  @MethodSource("bugsInTime")
  void isCaughtInEventTime(String file, List<String> edits) throws Exception {
    assertCaught(TimeScenario.class, file, edits, SEEDS / 5);
  }

  static Stream<Arguments> bugsInFailures() {
    return Stream.of(
        bug(
            "a failed record's outputs stay",
            CORE + "runtime/OpenEpoch.java",
            "sink.rollBack();",
            ""),
        bug(
            "a change in place survives a rollback",
            CORE + "state/StateCache.java",
            "cell.value = null; cell.untouch();",
            "cell.untouch();"),
        bug(
            "a changed result is replayed",
            CORE + "operator/Turn.java",
            "result == null ||",
            "true ||"),
        bug(
            "a record overtakes one that waits for its retry",
            CORE + "operator/Source.java",
            "room.anyRetrying()",
            "false"),
        bug(
            "an answered call stays in state",
            CORE + "operator/WaitingCells.java",
            "cells.at(NO_KEY, waiter.slot).set(null);",
            ""),
        bug(
            "two calls of one record share a key",
            CORE + "async/CallStep.java",
            "ordinals.merge(parent, 1, Integer::sum)",
            "1"),
        bug(
            "a new owner forgets which redrives are done",
            CORE + "runtime/RedriveCursor.java",
            "start.greatest(Stamp::redriven)",
            "0"));
  }

  @ParameterizedTest
  @MethodSource("bugsInFailures")
  void isCaughtAmongFailures(String file, List<String> edits) throws Exception {
    assertCaught(FailureScenario.class, file, edits, SEEDS / 5);
  }

  private static Arguments bug(String name, String file, String... edits) {
    return argumentSet(name, file, List.of(edits));
  }

  @ParameterizedTest
  @MethodSource("bugs")
  void isCaught(String file, List<String> edits) throws Exception {
    assertCaught(Scenario.class, file, edits, SEEDS);
  }

  @Test
  void aHandOverWithoutAFenceIsCaught() throws Exception {
    assertCaught(
        HandOverScenario.class,
        CORE + "runtime/PollLoop.java",
        List.of("fenceOwnWriter();", ""),
        SEEDS / 50);
  }

  @Test
  void aHarmlessEditIsNot() throws Exception {
    assertThat(
            firstFailure(
                Scenario.class,
                CORE + "commit/CommitMachine.java",
                List.of("FIRST_WAIT_MILLIS = 5", "FIRST_WAIT_MILLIS = 6"),
                20))
        .isNull();
  }

  private void assertCaught(
      Class<? extends LongConsumer> type, String file, List<String> edits, int seeds)
      throws Exception {
    assertThat(firstFailure(type, file, edits, seeds))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("with the seed");
  }

  private Throwable firstFailure(
      Class<? extends LongConsumer> type, String file, List<String> edits, int seeds)
      throws Exception {
    try (Mutant mutant = new Mutant(scratch, file, edits)) {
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
