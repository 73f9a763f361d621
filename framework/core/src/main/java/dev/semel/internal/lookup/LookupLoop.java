package dev.semel.internal.lookup;

import dev.semel.SemelException;
import dev.semel.internal.kafka.ChangelogReader;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.RetryPolicy;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.record.TopicSpec;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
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

  private final RetryPolicy retries =
      RetryPolicy.of(this, e -> LOG.warn("{} The lookups wait for the cluster.", e.getMessage()));

  private final Cluster cluster;
  private final Scheduler scheduler;
  private final long maxBytes;
  private final LookupTables tables;
  private final ChangelogReader reader;
  private final Map<String, LookupRows> rowsByTable = new HashMap<>();
  private final List<TopicPartition> partitions;
  private final Map<TopicPartition, Long> positions = new HashMap<>();

  /** Where the tables must get to cover the ticket; null between two such laps. */
  private @Nullable Map<TopicPartition, Long> ends;

  private long ticket;
  private long nextLapNanos;

  /** Reads {@code partitions}, which are all those of the {@code topics}, into {@code tables}. */
  public LookupLoop(
      LookupTables tables,
      List<TopicSpec> topics,
      Predicate<String> listed,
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
    topics.forEach(
        topic ->
            rowsByTable.put(
                topic.name(), new LookupRows(topic, listed.test(topic.name()), tables)));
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
    LookupRows rows = Objects.requireNonNull(rowsByTable.get(topic));
    for (int i = 0; i < batch.size(); i++) {
      rows.put(batch, i);
    }
    positions.put(batch.partition(), batch.next().offset());
    if (rowsByTable.values().stream().mapToLong(LookupRows::bytes).sum() > maxBytes) {
      throw new SemelException(
          ("The lookup tables %s take more than %d bytes, a quarter of state.memory.bytes. Raise"
                  + " that, or use a join, which keeps its table in state.")
              .formatted(new TreeSet<>(rowsByTable.keySet()), maxBytes));
    }
  }

  @Override
  public void close() {
    reader.close();
  }
}
