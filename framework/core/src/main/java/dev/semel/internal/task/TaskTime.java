package dev.semel.internal.task;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.RunEnds;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.plan.RouteMap;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.time.Alignment;
import dev.semel.internal.time.EventTimeSpec;
import dev.semel.internal.time.FollowClock;
import dev.semel.internal.time.FollowPartitions;
import dev.semel.internal.time.Silence;
import dev.semel.internal.time.SourceWatermarks;
import dev.semel.internal.watermark.Horizon;
import dev.semel.internal.watermark.InputClock;
import dev.semel.internal.watermark.Outlook;
import dev.semel.internal.watermark.TaskClock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Moves one task's event time where its records do not, and says what to commit of it. */
public final class TaskTime {

  /** A worker knows its own inputs' times at once, so they can keep much closer than the others. */
  private record TimedPartition(
      TopicPartition partition,
      EventTimeSpec spec,
      InputClock input,
      Silence silence,
      boolean aligned,
      Alignment inPipeline,
      Alignment inWorker,
      Alignment inTask) {}

  final TaskClock clock;
  final RouteMap routes;
  private final TaskEnvironment environment;
  private final Map<TopicPartition, TimedPartition> sources = new LinkedHashMap<>();
  private final List<TableTime> tables;

  /** Their times say nothing of how far they have been read, so they take no part in alignment. */
  private final Set<String> tableSources = new HashSet<>();

  private final Map<String, EventTimeSpec> peers = new HashMap<>();

  /** Without a shuffle, its records meet only those of its own task. */
  private final boolean meetsOtherTasks;

  /** Names the stages whose records meet its own: it is the same for all their tasks. */
  private final String timeGroup;

  private Set<TopicPartition> backlogged = Set.of();
  private long recordsRead;
  private Outlook outlook = Outlook.NONE;

  TaskTime(TaskStart start, Stage stage, TaskEnvironment environment) {
    this.environment = environment;
    long now = environment.scheduler().pipelineMillis();
    int number = start.tenure().task().partition();
    Map<String, TimeStatus> committed = new HashMap<>();
    for (String topic : stage.timedInputs()) {
      committed.put(topic, Stamp.timeOf(start.committed().get(new TopicPartition(topic, number))));
    }
    // An input that the stage has gained must not open its windows again.
    long carried = environment.carriedWatermark(start.tenure().task());
    committed.replaceAll(
        (topic, time) -> time.equals(TimeStatus.NONE) ? TimeStatus.at(carried) : time);
    this.clock = new TaskClock(committed);
    this.routes = new RouteMap(environment.plan(), stage, clock);
    this.tables = routes.tables().stream().map(table -> new TableTime(table, number, now)).toList();
    environment
        .plan()
        .joinedTables()
        .forEach(table -> tableSources.addAll(table.sources().keySet()));
    if (committed.values().stream().anyMatch(TimeStatus::closed) && !closes()) {
      throw environment.closedBefore();
    }

    Set<Stage> group = environment.plan().sharingTimeWith(stage);
    meetsOtherTasks = group.size() > 1;
    timeGroup = Collections.min(group.stream().map(Stage::name).toList());
    group.forEach(member -> peers.putAll(member.eventTimes()));
    stage
        .eventTimes()
        .forEach(
            (topic, spec) -> {
              TopicPartition own = new TopicPartition(topic, number);

              sources.put(
                  own,
                  new TimedPartition(
                      own,
                      spec,
                      Objects.requireNonNull(clock.input(topic)),
                      spec.byTheClock()
                          ? new FollowClock(own, peers, now)
                          : new FollowPartitions(own, spec.disorderMillis(), now),
                      !tableSources.contains(topic),
                      new Alignment(environment.budget().leadBytes()),
                      new Alignment(2 * environment.budget().leadInTaskBytes()),
                      new Alignment(environment.budget().leadInTaskBytes())));
            });
    if (meetsOtherTasks) {
      // Until the first review says otherwise, any other partition may be far behind.
      sources.values().forEach(source -> source.inPipeline.behind(TimeStatus.NO_TIME));
    }
  }

