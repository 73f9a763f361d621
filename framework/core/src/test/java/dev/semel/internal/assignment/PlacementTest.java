package dev.semel.internal.assignment;

import static dev.semel.internal.assignment.PaperGroup.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class PlacementTest {
  private final PaperGroup group = new PaperGroup();

  private Map<String, Placement.Share> assign(Placement.Member... members) {
    return Placement.assign(List.of(members), group.counts::get);
  }

  @Test
  void anyHistoryOfJoinsAndLeavesEndsWholeTogetherAndEven() {
    for (int seed = 0; seed < 400; seed++) {
      try {
        runHistory(new Random(seed));
      } catch (AssertionError e) {
        throw new AssertionError("With the seed " + seed + ": " + e.getMessage(), e);
      }
    }
  }

  private static void runHistory(Random random) {
    PaperGroup group = new PaperGroup();
    group.replicas = random.nextInt(3);
    for (int s = random.nextInt(4); s >= 0; s--) {
      group.stage(
          1 + random.nextInt(12),
          random.nextBoolean() ? new String[] {"s" + s} : new String[] {"s" + s, "t" + s});
    }
    for (int event = 0; event < 12; event++) {
      String instance = "m" + random.nextInt(6);
      if (!group.leave(instance) || group.shares.isEmpty()) {
        group.join(instance, 1 + random.nextInt(2));
      }
      if (random.nextInt(4) == 0) {
        group.rebalance(); // The next event comes before anything is warm.
      } else {
        group.settle();
        checkSettled(group);
      }
    }
    assertThat(group.coldStarts).isZero();
  }

  private static void checkSettled(PaperGroup group) {
    long instances = group.shares.keySet().stream().map(PaperGroup::instanceOf).distinct().count();
    for (List<String> topics : group.stages) {
      assertThat(group.spread(topics.get(0)::equals)).isLessThanOrEqualTo(1);
      for (Placement.Share share : group.shares.values()) {
        assertThat(topics.stream().map(t -> numbers(share.partitions(), t)).distinct()).hasSize(1);
      }
      for (int task = 0; task < group.counts.get(topics.get(0)); task++) {
        assertThat(group.copiesOf(new TopicPartition(topics.get(0), task)))
            .doesNotHaveDuplicates()
            .hasSize((int) Math.min(instances, 1 + group.replicas));
      }
    }
    assertThat(group.spread(topic -> topic.startsWith("s"))).isLessThanOrEqualTo(1);
    int moves = group.moves;
    assertThat(group.settle()).isZero();
    assertThat(group.moves).isEqualTo(moves);
  }

  private void startHundredWorkers() {
    group.stage(1_000, "in");
    group.replicas = 1;
    IntStream.range(0, 100).forEach(i -> group.join("m" + i, 1));
    group.settle();
    assertThat(group.shares.values())
        .allSatisfy(
            share -> {
              assertThat(share.partitions()).hasSize(10);
              assertThat(share.standbys().kept()).hasSizeBetween(9, 11);
            });
  }

  @Test
  void aJoinMovesOnlyTheNewcomersShareAndOnlyOnceThatIsWarm() {
    startHundredWorkers();
    group.join("new", 1);

    group.rebalance();
    assertThat(group.moves).isZero();
    var awaited = group.shares.get("new/0").standbys().awaited();

    group.warmUp();
    group.rebalance();
    assertThat(group.moves).isEqualTo(9);
    assertThat(group.shares.get("new/0").partitions()).hasSize(9).isEqualTo(awaited);
    assertThat(group.spread(topic -> true)).isOne();
  }

  @Test
  void aDeadWorkersTasksGoToTheirStandbysAndNothingElseMoves() {
    startHundredWorkers();
    group.leave("m42");

    assertThat(group.settle()).isZero();
    assertThat(group.coldStarts).isZero();
    assertThat(group.moves).isZero();
    assertThat(group.spread(topic -> true)).isOne();
  }

  @Test
  void aRebalanceWithNoChangeMovesNoStandby() {
    startHundredWorkers();
    var before = group.shares;
    group.rebalance();
    before.forEach(
        (id, share) ->
            assertThat(group.shares.get(id).standbys().kept())
                .containsExactlyInAnyOrderElementsOf(share.standbys().kept()));
  }

  @Test
  void aTaskWhoseOwnerIsStillRestoringMovesAtOnce() {
    group.stage(4, "in");
    group.join("a", 1);
    group.rebalance();
    group.join("b", 1);
    group.rebalance();
    assertThat(group.shares.get("b/0").partitions()).hasSize(2);
  }

  @Test
  void anOwnerThatRestartsOnAnEmptyDiskLendsItsTasksToTheirStandbys() {
    group.stage(4, "in");
    group.replicas = 1;
    group.join("a", 1);
    group.join("b", 1);
    group.settle();

    group.instances.get("a").warm.clear();
    group.rebalance();
    assertThat(group.shares.get("a/0").partitions()).as("with its disk").hasSize(2);

    group.instances.get("a").stored.clear();
    group.rebalance();
    assertThat(group.shares.get("b/0").partitions()).as("without").hasSize(4);
    group.settle();
    assertThat(group.spread(topic -> true)).isZero();
  }

  @Test
  void aFreeTaskGoesWhereItsStateIs() {
    group.stage(4, "in");
    group.join("a", 1);
    group.join("b", 1);
    var stored = List.of(new TopicPartition("in", 1), new TopicPartition("in", 3));
    group.instances.get("b").stored.addAll(stored);
    group.rebalance();
    assertThat(group.shares.get("b/0").partitions()).isEqualTo(stored);
  }

  @Test
  void ofTwoClaimsTheHigherGenerationHolds() {
    group.stage(2, "in");
    var contested = List.of(new TopicPartition("in", 0));
    assertThat(
            assign(group.member("stale/0", contested, 3), group.member("z/0", contested, 4))
                .get("z/0")
                .partitions())
        .isEqualTo(contested);
    assertThat(
            assign(group.member("a/0", contested, 4), group.member("b/0", contested, 4)).values())
        .noneMatch(share -> share.partitions().containsAll(contested));
  }

  @Test
  void aTaskGoesOnlyToAMemberThatReadsAllItsTopics() {
    group.stage(2, "a");
    var said = group.member("older/0", List.of(), 1).subscription();
    var older = new Placement.Member("older/0", Set.of("a"), List.of(), 1, said);
    group.stages.clear();
    group.stage(2, "a", "b");
    var placed = assign(older, group.member("newer/0", List.of(), 1));
    assertThat(placed.get("older/0").partitions()).isEmpty();
    assertThat(placed.get("newer/0").partitions()).hasSize(4);
  }

  @Test
  void underTheRangeAssignorAWorkerKeepsWhatAnyOneDeathWouldBringIt() {
    List<String> members = List.of("c", "a", "b");
    assertThat(RangeForecast.of("a", members, 1, 1, 6).stream()).containsExactly(2);
    assertThat(RangeForecast.of("b", members, 1, 1, 6).stream()).containsExactly(0, 1, 4, 5);
    assertThat(RangeForecast.of("a", members, 1, 2, 6).stream()).containsExactly(2, 3, 4, 5);
    assertThat(RangeForecast.of("a", List.of("a", "a-worker1"), 2, 1, 6).stream()).isEmpty();
    assertThat(RangeForecast.of("gone", members, 1, 1, 6).stream()).isEmpty();
  }
}
