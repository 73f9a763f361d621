package dev.semel.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.time.EventTimeSpec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * The table of a join as of a time, whose time follows the stream's while it is caught up. A table
 * that is made by windows, sorts or timers is none: its rows come when its own watermark says.
 *
 * @param step the last step of the table's flow
 * @param join the step that follows it
 * @param inputs the inputs of the join's stage that feed it
 * @param upstream the inputs of earlier stages that feed it, each before those that it feeds
 * @param sources all the sources that feed it
 * @param extraDisorderMillis how much more disorder the table allows than the stream
 */
public record JoinedTable(
    int step,
    int join,
    List<String> inputs,
    List<String> upstream,
    Map<String, EventTimeSpec> sources,
    long extraDisorderMillis) {
  static List<JoinedTable> allOf(List<Stage> stages) {
    Map<Integer, Step> steps = new TreeMap<>();
    stages.forEach(stage -> stage.steps().forEach(step -> steps.put(step.id(), step)));
    List<JoinedTable> tables = new ArrayList<>();
    for (Stage stage : stages) {
      for (Step join : stage.steps()) {
        for (Step.Exit input : join.inputs()) {
          Step last = requireNonNull(steps.get(input.step()));
          if (last.is(Timing.Trait.TABLE)) {
            of(stage, join, last, steps).ifPresent(tables::add);
          }
        }
      }
    }
    return List.copyOf(tables);
  }

  private static Optional<JoinedTable> of(
      Stage stage, Step join, Step last, Map<Integer, Step> steps) {
    Collection<Step> table = flowTo(List.of(last.id()), steps);
    if (table.stream().anyMatch(step -> step.is(Timing.Trait.FIRES))) {
      return Optional.empty();
    }
    Collection<Step> stream =
        flowTo(join.after().stream().filter(id -> id != last.id()).toList(), steps);
    Map<Boolean, List<String>> topics =
        table.stream()
            .map(Step::work)
            .filter(Step.Entry.class::isInstance)
            .map(work -> ((Step.Entry) work).topic().name())
            .collect(Collectors.partitioningBy(stage.inputs()::contains));
    Map<String, EventTimeSpec> sources = sourcesOf(table);
    long extra = disorders(sources).max().orElse(0) - disorders(sourcesOf(stream)).min().orElse(0);
    return Optional.of(
        new JoinedTable(
            last.id(),
            join.id(),
            requireNonNull(topics.get(true)),
            requireNonNull(topics.get(false)),
            sources,
            Math.max(0, extra)));
  }

  /** Returns some steps and all that feed them, in order. */
  private static Collection<Step> flowTo(List<Integer> ends, Map<Integer, Step> steps) {
    Map<Integer, Step> flow = new TreeMap<>();
    for (Deque<Integer> left = new ArrayDeque<>(ends); !left.isEmpty(); ) {
      Step step = requireNonNull(steps.get(left.pop()));
      if (flow.put(step.id(), step) == null) {
        left.addAll(step.after());
      }
    }
    return flow.values();
  }

  private static Map<String, EventTimeSpec> sourcesOf(Collection<Step> flow) {
    Map<String, EventTimeSpec> sources = new TreeMap<>();
    for (Step step : flow) {
      if (step.work() instanceof Step.Read read && read.time() != null) {
        sources.put(read.topic().name(), read.time());
      }
    }
    return sources;
  }

  private static LongStream disorders(Map<String, EventTimeSpec> sources) {
    return sources.values().stream().mapToLong(EventTimeSpec::disorderMillis);
  }
}
