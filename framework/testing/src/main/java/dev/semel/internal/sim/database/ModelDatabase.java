package dev.semel.internal.sim.database;

import dev.semel.internal.model.Position;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.sim.world.World;
import dev.semel.internal.sink.Database;
import dev.semel.internal.sink.OutboxId;
import dev.semel.internal.sink.SinkSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tables and offsets, as a list of committed transactions. A transaction locks the offset that it
 * moves. A failover loses the last transactions, offsets and rows together.
 */
public final class ModelDatabase {
  private static final int MOST_LOST_TRANSACTIONS = 5;

  /** With less, the outbox might lack what a failover loses, which rightly stops a pipeline. */
  private static final Duration KEPT_FOR_FAILOVERS = Duration.ofHours(6);

  /** One change, by the names of its columns. */
  record Change(
      Map<String, @Nullable String> columns,
      List<@Nullable String> key,
      boolean upserts,
      boolean deletes) {}

  record Transaction(OutboxId outbox, Position to, List<Change> changes, List<Change> rejects) {}

  final World world;
  final Map<OutboxId, ModelConnection> locks = new HashMap<>();
  private final List<Transaction> log = new ArrayList<>();
  private final Map<OutboxId, Position> offsets = new HashMap<>();
  private final Map<String, Predicate<Map<String, @Nullable String>>> constraints = new HashMap<>();
  private boolean mayFailOver = true;

  public ModelDatabase(World world) {
    this.world = world;
  }

  public Database connect(SinkSpec sink, Hazards hazards) {
    mayFailOver &= sink.keep().compareTo(KEPT_FOR_FAILOVERS) >= 0;
    return new ModelConnection(this, sink, hazards);
  }

  /** A run to the end is over once it has seen its rows, and would not write them again. */
  public void endFailovers() {
    mayFailOver = false;
  }

  public void refuse(String sink, Predicate<Map<String, @Nullable String>> test) {
    constraints.put(sink, test);
  }

  boolean refuses(String sink, Change change) {
    return !change.deletes && constraints.getOrDefault(sink, row -> false).test(change.columns);
  }

  @Nullable Position position(OutboxId outbox) {
    return offsets.get(outbox);
  }

  void register(OutboxId outbox) {
    offsets.putIfAbsent(outbox, Position.at(0));
  }

  void commit(Transaction transaction) {
    log.add(transaction);
    offsets.put(transaction.outbox, transaction.to);
  }

  void failOver() {
    locks.clear();
    if (mayFailOver) {
      log.subList(Math.max(0, log.size() - 1 - world.below(MOST_LOST_TRANSACTIONS)), log.size())
          .clear();
      offsets.replaceAll((outbox, position) -> Position.at(0));
      log.forEach(transaction -> offsets.put(transaction.outbox, transaction.to));
    }
  }

  /** Returns whether a sink's offset for a partition has reached another. */
  public boolean hasReached(String sink, int partition, long offset) {
    return offsets.entrySet().stream()
        .anyMatch(
            own ->
                own.getKey().sink().equals(sink)
                    && own.getKey().partition() == partition
                    && own.getValue().offset() >= offset);
  }

  /** Returns a sink's table, in the order in which its rows were last written. */
  public List<Map<String, @Nullable String>> rows(String sink) {
    Map<Object, Map<String, @Nullable String>> rows = new LinkedHashMap<>();
    for (Change change : all(sink, Transaction::changes)) {
      Object key = change.upserts ? change.key : new Object();
      rows.remove(key);
      if (!change.deletes) {
        rows.put(key, change.columns);
      }
    }
    return List.copyOf(rows.values());
  }

  public List<Map<String, @Nullable String>> rejects(String sink) {
    return all(sink, Transaction::rejects).stream().map(Change::columns).toList();
  }

  private List<Change> all(String sink, Function<Transaction, List<Change>> part) {
    return log.stream()
        .filter(one -> one.outbox.sink().equals(sink))
        .flatMap(one -> part.apply(one).stream())
        .toList();
  }
}
