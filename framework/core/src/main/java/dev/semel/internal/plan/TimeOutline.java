package dev.semel.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.time.EventTimeSpec;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The part of an {@link Outline} that says where event time comes from.
 *
 * @param sources by topic
 * @param shuffles by topic, what moves the time of each shuffle that has any
 * @param lateTopics where late records go
 */
public record TimeOutline(
    Map<String, Source> sources,
    Map<String, Feed> shuffles,
    List<Table> tables,
    List<String> lateTopics) {
  static final TimeOutline NONE = new TimeOutline(Map.of(), Map.of(), List.of(), List.of());

  /** What moves the time of a source's silent partition. */
  public enum Silence {
    OTHER_PARTITIONS,
    CLOCK,
    NOTHING
  }

  /** A source, and how long a silent partition of it is waited for. */
  public record Source(Silence silence, long silenceMillis) {
    static final Source USUAL =
        new Source(Silence.OTHER_PARTITIONS, EventTimeSpec.USUAL_SILENCE_MILLIS);
  }

  /**
   * What moves the time of a step.
   *
   * @param sources those whose watermarks count, which the tables' do not
   * @param tables the places in {@link TimeOutline#tables} of those that are joined on the way
   */
  public record Feed(List<String> sources, List<Integer> tables) {}

  /** A {@link JoinedTable}, and what moves the time of the stream that it follows. */
  public record Table(
      List<String> sources, List<String> upstream, List<String> inputs, Feed stream) {}

  static TimeOutline of(Plan plan) {
    Map<Integer, Step> steps = new HashMap<>();
    plan.stages().forEach(stage -> stage.steps().forEach(step -> steps.put(step.id(), step)));
    Map<String, Source> sources = new TreeMap<>();
    Map<String, Feed> shuffles = new TreeMap<>();
    for (Step step : steps.values()) {
      if (step.work() instanceof Step.Read read && read.time() != null) {
        sources.put(read.topic().name(), sourceOf(read.time()));
      } else if (step.work() instanceof Step.Receive receive && receive.timed()) {
        shuffles.put(receive.topic().name(), feedOf(step.after(), plan, steps));
      }
    }
    List<Table> tables =
        plan.joinedTables().stream()
            .map(
                table ->
                    new Table(
                        List.copyOf(table.sources().keySet()),
                        table.upstream(),
                        table.inputs(),
                        feedOf(
                            requireNonNull(steps.get(table.join())).after().stream()
                                .filter(id -> id != table.step())
                                .toList(),
                            plan,
                            steps)))
            .toList();
    return new TimeOutline(sources, shuffles, tables, lateTopicsOf(plan));
  }

  private static Source sourceOf(EventTimeSpec time) {
    return new Source(
        time.neverIdle()
            ? Silence.NOTHING
            : time.byTheClock() ? Silence.CLOCK : Silence.OTHER_PARTITIONS,
        time.silenceMillis());
  }

  private static Feed feedOf(List<Integer> ends, Plan plan, Map<Integer, Step> steps) {
    List<Integer> tableSteps = plan.joinedTables().stream().map(JoinedTable::step).toList();
    Set<String> sources = new TreeSet<>();
    Set<Integer> tables = new TreeSet<>();
    Set<Integer> seen = new HashSet<>();
    for (Deque<Integer> left = new ArrayDeque<>(ends); !left.isEmpty(); ) {
      Step step = requireNonNull(steps.get(left.pop()));
      if (tableSteps.contains(step.id())) {
        tables.add(tableSteps.indexOf(step.id()));
      } else if (step.work() instanceof Step.Read read && read.timed()) {
        sources.add(read.topic().name());
      } else if (seen.add(step.id())
          && !(step.work() instanceof Step.Entry entry && !entry.timed())) {
        left.addAll(step.after());
      }
    }
    return new Feed(List.copyOf(sources), List.copyOf(tables));
  }

  /**
   * Returns the pipeline's own topic for late records, if it needs one, and those of its author.
   */
  public static List<String> lateTopicsOf(Plan plan) {
    return Stream.concat(
            plan.writesLateTopic() ? Stream.of(plan.lateTopic()) : Stream.empty(),
            plan.stages().stream()
                .flatMap(stage -> stage.eventTimes().values().stream())
                .flatMap(time -> Stream.ofNullable(time.setAside())))
        .distinct()
        .toList();
  }

  public Source source(String topic) {
    return sources.getOrDefault(topic, Source.USUAL);
  }
}
