package dev.semel.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Wait;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.TopicPartition;

/** One transaction, known by its first record in each partition, so that its fate can be read. */
public final class Transaction {
  /** What readers see of a transaction. */
  public enum Fate {
    VISIBLE,
    INVISIBLE,
    TORN
  }

  private final Cluster cluster;
  private final Map<TopicPartition, Long> firstOffsets = new HashMap<>();

  /** Finds the transaction that is open under this id, which must have written records. */
  public Transaction(Cluster cluster, String transactionalId) {
    this.cluster = cluster;
    var open = cluster.transaction(transactionalId);
    assertThat(open.state()).as(transactionalId).isEqualTo(TransactionState.ONGOING);
    var written = open.topicPartitions().stream().filter(p -> !p.topic().startsWith("__")).toList();
    Wait.get(cluster.admin().describeProducers(written).all())
        .forEach(
            (partition, state) ->
                state.activeProducers().stream()
                    .filter(producer -> producer.producerId() == open.producerId())
                    .flatMapToLong(producer -> producer.currentTransactionStartOffset().stream())
                    .forEach(offset -> firstOffsets.put(partition, offset)));
    assertThat(firstOffsets)
        .as("the records in the transaction of " + transactionalId)
        .isNotEmpty();
  }

  /** Returns the partitions of a topic that it has written to. */
  public List<Integer> partitionsOf(String topic) {
    return firstOffsets.keySet().stream()
        .filter(partition -> partition.topic().equals(topic))
        .map(TopicPartition::partition)
        .toList();
  }

  /** Waits for its end. */
  public Fate fate() {
    Set<TopicPartition> seen = new HashSet<>();
    var blocked =
        cluster.readCommitted(
            firstOffsets.keySet(),
            record -> {
              var partition = new TopicPartition(record.topic(), record.partition());
              if (record.offset() == firstOffsets.get(partition)) {
                seen.add(partition);
              }
            });
    assertThat(blocked).as("partitions with a transaction that does not end").isEmpty();
    if (seen.isEmpty()) {
      return Fate.INVISIBLE;
    }
    return seen.equals(firstOffsets.keySet()) ? Fate.VISIBLE : Fate.TORN;
  }
}
