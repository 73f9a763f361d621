package dev.semel.internal.lookup;

import dev.semel.SemelException;
import dev.semel.internal.kafka.ChangelogReader;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.RetryPolicy;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.steps.Lookup;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that reads an instance's {@link LookupTables}, when a ticket is drawn and now and
 * then.
 */
public final class LookupLoop extends Loop {
  private static final Logger LOG = LoggerFactory.getLogger(LookupLoop.class);
  private static final Duration POLL = Duration.ofMillis(20);
  private static final long REFRESH_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int BYTES_PER_ROW = 150;

  private final RetryPolicy retries =
      RetryPolicy.of(this, e -> LOG.warn("{} The lookups wait for the cluster.", e.getMessage()));

  private final Cluster cluster;
  private final Scheduler scheduler;
  private final long maxBytes;
  private final LookupTables tables;
  private final ChangelogReader reader;
  private final Map<String, TopicSpec> specs = new HashMap<>();
  private final Map<String, Map<ByteBuffer, Integer>> weights = new HashMap<>();
  private final Map<String, LookupRows> rowsByTable = new HashMap<>();
  private final List<TopicPartition> partitions;
  private final Map<TopicPartition, Long> positions = new HashMap<>();

  /** Where the tables must get to cover the ticket; null between two such laps. */
  private @Nullable Map<TopicPartition, Long> ends;

  private long ticket;
  private long nextLapNanos;
  private long bytes;

  /** Reads {@code partitions}, which are all those of the {@code topics}, into {@code tables}. */
  public LookupLoop(
      LookupTables tables,
      List<TopicSpec> topics,
      List<TopicPartition> partitions,
      long maxBytes,
      Clients clients,
      Scheduler scheduler) {
    this.tables = tables;
    this.partitions = partitions;
    this.maxBytes = maxBytes;
    this.cluster = clients.cluster();
    this.reader = clients.sideReader("tables");
    this.scheduler = scheduler;
    topics.forEach(topic -> specs.put(topic.name(), topic));
    this.nextLapNanos = scheduler.nanos();
    tables.onDrawn(() -> post(() -> {}));
  }

  @Override
  public long work() {
    return retries.attempt(this::read, POLL.toNanos());
  }

  private long read() {
    if (positions.isEmpty()) {
      Map<TopicPartition, Long> starts = cluster.startOffsets(partitions);
      partitions.forEach(
          partition -> reader.start(partition, Objects.requireNonNull(starts.get(partition))));
      positions.putAll(starts);
    }
    if (ends == null) {
      long untilLap = nextLapNanos - scheduler.nanos();
      if (tables.covers(tables.lastDrawn()) && untilLap > 0) {
        return untilLap;
      }
      ticket = tables.lastDrawn();
      ends = cluster.endOffsets(partitions);
    }
    if (ends.entrySet().stream()
        .anyMatch(end -> positions.getOrDefault(end.getKey(), 0L) < end.getValue())) {
      reader.poll(POLL).forEach(this::apply);
    } else {
      rowsByTable.values().forEach(LookupRows::lapEnded);
      ends = null;
      nextLapNanos = scheduler.nanos() + REFRESH_NANOS;
      tables.cover(ticket);
    }
    return 0;
  }

  private void apply(InputBatch batch) {
    String topic = batch.partition().topic();
    for (int i = 0; i < batch.size(); i++) {
      try {
        put(Objects.requireNonNull(specs.get(topic)), batch, i);
      } catch (Rejection e) {
        throw new SemelException(
            "The row at %s cannot go into its lookup table: %s."
                .formatted(batch.origin(i), e.getMessage()),
            e);
      }
    }
    positions.put(batch.partition(), batch.next().offset());
    if (bytes > maxBytes) {
      throw new SemelException(
          ("The lookup tables %s take more than %d bytes, a quarter of state.memory.bytes. Raise"
                  + " that, or use a join, which keeps its table in state.")
              .formatted(new TreeSet<>(specs.keySet()), maxBytes));
    }
  }

  private void put(TopicSpec table, InputBatch batch, int index) {
    byte[] keyBytes = batch.key(index);
    if (keyBytes == null) {
      throw new Rejection("it has no key");
    }
    ByteBuffer key =
        rowsByTable
            .computeIfAbsent(table.name(), unused -> new LookupRows(table))
            .rowOf(batch, index, keyBytes);
    if (key == null) {
      return;
    }
    byte[] encoded = batch.value(index);
    Object row = Lookup.rowOf(table, batch.headers(index), encoded);
    int weight =
        row == null || encoded == null ? 0 : BYTES_PER_ROW + keyBytes.length + 2 * encoded.length;
    Map<ByteBuffer, Integer> own = weights.computeIfAbsent(table.name(), unused -> new HashMap<>());
    bytes +=
        weight
            - Objects.requireNonNullElse(row == null ? own.remove(key) : own.put(key, weight), 0);
    tables.rows(table.name()).compute(key, (same, old) -> row);
  }

  @Override
  public void close() {
    reader.close();
  }
}
