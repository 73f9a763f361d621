package dev.semel.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class PlacementTest {
  private final Map<String, Integer> counts = new HashMap<>();
  private final List<List<String>> stages = new ArrayList<>();
  private Map<String, List<TopicPartition>> owned = new TreeMap<>();

  private void stage(int partitions, String... topics) {
    stages.add(List.of(topics));
    List.of(topics).forEach(topic -> counts.put(topic, partitions));
  }

  private Placement.Member member(
      String id, Collection<TopicPartition> claims, int generation, int... warm) {
    BitSet bits = new BitSet();
    IntStream.of(warm).forEach(bits::set);
    var preference =
        new Preference(
            stages.stream().map(topics -> new Preference.StageInputs(topics, bits)).toList());
    return new Placement.Member(
        id, counts.keySet(), claims, generation, Preference.decode(preference.encode()));
  }

  private Map<String, List<TopicPartition>> assign(Placement.Member... members) {
    return Placement.assign(List.of(members), counts::get);
  }

  /** Rebalances until all is placed, and returns how many partitions left a member that stayed. */
  private int settle() {
    int moved = 0;
    for (int round = 0; round < 4; round++) {
      var next =
          Placement.assign(
              owned.entrySet().stream().map(e -> member(e.getKey(), e.getValue(), 1)).toList(),
              counts::get);
      Map<TopicPartition, String> owners = new HashMap<>();
      owned.forEach((id, partitions) -> partitions.forEach(partition -> owners.put(partition, id)));
      next.forEach(
          (id, partitions) ->
              assertThat(partitions)
                  .as("granted while owned")
                  .allMatch(p -> owners.getOrDefault(p, id).equals(id)));
      int revoked =
          owned.keySet().stream()
              .mapToInt(
                  id -> (int) owned.get(id).stream().filter(p -> !next.get(id).contains(p)).count())
              .sum();
      owned = new TreeMap<>(next);
      if (revoked == 0) {
        return moved;
      }
      moved += revoked;
    }
    throw new AssertionError("The group does not settle.");
  }

  private int spread(Predicate<String> topics) {
    IntSummaryStatistics loads =
        owned.values().stream()
            .mapToInt(
                partitions -> (int) partitions.stream().filter(p -> topics.test(p.topic())).count())
            .summaryStatistics();
    return loads.getMax() - loads.getMin();
  }

  @Test
  void anyHistoryOfJoinsAndLeavesEndsWholeTogetherAndEven() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      counts.clear();
      stages.clear();
      owned = new TreeMap<>();
      for (int s = random.nextInt(4); s >= 0; s--) {
        stage(
            1 + random.nextInt(12),
            random.nextBoolean() ? new String[] {"s" + s} : new String[] {"s" + s, "t" + s});
      }
      for (int event = 0; event < 12; event++) {
        String id = "m" + random.nextInt(7);
        if (owned.remove(id) == null || owned.isEmpty()) {
          owned.put(id, List.of());
        }
        settle();

        String why = "seed " + seed;
        assertThat(owned.values().stream().flatMap(List::stream))
            .as(why)
            .doesNotHaveDuplicates()
            .hasSize(counts.values().stream().mapToInt(n -> n).sum());
        for (List<String> topics : stages) {
          assertThat(spread(topics.get(0)::equals)).as(why).isLessThanOrEqualTo(1);
          owned
              .values()
              .forEach(
                  all ->
                      assertThat(topics.stream().map(t -> numbers(all, t)).distinct())
                          .as(why)
                          .hasSize(1));
        }
        assertThat(spread(topic -> topic.startsWith("s"))).as(why).isLessThanOrEqualTo(1);
        assertThat(settle()).as(why).isZero();
      }
    }
  }

  private static Set<Integer> numbers(List<TopicPartition> partitions, String topic) {
    return partitions.stream()
        .filter(p -> p.topic().equals(topic))
        .map(TopicPartition::partition)
        .collect(Collectors.toSet());
  }

  @Test
  void aJoinMovesOnlyTheNewcomersShare() {
    stage(1_000, "in");
    IntStream.range(0, 100).forEach(i -> owned.put("m" + i, List.of()));
    settle();

    owned.put("new", List.of());

    assertThat(settle()).isEqualTo(9);
    assertThat(owned.get("new")).hasSize(9);
  }

  @Test
  void aFreeTaskGoesWhereItsStateIs() {
    stage(4, "in");

    var placed = assign(member("a", List.of(), 1, 1, 3), member("b", List.of(), 1, 0));

    assertThat(numbers(placed.get("a"), "in")).containsOnly(1, 3);
  }

  @Test
  void ofTwoClaimsTheHigherGenerationHolds() {
    stage(2, "in");
    var contested = List.of(new TopicPartition("in", 0));

    assertThat(assign(member("stale", contested, 3), member("z", contested, 4)).get("z"))
        .isEqualTo(contested);
    assertThat(assign(member("a", contested, 4), member("b", contested, 4)).values())
        .noneMatch(partitions -> partitions.containsAll(contested));
  }

  @Test
  void aTaskGoesOnlyToAMemberThatReadsAllItsTopics() {
    stage(2, "a");
    var older =
        new Placement.Member(
            "older", Set.of("a"), List.of(), 1, member("x", List.of(), 1).preference());
    stages.clear();
    stage(2, "a", "b");

    var placed = assign(older, member("newer", List.of(), 1));

    assertThat(placed.get("older")).isEmpty();
    assertThat(placed.get("newer")).hasSize(4);
  }
}
