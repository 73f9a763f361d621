package dev.semel.internal.query;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.control.Registry;
import dev.semel.internal.control.Rescales;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.StateIds;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.StoredKeys;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.RocksStores;
import dev.semel.internal.store.Store;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * One state as its changelog has it, for a command. It reads each task that is asked for into a
 * scratch store, once. One thread.
 */
public final class LoggedState implements StateSource, AutoCloseable {
  private static final long STORE_BYTES = 64 << 20;

  private final Plan plan;
  private final Connection connection;
  private final Registry registry;
  private final Rescales rescales;
  private final Map<String, Integer> ids;
  private final List<byte[]> wanted = new ArrayList<>();
  private final Set<TaskId> loaded = new HashSet<>();
  private final int tasks;
  private final RocksStores stores;
  private final Store store;
  private final byte[] stateStart;
  private long writes;
  private boolean placedOtherwise;

  /** With a {@code key}, it keeps only what that needs. */
  public LoggedState(
      Plan plan, String name, byte @Nullable [] key, Connection connection, Path scratch) {
    this.plan = plan;
    this.connection = connection;
    TaskId first = new TaskId(plan.stageOf(Queries.stateIn(plan, name)).name(), 0);
    this.registry = connection.registry();
    this.ids = registry.stateIds(plan);
    this.rescales = registry.rescales();
    this.stateStart = StateIds.startOf(requireNonNull(ids.get(name)));
    ids.forEach(
        (state, id) -> {
          if (StateSpec.ownerOf(state).equals(name)) {
            wanted.add(
                key != null && state.equals(name)
                    ? StoredKeys.prefixOf(id, key)
                    : StateIds.startOf(id));
          }
        });
    String changelog = changelogOf(first).topic();
    Cluster.TopicInfo info = connection.cluster().expect(List.of(changelog)).get(changelog);
    if (info == null) {
      throw new SemelException("The changelog " + changelog + " does not exist.");
    }
    this.tasks = info.partitions();
    this.stores = new RocksStores(scratch, STORE_BYTES, STORE_BYTES);
    this.store = requireNonNull(stores.tryOpen(first));
  }

  TopicPartition changelogOf(TaskId task) {
    return new TopicPartition(
        rescales.changelogOf(plan.pipeline(), task.stage()), task.partition());
  }

  /** Throws if a rescale has begun since this was made. */
  void checkNotRescaled() {
    registry.refresh();
    if (registry.rescales().attempts() != rescales.attempts()) {
      throw new SemelException(
          "A rescale has begun meanwhile. Once it has ended, run the command again.");
    }
  }

  @Override
  public Plan plan() {
    return plan;
  }

  @Override
  public int idOf(String state) {
    return requireNonNull(ids.get(state));
  }

  @Override
  public int tasks(String stage) {
    return tasks;
  }

  @Override
  public Changes read(Span span, long deadlineNanos) {
    TaskId task = span.task();
    if (loaded.add(task)) {
      connection.read(List.of(changelogOf(task)), batch -> load(task, batch));
    }
    Changes stored =
        store.peek(
            within(task, span.from()),
            within(task, span.end()),
            span.limit(),
            Span.MAX_BYTES + (long) Short.BYTES * span.limit());
    Changes found = new Changes(stored.size());
    for (int i = 0; i < stored.size(); i++) {
      found.add(
          Arrays.copyOfRange(stored.key(i), Short.BYTES, stored.key(i).length), stored.value(i));
    }
    return found;
  }

  private void load(TaskId task, InputBatch batch) {
    Changes changes = new Changes(batch.size());
    for (int i = 0; i < batch.size(); i++) {
      byte[] key = requireNonNull(batch.key(i));
      placedOtherwise |=
          startsWith(key, stateStart)
              && Partitioning.of(StoredKeys.recordKeyOf(key), tasks) != task.partition();
      if (wanted.stream().anyMatch(prefix -> startsWith(key, prefix))) {
        changes.add(within(task, key), batch.value(i));
      }
    }
    store.applyInBulk(changes, writes, new Checkpoint(Uuid.ONE_UUID, writes + 1, 0));
    writes++;
  }

  private static boolean startsWith(byte[] key, byte[] prefix) {
    return key.length >= prefix.length
        && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length);
  }

  /**
   * Returns whether a task that it has read has a key that Kafka's Java producer puts elsewhere.
   */
  boolean placedOtherwise() {
    return placedOtherwise;
  }

  /** All tasks share the store. Each has the place of a state in it. */
  private static byte[] within(TaskId task, byte[] key) {
    return ByteBuffer.allocate(Short.BYTES + key.length)
        .put(StateIds.startOf(task.partition() + 1))
        .put(key)
        .array();
  }

  @Override
  public void close() {
    store.close();
    stores.close();
  }
}
