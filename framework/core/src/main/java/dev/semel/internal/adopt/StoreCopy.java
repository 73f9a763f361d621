package dev.semel.internal.adopt;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.admin.PacedCommits;
import dev.semel.internal.control.Deployment;
import dev.semel.internal.kafka.Writer;
import dev.semel.internal.key.Texts;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.TopicRules;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.StoredKeys;
import dev.semel.internal.state.ValueCodec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * One key-value store on its way into a state. Every record of its changelog is carried over in
 * order, so nothing is held in memory.
 *
 * <p>A timestamped store logs the bare value, with its time as the record's timestamp. So it needs
 * no other treatment than a plain one.
 */
final class StoreCopy {
  /**
   * Values that the state cannot take may yet be replaced later in the log. So many are waited for.
   */
  private static final int MAX_UNFIT_KEYS = 10_000;

  final String store;
  final StateSpec state;
  final StreamsApplication.StoreLog log;
  private final Stage stage;
  private final TopicSpec original;
  private final ValueCodec codec;
  private final int plannedTasks;
  private long largestBytes;

  /** {@code tasks} is how many the state's stage has, or will have. */
  StoreCopy(String store, StreamsApplication.StoreLog log, StateSpec state, Plan plan, int tasks) {
    this.store = store;
    this.log = log;
    this.state = state;
    this.stage = plan.stageOf(state);
    this.original = new TopicSpec(log.topic(), stage.keys().keys(), state.values(), false);
    this.codec = plan.codecs().of(state.name(), state.values(), state.initial());
    this.plannedTasks = tasks;
    checkPartitions(tasks);
  }

  private void checkPartitions(int tasks) {
    if (!stage.sources().isEmpty() && log.partitions().size() != tasks) {
      throw new SemelException(
          "The store '%s' has %d partitions, and the state '%s' follows %s with %d. If the application repartitions before that store, shuffle before the state."
              .formatted(store, log.partitions().size(), state.name(), stage.sources(), tasks));
    }
  }

  /**
   * Reads the whole store, and returns how many records it has. Throws if the state cannot take a
   * key's last value.
   */
  long check(Connection connection, int maxRecordBytes) {
    long[] records = {0};
    TopicRules rules =
        new TopicRules(log.topic(), maxRecordBytes, Long.MAX_VALUE, Long.MAX_VALUE, true);
    translate(
        connection,
        0,
        rules,
        plannedTasks,
        (task, changes) -> {
          records[0] += changes.size();
          noteLargest(changes);
        });
    return records[0];
  }

  private void noteLargest(Changes changes) {
    for (int i = 0; i < changes.size(); i++) {
      byte[] value = changes.value(i);
      largestBytes =
          Math.max(largestBytes, changes.key(i).length + (value == null ? 0 : value.length));
    }
  }

  /** Throws if a last value is too large for the changelog, whose limit is known once it exists. */
  void checkFits(Connection connection, Deployment deployment) {
    TopicRules rules = deployment.changelog(stage.name()).rules();
    // Reading the store again is spared unless some record comes near.
    if (largestBytes > rules.maxRecordBytes() / 2) {
      translate(connection, 0, rules, plannedTasks, (task, changes) -> {});
    }
  }

  void copy(
      Connection connection,
      Deployment deployment,
      Plan plan,
      Writer writer,
      PacedCommits commits) {
    int tasks = deployment.tasks(stage.name());
    checkPartitions(tasks);
    translate(
        connection,
        requireNonNull(deployment.stateIds().get(state.name())),
        deployment.changelog(stage.name()).rules(),
        tasks,
        (task, changes) -> {
          TopicPartition changelog = deployment.changelogOf(new TaskId(stage.name(), task));
          for (int i = 0; i < changes.size(); i++) {
            Changes one = new Changes(1);
            one.add(changes.key(i), changes.value(i));
            commits.send(one.bytes(), () -> writer.send(changelog, one));
          }
          commits.commit(); // The next poll may be long in coming.
        });
  }

  private void translate(
      Connection connection,
      int stateId,
      TopicRules rules,
      int tasks,
      BiConsumer<Integer, Changes> target) {
    Map<List<Object>, SemelException> unfit = new LinkedHashMap<>();
    connection.read(
        log.partitions(),
        batch -> {
          Map<Integer, Changes> byTask = new TreeMap<>();
          for (int i = 0; i < batch.size() && unfit.size() <= MAX_UNFIT_KEYS; i++) {
            byte[] key = requireNonNull(batch.key(i), "A compacted topic's record has no key");
            List<Object> place = List.of(batch.partition(), ByteBuffer.wrap(key));
            byte[] storedKey = StoredKeys.prefixOf(stateId, key);
            try {
              byte[] value = valueOf(batch, i);
              if (rules.checkSize("it", storedKey, value, RecordContext.NO_HEADERS)) {
                throw new Rejection(
                    "it is copied without compression, and the limit for topic %s is %d (its max.message.bytes)"
                        .formatted(rules.topic(), rules.maxRecordBytes()));
              }
              byTask
                  .computeIfAbsent(
                      taskOf(key, batch.partition().partition(), tasks),
                      task -> new Changes(batch.size()))
                  .add(storedKey, value);
              unfit.remove(place);
            } catch (Rejection e) {
              unfit.put(
                  place,
                  new SemelException(
                      "The state '%s' cannot take the record of the store '%s' at %s: %s%s."
                          .formatted(
                              state.name(),
                              store,
                              batch.origin(i),
                              e.getMessage(),
                              e.getCause() == null ? "" : " (" + e.getCause().getMessage() + ")"),
                      e));
            }
          }
          byTask.forEach(target);
          if (unfit.size() > MAX_UNFIT_KEYS) {
            throw unfit.values().iterator().next();
          }
        });
    if (!unfit.isEmpty()) {
      throw unfit.values().iterator().next();
    }
  }

  /**
   * It goes through the state's serde, which proves that it can be read, and gives a registry its
   * due.
   */
  private byte @Nullable [] valueOf(InputBatch batch, int index) {
    Object value = original.decodeValue(batch.headers(index), batch.value(index));
    if (value == null) {
      return null;
    }
    Object key = original.decodeKey(batch.headers(index), batch.key(index));
    // Behind a shuffle, state is found by the bytes that its serde makes.
    if (!stage.received().isEmpty()
        && !Arrays.equals(batch.key(index), stage.keys().encodeKey(new RecordHeaders(), key))) {
      throw new Rejection("the shuffle's serde gives its key other bytes than the store has");
    }
    return codec.encode(value);
  }

  private int taskOf(byte[] key, int partition, int tasks) {
    if (stage.received().isEmpty()) {
      return partition;
    }
    if (Partitioning.of(key, log.partitions().size()) != partition) {
      throw new SemelException(
          "The store '%s' has the key %s in partition %d, where another partitioner than Kafka's Java producer's put it. The shuffle before the state '%s' would not find it."
              .formatted(store, Texts.printable(key), partition, state.name()));
    }
    return Partitioning.of(key, tasks);
  }
}