  private boolean closes() {
    return environment.ends() != null && environment.ends().closes();
  }

  /** Returns how many records the task has read in this tenure. */
  long recordsRead() {
    return recordsRead;
  }

  /** Returns what the stamps of the epoch that was sealed last say to other stages. */
  Outlook outlook() {
    return outlook;
  }

  void sealed(Outlook latest) {
    outlook = latest;
  }

  void took(Run run) {
    recordsRead += run.toExclusive() - run.from();
    TimedPartition source = sources.get(run.batch().partition());
    if (source != null && !run.isEmpty()) {
      if (source.input.takeHeard()) {
        source.silence.heard(clock.nowMillis());
      }
      if (!source.aligned) {
        return;
      }
      source.inPipeline.took(run.bytes(), greatestTime(source));
      if (meetsOtherTasks) {
        source.inWorker.took(run.bytes(), greatestTime(source));
      }
      if (sources.size() > 1) {
        source.inTask.took(run.bytes(), greatestTime(source));
        alignOwn();
      }
    }
  }

  private static long greatestTime(TimedPartition source) {
    return Alignment.greatestTime(source.input.status(), source.spec);
  }

  /**
   * Keeps a worker's tasks close to each other, since the further ahead one is, the more windows
   * are open. The benchmark is q8.
   */
  public static void align(Collection<Task> ofOneWorker) {
    Map<String, Long> slowest = new HashMap<>();
    for (Task task : ofOneWorker) {
      // One that is stuck stops no other.
      if (!task.broken() && task.accepting() && !task.time().sources.isEmpty()) {
        slowest.merge(task.time().timeGroup, task.time().slowestOwn(), Math::min);
      }
    }
    for (Task task : ofOneWorker) {
      for (TimedPartition source : task.time().sources.values()) {
        source.inWorker.behind(slowest.getOrDefault(task.time().timeGroup, Alignment.NOBODY));
      }
    }
  }

  private long slowestOwn() {
    long slowest = Alignment.NOBODY;
    for (TimedPartition source : sources.values()) {
      if (source.aligned && backlogged.contains(source.partition)) {
        slowest = Math.min(slowest, greatestTime(source));
      }
    }
    return slowest;
  }

  private void alignOwn() {
    long slowest = slowestOwn();
    for (TimedPartition source : sources.values()) {
      source.inTask.behind(slowest);
    }
  }

  private long slowestBut(TopicPartition own, SourceWatermarks watermarks) {
    long slowest = Alignment.NOBODY;
    for (Map.Entry<TopicPartition, SourceWatermarks.Row> row : watermarks.rows().entrySet()) {
      EventTimeSpec spec = peers.get(row.getKey().topic());
      if (spec != null
          && !tableSources.contains(row.getKey().topic())
          && row.getValue().backlogged()
          && !row.getKey().equals(own)) {
        slowest = Math.min(slowest, Alignment.greatestTime(row.getValue().time(), spec));
      }
    }
    return slowest;
  }

  /**
   * Returns the closing of a table, or of a source that has reached the end of its run, if there is
   * one.
   */
  WorkBatch.@Nullable Action dueClose(
      Map<TopicPartition, Position> positions,
      long redriven,
      @Nullable PendingRecords pendingRecords) {
    RunEnds ends = environment.ends();
    if (ends != null && ends.closes() && redriven >= ends.redrives()) {
      for (TimedPartition source : sources.values()) {
        if (!source.input.closed() && offset(positions, source) >= ends.of(source.partition)) {
          return WorkBatch.Action.raising(source.input, TimeStatus.closedAt(TimeStatus.NO_TIME));
        }
      }
    }
    for (TableTime table : tables) {
      WorkBatch.Action close = table.dueClose(pendingRecords);
      if (close != null) {
        return close;
      }
    }
    return null;
  }

