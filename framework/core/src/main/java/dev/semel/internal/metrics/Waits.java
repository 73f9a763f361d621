package dev.semel.internal.metrics;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.commit.StatusFields;
import dev.semel.internal.metrics.Wait.Reason;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Waiting;
import dev.semel.internal.plan.TimeOutline;
import dev.semel.internal.watermark.Outlook;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds what event time waits for, from the committed offsets alone. A stamp says how much its
 * input holds back, and this follows each such input through shuffles and joins to the cause.
 */
public final class Waits {
  private static final long UNKNOWN_END = Long.MAX_VALUE;

  private record Input(
      TopicPartition at,
      TimeStatus time,
      StatusFields statusFields,
      long dueMillis,
      long lag,
      long end) {}

  /** The inputs are of one topic. */
  private record Cause(Reason reason, List<Input> inputs) {}

  private record Group(String topic, Reason reason) {}

  private final TimeOutline outline;
  private final Map<String, List<Input>> topics = new TreeMap<>();

  // Many inputs have one cause, and finding it takes a look at many.
  private final Map<TimeOutline.Feed, Optional<Cause>> causes = new HashMap<>();
  private final Map<TimeOutline.Table, Optional<Cause>> causesInTables = new HashMap<>();

  /**
   * Takes the partitions of all inputs with event time.
   *
   * @param starts where those without an offset begin
   */
  public Waits(
      TimeOutline outline,
      List<TopicPartition> partitions,
      Map<TopicPartition, OffsetAndMetadata> offsets,
      Map<TopicPartition, Long> starts,
      Map<TopicPartition, Long> ends) {
    this.outline = outline;
    for (TopicPartition at : partitions) {
      OffsetAndMetadata offset = offsets.get(at);
      // One that gave no answer must not pass for empty, or for read to its end.
      long end = ends.getOrDefault(at, UNKNOWN_END);
      long lag = end - (offset == null ? starts.getOrDefault(at, 0L) : offset.offset());
      topics
          .computeIfAbsent(at.topic(), unused -> new ArrayList<>())
          .add(
              new Input(
                  at,
                  Stamp.timeOf(offset),
                  StatusFields.of(offset, List.of()),
                  Outlook.decode(offset == null ? null : offset.metadata()).nextMillis(),
                  lag,
                  end));
    }
  }

  /** Returns the waits of the tasks that read these partitions. */
  public List<Wait> of(Predicate<TopicPartition> read) {
    Map<Group, Wait> waits = new LinkedHashMap<>();
    for (Input input : inputsOf(topics.keySet()).filter(one -> read.test(one.at)).toList()) {
      if (input.statusFields.waiting().total() > 0) {
        add(waits, causeOf(input), input.statusFields.waiting(), input.dueMillis);
      }
      if (input.statusFields.forTable().total() > 0) {
        add(waits, causeOfTableAt(input), input.statusFields.forTable(), input.dueMillis);
      }
    }
    return List.copyOf(waits.values());
  }

  /**
   * Returns the waits of the whole pipeline. If nothing waits on disk, it names the slowest source,
   * provided that another partition is ahead.
   */
  public List<Wait> all() {
    List<Wait> waits = of(unused -> true);
    if (!waits.isEmpty()) {
      return waits;
    }
    List<String> streams = new ArrayList<>(topics.keySet());
    streams.removeAll(outline.shuffles().keySet());
    outline.tables().forEach(table -> streams.removeAll(table.sources()));
    return open(streams).map(input -> input.time.watermark()).distinct().count() < 2
        ? List.of()
        : slowestOf(streams).map(cause -> waitOf(cause, Waiting.NOTHING, Outlook.NEVER)).stream()
            .toList();
  }

  private void add(Map<Group, Wait> waits, Cause cause, Waiting waiting, long dueMillis) {
    Wait wait = waitOf(cause, waiting, dueMillis);
    waits.merge(new Group(wait.topic(), wait.reason()), wait, Waits::joined);
  }

  private Wait waitOf(Cause cause, Waiting waiting, long dueMillis) {
    String topic = cause.inputs.get(0).at.topic();
    long least = cause.inputs.stream().mapToLong(one -> one.time.watermark()).min().orElseThrow();
    return new Wait(
        topic,
        cause.inputs.stream().map(input -> input.at.partition()).toList(),
        cause.reason,
        least == TimeStatus.NO_TIME ? null : least,
        waiting,
        dueMillis,
        outline.source(topic));
  }

