package dev.semel.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.commit.StatusFields;
import dev.semel.internal.control.Registry;
import dev.semel.internal.control.ShuffleLag;
import dev.semel.internal.kafka.Administration;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.OffsetErrors;
import dev.semel.internal.metrics.Wait;
import dev.semel.internal.metrics.Waits;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Wording;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Outline;
import dev.semel.internal.sink.SinkSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * How far a pipeline has come, as Kafka alone tells it. Its JSON has these names, which scripts
 * rely on.
 *
 * @param lag over all partitions whose lag is known
 * @param members the {@code group.instance.id} of each worker
 * @param blocking the transactions that have stood open for a while in what it reads or writes
 * @param waits what event time waits for
 * @param late the topics that late records have gone to
 * @param notes what is missing from it
 */
public record Status(
    String pipeline,
    long lag,
    List<String> members,
    boolean replayUnderWay,
    List<Partition> partitions,
    List<Blocking> blocking,
    List<Awaited> waits,
    List<Late> late,
    List<Sink> sinks,
    List<String> notes) {
  private static final Duration LONG_OPEN = Duration.ofMillis(500);

  /**
   * One partition of a source or a shuffle.
   *
   * @param end the high watermark, as Kafka's own tools have it; null if no leader answers
   * @param lag the offsets up to the end; in a shuffle, the rows
   * @param holdsWatermark whether it is one that event time waits for
   */
  public record Partition(
      String topic,
      int partition,
      boolean shuffle,
      @Nullable String owner,
      @Nullable String host,
      @Nullable Long committed,
      @Nullable Long end,
      @Nullable Long lag,
      @Nullable Long watermark,
      boolean idle,
      boolean holdsWatermark) {}

  /** {@code transactionalId} is empty if no coordinator owns up to the producer. */
  public record Blocking(
      String topic,
      int partition,
      long offset,
      long producerId,
      String transactionalId,
      long lastWriteMillis) {}

  /** A {@link Wait}, with its reason in lower case. */
  public record Awaited(
      String topic,
      List<Integer> partitions,
      String reason,
      @Nullable Long watermark,
      long records,
      long windows,
      long timers,
      String text) {
    static Awaited of(Wait wait) {
      return new Awaited(
          wait.topic(),
          wait.partitions(),
          wait.reason().name().toLowerCase(Locale.ROOT),
          wait.watermark(),
          wait.waiting().records(),
          wait.waiting().windows(),
          wait.waiting().timers(),
          wait.text());
    }
  }

  /** How many records were set aside in one topic, since the pipeline began or was replayed. */
  public record Late(String topic, long records, String text) {
    static Late of(String topic, long records) {
      return new Late(
          topic,
          records,
          "%s gone to the topic %s."
              .formatted(
                  Wording.count(records, "late record") + (records == 1 ? " has" : " have"),
                  topic));
    }
  }

  /**
   * How far a sink's database is behind its outbox.
   *
   * @param lag in rows
   * @param failing whether nothing has succeeded since the last error
   */
  public record Sink(
      String name,
      long lag,
      boolean failing,
      @Nullable String lastError,
      @Nullable Long lastErrorMillis,
      String text) {
    static Sink of(String outbox, List<Partition> partitions, Registry registry) {
      String name = SinkSpec.nameOf(outbox);
      long lag = lagOf(partitions.stream().filter(one -> one.topic.equals(outbox)));
      String behind = "The sink '%s' has a lag of %d.".formatted(name, lag);
      return registry
          .sinks()
          .lastError(name)
          .map(
              error ->
                  new Sink(
                      name,
                      lag,
                      error.lasts(),
                      error.text(),
                      error.millis(),
                      "%s %s %s: %s"
                          .formatted(
                              behind,
                              error.lasts() ? "It has been failing since" : "Its last error was at",
                              Instant.ofEpochMilli(error.millis()),
                              error.text())))
          .orElse(new Sink(name, lag, false, null, null, behind));
    }
  }

  private static long lagOf(Stream<Partition> partitions) {
    return partitions.map(Partition::lag).mapToLong(lag -> lag == null ? 0 : lag).sum();
  }

  public static Status read(Registry registry, Administration cluster) {
    registry.refresh();
    Outline outline = registry.outline();
    List<TopicPartition> inputs =
        partitionsOf(cluster, Stream.of(outline.sources(), outline.shuffles()));
    Map<TopicPartition, Administration.Owner> owners = new HashMap<>();
    var assignments = cluster.assignments();
    assignments.forEach((owner, own) -> own.forEach(partition -> owners.put(partition, owner)));
    // The offsets first, so that none is beyond its end.
    Map<TopicPartition, OffsetAndMetadata> offsets = cluster.lastOffsets(inputs);
    Map<TopicPartition, Long> ends = cluster.knownEndOffsets(inputs);
    Map<TopicPartition, Long> starts =
        cluster.knownStartOffsets(
            ends.keySet().stream().filter(input -> !offsets.containsKey(input)).toList());
    List<String> timed = outline.timedInputs();
    List<Wait> waits =
        new Waits(
                outline.time(),
                inputs.stream().filter(input -> timed.contains(input.topic())).toList(),
                offsets,
                starts,
                ends)
            .all();
    Set<TopicPartition> awaited = new HashSet<>();
    waits.forEach(
        wait ->
            wait.partitions()
                .forEach(number -> awaited.add(new TopicPartition(wait.topic(), number))));

    Map<TopicPartition, Long> packed =
        new ShuffleLag(registry, offsets, ends).furtherRows(outline.shuffles());
    List<Partition> rows = new ArrayList<>();
    for (TopicPartition input : inputs) {
      OffsetAndMetadata offset = offsets.get(input);
      Administration.Owner owner = owners.get(input);
      TimeStatus time = Stamp.timeOf(offset);
      Long end = ends.get(input);
      Long from = offset == null ? starts.get(input) : Long.valueOf(offset.offset());
      rows.add(
          new Partition(
              input.topic(),
              input.partition(),
              outline.shuffles().contains(input.topic()),
              owner == null ? null : owner.worker(),
              owner == null ? null : owner.host(),
              offset == null ? null : offset.offset(),
              end,
              end == null || from == null
                  ? null
                  : Math.max(0, end - from) + packed.getOrDefault(input, 0L),
              time.watermark() == TimeStatus.NO_TIME ? null : time.watermark(),
              time.idle(),
              awaited.contains(input)));
    }
    List<String> notes = new ArrayList<>();
    outline.sources().stream()
        .filter(topic -> inputs.stream().noneMatch(input -> input.topic().equals(topic)))
        .forEach(
            topic -> notes.add("The input " + topic + " does not exist, and is not in the lag."));
    noteLeaderless(inputs, ends, "The lag there is not known, and is left out.", notes);
    registry.rescales().notice(registry.pipeline()).ifPresent(notes::add);
    List<Blocking> blocking = List.of();
    try {
      List<TopicPartition> others = othersOf(registry, outline, cluster);
      Map<TopicPartition, Long> watched = new HashMap<>(cluster.knownEndOffsets(others));
      noteLeaderless(others, watched, "Work that reads or writes there waits.", notes);
      watched.putAll(ends);
      blocking = blocking(cluster, watched);
    } catch (KafkaFault | SemelException e) {
      notes.add("It is not known whether a transaction blocks readers. " + e.getMessage());
    }
    return new Status(
        registry.pipeline(),
        lagOf(rows.stream()),
        assignments.keySet().stream().map(Administration.Owner::worker).sorted().toList(),
        registry.replayUnderWay(),
        rows,
        blocking,
        waits.stream().map(Awaited::of).toList(),
        late(outline, offsets),
        outline.outboxes().stream().map(outbox -> Sink.of(outbox, rows, registry)).toList(),
        notes);
  }

  /** Returns the partitions that the pipeline uses beside its inputs. */
  private static List<TopicPartition> othersOf(
      Registry registry, Outline outline, Cluster cluster) {
    List<String> deadLetters =
        outline.deadLetters() ? List.of(Names.deadLetterTopic(registry.pipeline())) : List.of();
    return partitionsOf(
        cluster,
        Stream.of(outline.tables(), outline.outputs(), registry.changelogs(), deadLetters));
  }

  private static void noteLeaderless(
      List<TopicPartition> asked,
      Map<TopicPartition, Long> ends,
      String effect,
      List<String> notes) {
    List<TopicPartition> missing = asked.stream().filter(one -> !ends.containsKey(one)).toList();
    if (!missing.isEmpty()) {
      notes.add(OffsetErrors.noLeader(missing) + " " + effect);
    }
  }

  private static List<Late> late(Outline outline, Map<TopicPartition, OffsetAndMetadata> offsets) {
    Map<String, Long> counts = new TreeMap<>();
    for (Outline.Part stage : outline.stages()) {
      List<String> inputs = stage.inputs();
      Map<Integer, List<OffsetAndMetadata>> tasks = new HashMap<>();
      offsets.forEach(
          (input, offset) -> {
            if (inputs.contains(input.topic())) {
              tasks.computeIfAbsent(input.partition(), unused -> new ArrayList<>()).add(offset);
            }
          });
      for (List<OffsetAndMetadata> task : tasks.values()) {
        StatusFields.lateOf(task, outline.time().lateTopics())
            .forEach((topic, count) -> counts.merge(topic, count, Long::sum));
      }
    }
    return counts.entrySet().stream().map(one -> Late.of(one.getKey(), one.getValue())).toList();
  }

  private static List<TopicPartition> partitionsOf(Cluster cluster, Stream<List<String>> topics) {
    List<String> names = topics.flatMap(List::stream).distinct().toList();
    Map<String, Cluster.TopicInfo> found = cluster.describe(names);
    return names.stream()
        .filter(found::containsKey)
        .flatMap(topic -> requireNonNull(found.get(topic)).partitionsOf(topic).stream())
        .toList();
  }

  /**
   * A busy pipeline nearly always has a transaction open, so only one that is still there at a
   * second look counts.
   */
  private static List<Blocking> blocking(Administration cluster, Map<TopicPartition, Long> ends) {
    Map<TopicPartition, Long> stuck = new HashMap<>(cluster.stableEndOffsets(ends.keySet()));
    stuck
        .entrySet()
        .removeIf(stable -> stable.getValue() >= ends.getOrDefault(stable.getKey(), 0L));
    if (stuck.isEmpty()) {
      return List.of();
    }
    Utils.sleep(LONG_OPEN.toMillis());
    stuck.entrySet().retainAll(cluster.stableEndOffsets(List.copyOf(stuck.keySet())).entrySet());
    return cluster.oldestTransactions(stuck.keySet()).stream()
        .filter(open -> open.startOffset() <= stuck.getOrDefault(open.partition(), -1L))
        .map(
            open ->
                new Blocking(
                    open.partition().topic(),
                    open.partition().partition(),
                    open.startOffset(),
                    open.producerId(),
                    open.transactionalId(),
                    open.lastWriteMillis()))
        .sorted(Comparator.comparing(Blocking::topic).thenComparingInt(Blocking::partition))
        .toList();
  }
}
