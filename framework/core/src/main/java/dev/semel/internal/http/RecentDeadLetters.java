package dev.semel.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.admin.Connection;
import dev.semel.internal.failure.DeadLetter;
import dev.semel.internal.kafka.Administration;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.plan.Names;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The latest committed dead letters of all instances. One thread at a time. */
final class RecentDeadLetters {
  private static final int SHOWN = 20;

  /** How far back it reads in each partition to count them. Markers take offsets too. */
  private static final int OFFSETS_BACK = 5_000;

  private static final int MAX_CHARS = 200;

  /** Its key and value are cut short, and are null only if the record's are. */
  record Row(
      long millis,
      String place,
      String step,
      String cause,
      int attempts,
      @Nullable String origin,
      @Nullable String key,
      @Nullable String value) {}

  /** {@code total} counts those in the topic, and is a lower bound unless it is {@code whole}. */
  record Found(long total, boolean whole, List<Row> latest) {}

  private final Connection connection;
  private Map<TopicPartition, Long> firsts = Map.of();
  private Map<TopicPartition, Long> read = Map.of();
  private Found found = new Found(0, true, List.of());

  RecentDeadLetters(Connection connection) {
    this.connection = connection;
  }

  Found read() {
    List<TopicPartition> partitions = new ArrayList<>();
    Administration cluster = connection.cluster();
    cluster
        .describe(List.of(Names.deadLetterTopic(connection.pipeline())))
        .forEach((topic, info) -> partitions.addAll(info.partitionsOf(topic)));
    Map<TopicPartition, Long> starts = cluster.startOffsets(partitions);
    Map<TopicPartition, Long> ends = cluster.stableEndOffsets(partitions);
    if (!ends.keySet().containsAll(partitions)) {
      throw new IllegalStateException("A partition of the dead letters has no leader.");
    }
    if (!starts.equals(firsts)) { // Some have expired, so it counts anew.
      firsts = starts;
      read = starts;
      found = new Found(0, true, List.of());
    }
    if (!ends.equals(read)) {
      Map<TopicPartition, Long> from = new HashMap<>(read);
      from.replaceAll(
          (partition, next) -> Math.max(next, ends.getOrDefault(partition, 0L) - OFFSETS_BACK));
      found = readOn(from, ends, found.whole && from.equals(read));
      read = ends;
    }
    return found;
  }

  private Found readOn(
      Map<TopicPartition, Long> from, Map<TopicPartition, Long> ends, boolean whole) {
    List<Row> rows = new ArrayList<>(found.latest);
    LongAdder count = new LongAdder();
    connection.read(
        from,
        ends,
        Duration.ofSeconds(5),
        batch -> {
          for (int i = 0; i < batch.size(); i++) {
            DeadLetter dead = DeadLetter.read(batch, i);
            if (dead != null) {
              count.increment();
              rows.add(0, rowOf(dead, batch, i));
            }
          }
          rows.sort(Comparator.comparingLong(Row::millis).reversed());
          rows.subList(Math.min(SHOWN, rows.size()), rows.size()).clear();
        });
    return new Found(found.total + count.sum(), whole, List.copyOf(rows));
  }

  private static Row rowOf(DeadLetter dead, InputBatch batch, int index) {
    return new Row(
        batch.timestamp(index),
        batch.partition().partition() + ":" + batch.offset(index),
        dead.step(),
        dead.cause(),
        dead.attempts(),
        Objects.toString(dead.pendingRecord().origin(), null),
        text(dead.pendingRecord().key()),
        text(dead.pendingRecord().value()));
  }

  private static @Nullable String text(byte @Nullable [] bytes) {
    return bytes == null
        ? null
        : new String(bytes, 0, Math.min(bytes.length, MAX_CHARS), UTF_8)
            + (bytes.length > MAX_CHARS ? "..." : "");
  }
}