  private static Wait joined(Wait one, Wait other) {
    Set<Integer> partitions = new TreeSet<>(one.partitions());
    partitions.addAll(other.partitions());
    Long mine = one.watermark();
    Long theirs = other.watermark();
    return new Wait(
        one.topic(),
        List.copyOf(partitions),
        one.reason(),
        mine == null || theirs == null ? null : Long.valueOf(Math.min(mine, theirs)),
        one.waiting().plus(other.waiting()),
        Math.min(one.dueMillis(), other.dueMillis()),
        one.source());
  }

  /** A shuffle is its own cause only if its senders have done their part. */
  private Cause causeOf(Input input) {
    TimeOutline.Feed feed = outline.shuffles().get(input.at.topic());
    return (feed == null ? Optional.<Cause>empty() : causeOf(feed))
        .filter(
            sender ->
                input.lag <= 0
                    || sender.reason != Reason.SILENT
                    || sender.inputs.get(0).time.watermark() <= input.time.watermark())
        .orElseGet(() -> new Cause(reasonOf(input), List.of(input)));
  }

  private Optional<Cause> causeOf(TimeOutline.Feed feed) {
    return causes.computeIfAbsent(
        feed,
        unused ->
            feed.tables().stream()
                .map(outline.tables()::get)
                .filter(this::awaited)
                .flatMap(table -> causeIn(table).stream())
                .findFirst()
                .or(() -> slowestOf(feed.sources())));
  }

  private boolean awaited(TimeOutline.Table table) {
    return inputsOf(table.inputs()).anyMatch(input -> input.statusFields.forTable().total() > 0);
  }

  /** A table that has caught up since its task's last commit follows its stream. */
  private Cause causeOfTableAt(Input input) {
    List<TimeOutline.Table> tables =
        outline.tables().stream()
            .filter(table -> table.inputs().contains(input.at.topic()))
            .toList();
    return Stream.concat(
            tables.stream().flatMap(table -> causeIn(table).stream()),
            tables.stream().flatMap(table -> causeOf(table.stream()).stream()))
        .findFirst()
        .orElseGet(() -> causeOf(input));
  }

  /** Returns nothing for a table that follows its stream. */
  private Optional<Cause> causeIn(TimeOutline.Table table) {
    return causesInTables.computeIfAbsent(
        table,
        unused ->
            empty(table.sources())
                ? firstTopicOf(Reason.EMPTY_TABLE, open(table.sources()))
                : firstTopicOf(
                        Reason.UNREAD_TABLE,
                        Stream.concat(open(table.upstream()), open(table.inputs()))
                            .filter(input -> input.lag > 0))
                    .or(() -> follows(table) ? Optional.empty() : slowestOf(table.sources())));
  }

  private boolean follows(TimeOutline.Table table) {
    return table.sources().stream()
        .noneMatch(topic -> outline.source(topic).silence() == TimeOutline.Silence.NOTHING);
  }

  private Optional<Cause> slowestOf(List<String> sources) {
    return open(sources)
        .min(Comparator.comparingLong(input -> input.time.watermark()))
        .flatMap(
            slowest -> {
              Reason reason = reasonOf(slowest);
              return firstTopicOf(
                  reason,
                  open(List.of(slowest.at.topic()))
                      .filter(input -> input.time.watermark() == slowest.time.watermark())
                      .filter(input -> reasonOf(input) == reason));
            });
  }

  private static Optional<Cause> firstTopicOf(Reason reason, Stream<Input> inputs) {
    List<Input> all = inputs.toList();
    return all.stream()
        .findFirst()
        .map(
            first ->
                new Cause(
                    reason,
                    all.stream().filter(one -> one.at.topic().equals(first.at.topic())).toList()));
  }

  private Reason reasonOf(Input input) {
    if (input.end == UNKNOWN_END) {
      return Reason.NO_LEADER;
    }
    if (input.lag > 0) {
      return Reason.UNREAD;
    }
    if (input.end == 0) {
      return empty(List.of(input.at.topic())) ? Reason.EMPTY_TOPIC : Reason.UNUSED;
    }
    TimeStatus.Ceiling ceiling = input.time.ceiling();
    long watermark = input.time.watermark();
    if (ceiling != null && watermark != TimeStatus.NO_TIME && watermark <= ceiling.timestamp()) {
      return Reason.TIMESTAMPS;
    }
    return input.time.due() ? Reason.BUSY : Reason.SILENT;
  }

  private boolean empty(List<String> names) {
    return inputsOf(names).allMatch(input -> input.end == 0);
  }

  private Stream<Input> open(Collection<String> names) {
    return inputsOf(names).filter(input -> !input.time.closed());
  }

  private Stream<Input> inputsOf(Collection<String> names) {
    return names.stream().flatMap(topic -> topics.getOrDefault(topic, List.of()).stream());
  }
}
