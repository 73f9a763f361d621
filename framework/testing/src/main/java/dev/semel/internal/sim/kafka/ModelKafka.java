package dev.semel.internal.sim.kafka;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.control.TimedShuffle;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.Repartitioning;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.sim.world.SimProcess;
import dev.semel.internal.sim.world.World;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** A cluster with its topics, its transactions, and one pipeline's group. */
public final class ModelKafka {
  /** Short, so that waiting them out takes few steps. */
  public static final Duration SESSION_TIMEOUT = Duration.ofSeconds(2);

  public static final Duration TOMBSTONE_RETENTION = Duration.ofSeconds(20);

  record Topic(TopicInfo info, Map<String, String> config, List<ModelLog> logs) {}

  public final Bandwidth bandwidth;
  final World world;
  final Coordinator coordinator;
  final GroupOffsets offsets = new GroupOffsets();
  final Group group;
  private final Map<String, Topic> topics = new TreeMap<>();
  private final Set<TopicPartition> leaderless = new HashSet<>();
  private int topicsMade;

  public ModelKafka(World world, boolean classicProtocol) {
    this.world = world;
    this.bandwidth = new Bandwidth(world);
    this.coordinator = new Coordinator(world);
    this.group =
        classicProtocol
            ? new ClassicGroup(world, SESSION_TIMEOUT, topic -> logs(topic).size())
            : new ConsumerProtocolGroup(world, SESSION_TIMEOUT, topic -> logs(topic).size());
  }

  /** Returns one process's way to this cluster. */
  public Clients clients(SimProcess process, Hazards hazards, ClientSettings settings) {
    return new ModelClients(this, process, hazards, settings);
  }

  /** Creates a topic, unless it exists. */
  public TopicInfo create(String name, int partitions, Map<String, String> given) {
    Topic topic = topics.get(name);
    if (topic == null) {
      Map<String, String> config = new HashMap<>(given);
      config.putIfAbsent("cleanup.policy", "delete");
      config.putIfAbsent("max.message.bytes", "1048588");
      config.putIfAbsent("delete.retention.ms", String.valueOf(TOMBSTONE_RETENTION.toMillis()));
      topic =
          new Topic(
              new TopicInfo(new Uuid(1, topicsMade++), partitions, 1),
              config,
              newLogs(name, 0, partitions).toList());
      topics.put(name, topic);
    }
    return topic.info;
  }

  private Stream<ModelLog> newLogs(String name, int first, int endExclusive) {
    return IntStream.range(first, endExclusive)
        .mapToObj(p -> new ModelLog(new TopicPartition(name, p), world::stir));
  }

  /** Gives a topic so many partitions, unless it has them. Only while no instance runs. */
  public void grow(String name, int partitions) {
    Topic topic = requireNonNull(topics.get(name));
    if (partitions > topic.logs.size()) {
      List<ModelLog> logs =
          Stream.concat(topic.logs.stream(), newLogs(name, topic.logs.size(), partitions)).toList();
      topics.put(
          name, new Topic(new TopicInfo(topic.info.id(), partitions, 1), topic.config, logs));
    }
  }

  /** Deletes a topic and its offsets, if it has this id. Only while no instance runs. */
  void delete(String name, Uuid id) {
    Topic topic = topics.get(name);
    if (topic != null && topic.info.id().equals(id)) {
      topics.remove(name);
      offsets.forget(name);
    }
  }

  public Set<String> topics() {
    return Set.copyOf(topics.keySet());
  }

  /** Returns a command's way to change topics. */
  public Repartitioning administration(Hazards hazards) {
    return new ModelCluster(this, hazards);
  }

  @Nullable Topic topic(String name) {
    return topics.get(name);
  }

  long maxMessageBytes(String topic) {
    return Long.parseLong(
        requireNonNull(requireNonNull(topics.get(topic)).config.get("max.message.bytes")));
  }

  /** Returns a topic's partitions; none if it does not exist. */
  public List<ModelLog> logs(String name) {
    Topic topic = topics.get(name);
    return topic == null ? List.of() : topic.logs;
  }

  public ModelLog log(TopicPartition partition) {
    List<ModelLog> logs = logs(partition.topic());
    if (partition.partition() >= logs.size()) {
      throw new KafkaFault(
          FailureKind.TRANSIENT, "The partition " + partition + " does not exist.", null);
    }
    return logs.get(partition.partition());
  }

  /**
   * While a partition has no leader, it gives neither records nor offsets. It still takes writes.
   */
  public void setLeaderless(TopicPartition partition, boolean isLeaderless) {
    if (isLeaderless) {
      leaderless.add(partition);
    } else {
      leaderless.remove(partition);
    }
    world.stir();
  }

  boolean hasLeader(TopicPartition partition) {
    return !leaderless.contains(partition);
  }

  /** Returns the partition that Kafka's producer would pick. */
  public ModelLog logFor(String topic, byte @Nullable [] key) {
    List<ModelLog> logs = logs(topic);
    return key == null
        ? world.oneOf(logs)
        : logs.get(Utils.toPositive(Utils.murmur2(key)) % logs.size());
  }

  /** Returns the group's generation if no task is on the move, and otherwise -1. */
  public int restingGeneration() {
    return group.atRest() ? group.generation() : -1;
  }

  /** Runs the log cleaner on every compacted topic, but for those that a test reads whole. */
  public void compact(Collection<String> outputs) {
    topics.entrySet().stream()
        .filter(topic -> !outputs.contains(topic.getKey()))
        .map(Map.Entry::getValue)
        .filter(topic -> "compact".equals(topic.config.get("cleanup.policy")))
        .flatMap(topic -> topic.logs.stream())
        .forEach(log -> log.compact(world.millis(), TOMBSTONE_RETENTION.toMillis()));
  }

  /** Returns the committed time of each partition of these topics. */
  public List<TimeStatus> timesOf(List<String> inputs) {
    return inputs.stream()
        .flatMap(input -> logs(input).stream())
        .map(log -> Stamp.timeOf(offsets.of(log.partition())))
        .toList();
  }

  /** Returns whether the receivers of each shuffle have reached what its senders promise. */
  public boolean timeHasArrived(Plan plan) {
    return TimedShuffle.allOf(
            plan,
            topics ->
                topics.stream()
                    .flatMap(topic -> logs(topic).stream())
                    .map(ModelLog::partition)
                    .toList())
        .stream()
        .allMatch(shuffle -> shuffle.timeHasArrived(offsets::of));
  }

  /** Returns whether the group has committed these topics to their ends, and nothing is pending. */
  public boolean consumedToEnd(List<String> inputs, long redrives) {
    for (String input : inputs) {
      for (ModelLog log : logs(input)) {
        OffsetAndMetadata committed = offsets.of(log.partition());
        if (committed == null
            || committed.offset() < log.highWatermark()
            || !Stamp.hasRedriven(committed, redrives)) {
          return false;
        }
      }
    }
    return coordinator.allComplete()
        && inputs.stream()
            .flatMap(input -> logs(input).stream())
            .noneMatch(log -> Stamp.timeOf(offsets.of(log.partition())).due());
  }
}
