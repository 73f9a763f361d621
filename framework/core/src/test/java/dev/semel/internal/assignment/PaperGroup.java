package dev.semel.internal.assignment;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** A group that rebalances through {@link Placement}, with time passing only in {@link #warmUp}. */
final class PaperGroup {
  /** A process. Tasks are named by their first input. */
  static final class Instance {
    final Set<TopicPartition> stored = new HashSet<>();
    final Set<TopicPartition> warm = new HashSet<>();
  }

  final Map<String, Integer> counts = new HashMap<>();
  final List<List<String>> stages = new ArrayList<>();
  final Map<String, Instance> instances = new HashMap<>();

  /** By member id, which is INSTANCE/WORKER. */
  Map<String, Placement.Share> shares = new TreeMap<>();

  int replicas;
  int moves;

  /** Grants of a task to an instance where it was cold, while it was warm in another. */
  int coldStarts;

  void stage(int partitions, String... topics) {
    stages.add(List.of(topics));
    List.of(topics).forEach(topic -> counts.put(topic, partitions));
  }

  void join(String instance, int workers) {
    instances.computeIfAbsent(instance, unused -> new Instance());
    for (int i = 0; i < workers; i++) {
      shares.put(instance + "/" + i, new Placement.Share(List.of(), Standbys.NONE));
    }
  }

  boolean leave(String instance) {
    instances.getOrDefault(instance, new Instance()).warm.clear();
    return shares.keySet().removeIf(id -> instanceOf(id).equals(instance));
  }

  static String instanceOf(String member) {
    return member.substring(0, member.indexOf('/'));
  }

  Placement.Member member(String id, Collection<TopicPartition> claims, int generation) {
    Instance instance = instances.computeIfAbsent(instanceOf(id), unused -> new Instance());
    var promised =
        shares.containsKey(id) ? shares.get(id).standbys().promised() : Standbys.NONE.promised();
    var said =
        stages.stream()
            .map(
                topics ->
                    new SubscriptionData.StageInputs(
                        topics,
                        true,
                        numbers(instance.stored, topics.get(0)),
                        numbers(instance.warm, topics.get(0)),
                        numbers(promised, topics.get(0))))
            .toList();
    var subscription =
        SubscriptionData.decode(new SubscriptionData(instanceOf(id), replicas, said).encode());
    return new Placement.Member(id, counts.keySet(), claims, generation, subscription);
  }

  static BitSet numbers(Collection<TopicPartition> partitions, String topic) {
    BitSet numbers = new BitSet();
    partitions.stream()
        .filter(p -> p.topic().equals(topic))
        .forEach(p -> numbers.set(p.partition()));
    return numbers;
  }

  /** Runs the one or two rounds after which every task must have an owner. */
  void rebalance() {
    for (int round = 0; round < 2; round++) {
      var members =
          shares.entrySet().stream()
              .map(e -> member(e.getKey(), e.getValue().partitions(), 1))
              .toList();
      var next = new TreeMap<>(Placement.assign(members, counts::get));
      next.replaceAll(
          (id, share) ->
              new Placement.Share(
                  share.partitions(),
                  AssignmentData.decode(new AssignmentData(id, share.standbys()).encode())
                      .standbys()));
      Map<TopicPartition, String> owners = new HashMap<>();
      shares.forEach(
          (id, share) -> share.partitions().forEach(partition -> owners.put(partition, id)));
      int movesBefore = moves;
      next.forEach(
          (id, share) -> {
            for (TopicPartition partition : share.partitions()) {
              assertThat(owners.getOrDefault(partition, id))
                  .as("granted while owned")
                  .isEqualTo(id);
              if (!owners.containsKey(partition)
                  && stages.stream().anyMatch(topics -> topics.get(0).equals(partition.topic()))
                  && !instances.get(instanceOf(id)).warm.contains(partition)
                  && instances.values().stream().anyMatch(any -> any.warm.contains(partition))) {
                coldStarts++;
              }
            }
            moves +=
                (int)
                    shares.get(id).partitions().stream()
                        .filter(p -> !share.partitions().contains(p))
                        .count();
          });
      shares = next;
      if (moves == movesBefore) {
        assertThat(shares.values().stream().flatMap(share -> share.partitions().stream()))
            .doesNotHaveDuplicates()
            .hasSize(counts.values().stream().mapToInt(n -> n).sum());
        return;
      }
    }
    throw new AssertionError("Some task never gets an owner.");
  }

  /** Lets all that an instance runs or keeps get warm, and all else cold. */
  void warmUp() {
    instances.values().forEach(instance -> instance.warm.clear());
    shares.forEach(
        (id, share) -> {
          Instance instance = instances.get(instanceOf(id));
          instance.warm.addAll(share.partitions());
          instance.warm.addAll(share.standbys().kept());
          instance.stored.addAll(instance.warm);
        });
  }

  /** Rebalances until no member awaits a task, and returns how often one had to warm up. */
  int settle() {
    for (int warmUps = 0; warmUps < 2; warmUps++) {
      rebalance();
      warmUp();
      if (shares.values().stream().allMatch(share -> share.standbys().awaited().isEmpty())) {
        return warmUps;
      }
    }
    throw new AssertionError("The group does not settle.");
  }

  int spread(Predicate<String> topics) {
    IntSummaryStatistics loads =
        shares.values().stream()
            .mapToInt(
                share ->
                    (int) share.partitions().stream().filter(p -> topics.test(p.topic())).count())
            .summaryStatistics();
    return loads.getMax() - loads.getMin();
  }

  /** Returns the instance of each copy of a task, running or standby. */
  List<String> copiesOf(TopicPartition task) {
    List<String> copies = new ArrayList<>();
    shares.forEach(
        (id, share) -> {
          int count =
              Collections.frequency(share.partitions(), task)
                  + Collections.frequency(share.standbys().kept(), task);
          IntStream.range(0, count).forEach(unused -> copies.add(instanceOf(id)));
        });
    return copies;
  }
}
