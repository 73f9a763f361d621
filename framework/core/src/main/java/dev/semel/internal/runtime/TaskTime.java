package dev.semel.internal.runtime;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.control.Ends;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.TaskClock;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.time.EventTimeSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves one task's event time where its records do not, and says what to commit of it. */
final class TaskTime {
  private static final Logger LOG = LoggerFactory.getLogger(TaskTime.class);
  private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(10);

  private record TimedPartition(
      TopicPartition partition,
      EventTimeSpec spec,
      TaskClock.Input input,
      Idleness idleness,
      Alignment alignment) {}

  final TaskClock clock;
  private final Environment environment;
  private final Map<TopicPartition, TimedPartition> sources = new LinkedHashMap<>();
  private final Map<TopicPartition, Long> unreported = new LinkedHashMap<>();
  private long nextReportNanos;

  TaskTime(TaskStart start, Stage stage, Environment environment) {
    this.environment = environment;
    this.nextReportNanos = environment.scheduler().nanos();
    int number = start.tenure().task().partition();
    Map<String, TimeStatus> committed = new HashMap<>();
    for (String topic : stage.timedInputs()) {
      committed.put(topic, Stamp.timeOf(start.committed().get(new TopicPartition(topic, number))));
    }
    this.clock = new TaskClock(committed);
    if (committed.values().stream().anyMatch(TimeStatus::closed) && !closes()) {
      throw environment.deployment().closedBefore();
    }

    Set<Stage> group = environment.plan().sharingTimeWith(stage);
    Map<String, EventTimeSpec> peers = new HashMap<>();
    group.forEach(member -> peers.putAll(member.eventTimes()));
    stage
        .eventTimes()
        .forEach(
            (topic, spec) -> {
              TopicPartition own = new TopicPartition(topic, number);
              // Without a shuffle, its records meet only those of its own task.
              Predicate<TopicPartition> waitsFor =
                  other -> !other.equals(own) && (group.size() > 1 || other.partition() == number);
              sources.put(
                  own,
                  new TimedPartition(
                      own,
                      spec,
                      Objects.requireNonNull(clock.input(topic)),
                      new Idleness(own, peers, environment.scheduler().pipelineMillis()),
                      new Alignment(waitsFor, peers, environment.budget().leadBytes())));
            });
  }

  private boolean closes() {
    return environment.ends() != null && environment.ends().closes();
  }

  void took(Run run) {
    TimedPartition source = sources.get(run.batch().partition());
    if (source != null && !run.isEmpty()) {
      source.idleness.heard(clock.nowMillis());
      source.alignment.took(
          run.bytes(), Alignment.greatestTime(source.input.status(), source.spec));
    }
  }

  /** Returns the closing of a source that has reached the end of its run, if there is one. */
  Stretch.@Nullable Raise dueClose(Map<TopicPartition, Position> positions) {
    Ends ends = environment.ends();
    if (ends != null && ends.closes()) {
      for (TimedPartition source : sources.values()) {
        if (!source.input.closed() && offset(positions, source) >= ends.of(source.partition)) {
          return new Stretch.Raise(
              source.input, new TimeStatus(TimeStatus.NO_TIME, false, true, false));
        }
      }
    }
    return null;
  }

  /**
   * Returns the moves of idle sources. A run to the end has none, so that it goes by the log alone.
   */
  List<Stretch.Raise> review(Board board, Map<TopicPartition, Position> positions) {
    List<Stretch.Raise> raises = new ArrayList<>();
    for (TimedPartition source : sources.values()) {
      source.alignment.review(board);
      TimeStatus to =
          environment.ends() != null
              ? null
              : source.idleness.review(board, offset(positions, source), source.input.status());
      if (to != null) {
        raises.add(new Stretch.Raise(source.input, to));
      }
    }
    reportIfDue();
    return raises;
  }

  private static long offset(Map<TopicPartition, Position> positions, TimedPartition source) {
    return Objects.requireNonNull(positions.get(source.partition)).offset();
  }

  /** Returns the partitions that should not be fetched for now. */
  Set<TopicPartition> tooFarAhead() {
    Set<TopicPartition> ahead = Set.of();
    for (TimedPartition source : sources.values()) {
      if (source.alignment.tooFarAhead()) {
        ahead = new HashSet<>(ahead);
        ahead.add(source.partition);
      }
    }
    return ahead;
  }

  /** Ends the open epoch for one input, and returns what its stamp says. */
  TimeStatus seal(TopicPartition partition) {
    TaskClock.Input input = clock.input(partition.topic());
    if (input == null) {
      return TimeStatus.NONE;
    }
    long setAside = input.seal();
    if (setAside > 0) {
      unreported.merge(partition, setAside, Long::sum);
      reportIfDue();
    }
    return input.status();
  }

  private void reportIfDue() {
    if (!unreported.isEmpty() && environment.scheduler().nanos() - nextReportNanos >= 0) {
      report();
    }
  }

  void report() {
    nextReportNanos = environment.scheduler().nanos() + REPORT_NANOS;
    unreported.forEach(
        (partition, count) -> {
          TimedPartition source = sources.get(partition);
          String target = source == null ? null : source.spec.setAside();
          LOG.warn(
              "{} records of topic {}, partition {}, were {}.",
              count,
              partition.topic(),
              partition.partition(),
              target == null
                  ? "late, and are dropped"
                  : "late or dated in the future, and go to the topic " + target);
        });
    unreported.clear();
  }
}
