package dev.semel.internal.sim.kafka;

import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.OffsetErrors;
import dev.semel.internal.kafka.Repartitioning;
import dev.semel.internal.kafka.TopicSetup;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.sim.world.Hazards;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The admin client of the model. */
record ModelCluster(ModelKafka kafka, Hazards hazards) implements Repartitioning {
  @Override
  public Map<String, TopicInfo> describe(Collection<String> topics) {
    return each(
        topics,
        name -> Optional.ofNullable(kafka.topic(name)).map(ModelKafka.Topic::info).orElse(null));
  }

  @Override
  public Map<String, TopicInfo> expect(Map<String, Integer> leastPartitions, Duration patience) {
    return describe(leastPartitions.keySet());
  }

  @Override
  public int brokers() {
    return 1;
  }

  @Override
  public void recall(String topic, Uuid id) {
    // The model's brokers never lag.
  }

  @Override
  public TopicInfo create(String topic, int partitions, Map<String, String> config) {
    ask("creates " + topic);
    return kafka.create(topic, partitions, config);
  }

  @Override
  public TopicSetup setupOf(String topic) {
    return new TopicSetup(1, config(topic));
  }

  @Override
  public TopicInfo create(String topic, int partitions, TopicSetup setup) {
    return late(create(topic, partitions, setup.settings()));
  }

  @Override
  public void grow(String topic, int partitions) {
    ask("grows " + topic);
    kafka.grow(topic, partitions);
  }

  @Override
  public void delete(String topic, Uuid id) {
    ask("deletes " + topic);
    kafka.delete(topic, id);
  }

  @Override
  public List<String> obstaclesToDeleting(Collection<String> topics) {
    return List.of();
  }

  @Override
  public List<String> obstaclesToCreating(Collection<String> topics) {
    return List.of();
  }

  @Override
  public List<String> obstaclesToGrowing(Collection<String> topics) {
    return List.of();
  }

  @Override
  public List<String> obstaclesToMovingOffsets(Collection<String> topics, boolean deleting) {
    return List.of();
  }

  @Override
  public Map<String, String> config(String name) {
    ModelKafka.Topic topic = kafka.topic(name);
    return topic == null ? Map.of() : topic.config();
  }

  @Override
  public Map<TopicPartition, Long> startOffsets(Collection<TopicPartition> partitions) {
    return knownStartOffsets(allLed(partitions));
  }

  @Override
  public Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions) {
    return knownEndOffsets(allLed(partitions));
  }

  @Override
  public Map<TopicPartition, Long> knownStartOffsets(Collection<TopicPartition> partitions) {
    return each(led(partitions), partition -> kafka.log(partition).startOffset());
  }

  @Override
  public Map<TopicPartition, Long> knownEndOffsets(Collection<TopicPartition> partitions) {
    ask("lists ends");
    return late(each(led(partitions), partition -> kafka.log(partition).highWatermark()));
  }

  @Override
  public Map<TopicPartition, Long> stableEndOffsets(Collection<TopicPartition> partitions) {
    ask("lists stable ends");
    return late(each(led(partitions), partition -> kafka.log(partition).lastStableOffset()));
  }

  @Override
  public Map<TopicPartition, Long> offsetsAt(Collection<TopicPartition> partitions, long millis) {
    return each(allLed(partitions), partition -> kafka.log(partition).offsetAt(millis));
  }

  private List<TopicPartition> led(Collection<TopicPartition> partitions) {
    return partitions.stream().filter(kafka::hasLeader).toList();
  }

  private Collection<TopicPartition> allLed(Collection<TopicPartition> partitions) {
    List<TopicPartition> missing = partitions.stream().filter(p -> !kafka.hasLeader(p)).toList();
    if (!missing.isEmpty()) {
      throw new KafkaFault(FailureKind.TRANSIENT, OffsetErrors.noLeader(missing), null);
    }
    return partitions;
  }

  @Override
  public Map<TopicPartition, Optional<OffsetAndMetadata>> stableOffsets(
      Collection<TopicPartition> partitions) {
    ask("reads stable offsets");
    return late(
        each(
            partitions.stream().filter(kafka.offsets::stable).toList(),
            partition -> Optional.ofNullable(kafka.offsets.of(partition))));
  }

  @Override
  public Map<TopicPartition, OffsetAndMetadata> lastOffsets(Collection<TopicPartition> partitions) {
    return each(partitions, kafka.offsets::of);
  }

  @Override
  public Map<String, String> members() {
    ask("describes the group");
    Map<String, String> members = new HashMap<>();
    kafka.group.members.forEach((instance, member) -> members.put(member.id, instance));
    return members;
  }

  @Override
  public Set<TopicPartition> deleteRecords(Map<TopicPartition, Long> before) {
    ask("purges");
    Map<TopicPartition, Long> led = each(led(before.keySet()), before::get);
    led.forEach((partition, offset) -> kafka.log(partition).deleteBefore(offset));
    return led.keySet();
  }

  @Override
  public Set<String> openTransactions(String idPrefix) {
    Set<String> ids = kafka.coordinator.withOpenTransaction();
    ids.removeIf(id -> !id.startsWith(idPrefix));
    return ids;
  }

  @Override
  public void fence(Collection<String> transactionalIds) {
    ask("fences " + transactionalIds);
    transactionalIds.forEach(kafka.coordinator::init);
  }

  @Override
  public int transactionVersion() {
    return 2;
  }

  /** The answer may be stale by the time that the caller has it. */
  private <T> T late(T answer) {
    hazards.pass("with an answer on its way");
    return answer;
  }

  private void ask(String action) {
    hazards.pass("before it " + action);
    if (hazards.fails("it times out when it " + action)) {
      throw new KafkaFault(FailureKind.TRANSIENT, "The call timed out.", null);
    }
  }

  /** Leaves out the keys that have no answer. */
  private static <K, V> Map<K, V> each(Collection<K> keys, Function<K, @Nullable V> answer) {
    Map<K, V> answers = new HashMap<>();
    for (K key : keys) {
      V value = answer.apply(key);
      if (value != null) {
        answers.put(key, value);
      }
    }
    return answers;
  }
}