  /**
   * Returns the moves that no record makes. No source is silent in a run to the end, so that it
   * goes by the log alone.
   */
  List<WorkBatch.Action> review(
      SourceWatermarks watermarks,
      Map<TopicPartition, Position> positions,
      @Nullable PendingRecords pendingRecords) {
    List<WorkBatch.Action> raises = new ArrayList<>();
    backlogged =
        sources.keySet().stream()
            .filter(
                own ->
                    watermarks.rows().containsKey(own) && watermarks.rows().get(own).backlogged())
            .collect(Collectors.toSet());
    alignOwn();
    for (TimedPartition source : sources.values()) {
      if (meetsOtherTasks) {
        source.inPipeline.behind(slowestBut(source.partition, watermarks));
      }
      // A record whose time is not known yet may be the one to confirm or refute a jump.
      WorkBatch.Action move =
          watermarks.complete() && (pendingRecords == null || !pendingRecords.stopsInput())
              ? moveOf(source, watermarks, offset(positions, source))
              : null;
      if (move != null) {
        raises.add(move);
      }
    }
    for (TableTime table : tables) {
      WorkBatch.Action move =
          table.review(watermarks, positions, pendingRecords, environment.scheduler().nanos());
      if (move != null) {
        raises.add(move);
      }
    }
    return raises;
  }

  /** Returns the moves that must come before the turn of anything that an earlier tenure left. */
  List<WorkBatch.Action> resumeTables(PendingRecords pendingRecords) {
    return tables.stream()
        .flatMap(table -> Stream.ofNullable(table.resume(pendingRecords)))
        .toList();
  }

  private WorkBatch.@Nullable Action moveOf(
      TimedPartition source, SourceWatermarks watermarks, long position) {
    SourceWatermarks.Row row = watermarks.rows().get(source.partition);
    TimeStatus to =
        environment.ends() != null
            ? null
            : source.silence.review(watermarks, position, source.input.status());
    if (to != null) {
      return WorkBatch.Action.raising(source.input, to);
    }
    // A reading with a lesser end is older than the record, and cannot say that none follows.
    return source.input.awaitsEnd()
            && row != null
            && (position == row.end() || (environment.ends() != null && position > row.end()))
        ? new WorkBatch.Action(() -> source.input.noteReadToEnd(watermarks.askedMillis()))
        : null;
  }

  /** Returns whether time will move even if no record comes and no time passes. */
  boolean due() {
    return tables.stream().anyMatch(TableTime::due)
        || sources.values().stream().anyMatch(source -> source.input.claim() != null);
  }

  private static long offset(Map<TopicPartition, Position> positions, TimedPartition source) {
    return Objects.requireNonNull(positions.get(source.partition)).offset();
  }

  /** Returns the partitions that should not be fetched for now. */
  public Set<TopicPartition> tooFarAhead() {
    Set<TopicPartition> ahead = Set.of();
    for (TimedPartition source : sources.values()) {
      long time = greatestTime(source);
      if (source.inPipeline.tooFarAhead(time)
          || source.inWorker.tooFarAhead(time)
          || source.inTask.tooFarAhead(time)) {
        ahead = new HashSet<>(ahead);
        ahead.add(source.partition);
      }
    }
    return ahead;
  }

  /** Returns an input of the table that a step waits for, if it waits for one. */
  @Nullable String tableThatHolds(Horizon step) {
    return tables.stream()
        .filter(table -> table.holds(step))
        .map(TableTime::input)
        .findFirst()
        .orElse(null);
  }

  /** Returns what an input's stamp says. */
  TimeStatus statusOf(TopicPartition partition) {
    InputClock input = clock.input(partition.topic());
    return input == null ? TimeStatus.NONE : input.status();
  }
}
