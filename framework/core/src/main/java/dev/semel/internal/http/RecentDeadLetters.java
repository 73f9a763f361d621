package dev.semel.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.admin.Connection;
import dev.semel.internal.failure.DeadLetter;
import dev.semel.internal.kafka.Administration;
import dev.semel.internal.plan.Names;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The latest committed dead letters of all instances. One thread at a time. */
final class RecentDeadLetters {
  private static final int SHOWN = 20;

  /** Markers take offsets too. */
  private static final int OFFSETS_BACK = 2 * SHOWN;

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

  private final Connection connection;
  private final Map<TopicPartition, Long> read = new HashMap<>();
  private List<Row> latest = List.of();

  RecentDeadLetters(Connection connection) {
    this.connection = connection;
  }

  List<Row> read() {
    List<TopicPartition> partitions = new ArrayList<>();
    Administration cluster = connection.cluster();
    cluster
        .describe(List.of(Names.deadLetterTopic(connection.pipeline())))
        .forEach((topic, info) -> partitions.addAll(info.partitionsOf(topic)));
    Map<TopicPartition, Long> ends = cluster.stableEndOffsets(partitions);
    if (ends.equals(read)) {
      return latest;
    }
    Map<TopicPartition, Long> starts = new HashMap<>(cluster.startOffsets(ends.keySet()));
    starts.replaceAll(
        (partition, start) ->
            Math.max(
                Math.max(start, read.getOrDefault(partition, 0L)),
                ends.getOrDefault(partition, 0L) - OFFSETS_BACK));
    List<Row> rows = new ArrayList<>(latest);
    connection.read(
        starts,
        ends,
        Duration.ofSeconds(5),
        batch -> {
          for (int i = 0; i < batch.size(); i++) {
            DeadLetter dead = DeadLetter.read(batch, i);
            if (dead != null) {
              rows.add(
                  0,
                  new Row(
                      batch.timestamp(i),
                      batch.partition().partition() + ":" + batch.offset(i),
                      dead.step(),
                      dead.cause(),
                      dead.attempts(),
                      Objects.toString(dead.pendingRecord().origin(), null),
                      text(dead.pendingRecord().key()),
                      text(dead.pendingRecord().value())));
            }
          }
        });
    read.putAll(ends);
    latest =
        rows.stream()
            .sorted(Comparator.comparingLong(Row::millis).reversed())
            .limit(SHOWN)
            .toList();
    return latest;
  }

  private static @Nullable String text(byte @Nullable [] bytes) {
    return bytes == null
        ? null
        : new String(bytes, 0, Math.min(bytes.length, MAX_CHARS), UTF_8)
            + (bytes.length > MAX_CHARS ? "..." : "");
  }
}
