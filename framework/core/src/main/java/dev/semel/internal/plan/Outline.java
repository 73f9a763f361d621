package dev.semel.internal.plan;

import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.sink.SinkSpec;
import dev.semel.internal.state.Format;
import dev.semel.internal.state.StateSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A plan without its code: what the control topic keeps for commands, and what is drawn of it.
 *
 * @param outputs the topics that it is known to write
 * @param shuffleTypes by topic, the kinds of its {@link Format}
 * @param time empty in an outline of format 1
 * @param rows likewise
 */
public record Outline(
    List<Part> stages,
    List<Node> steps,
    List<String> tables,
    List<String> outputs,
    boolean deadLetters,
    Map<String, Map<String, String>> shuffleTypes,
    TimeOutline time,
    RowsOutline rows) {

  public Outline {
    time = Objects.requireNonNullElse(time, TimeOutline.NONE);
    rows = Objects.requireNonNullElse(rows, RowsOutline.NONE);
  }

  /** A stage. It has a changelog if it has any states. */
  public record Part(
      String name,
      List<String> sources,
      List<String> shuffles,
      List<String> timed,
      List<String> states) {
    public List<String> inputs() {
      return Stream.concat(sources.stream(), shuffles.stream()).toList();
    }
  }

  /** A step, and those that feed it, through a shuffle too. */
  public record Node(int id, String name, String stage, List<Integer> after, List<String> states) {}

  static Outline of(Plan plan) {
    List<Part> parts = new ArrayList<>();
    Map<Integer, Node> nodes = new TreeMap<>();
    Map<String, Map<String, String>> types = new TreeMap<>();
    for (Stage stage : plan.stages()) {
      parts.add(
          new Part(
              stage.name(),
              stage.sources(),
              stage.received().stream().map(shuffle -> shuffle.topic().name()).toList(),
              List.copyOf(stage.eventTimes().keySet()),
              namesOf(stage.states().stream())));
      for (ShuffleSpec shuffle : stage.received()) {
        TopicSpec topic = shuffle.topic();
        types.put(topic.name(), Format.of(List.of(topic.values(), topic.keys())).kinds());
      }
      for (Step step : stage.steps()) {

        List<String> states =
            step.work() instanceof Step.Operate work
                ? namesOf(work.states().stream().filter(state -> !state.serves()))
                : List.of();
        nodes.putIfAbsent(
            step.id(), new Node(step.id(), step.name(), stage.name(), step.after(), states));
      }
    }
    return new Outline(
        parts,
        List.copyOf(nodes.values()),
        plan.tables().stream().map(TopicSpec::name).toList(),
        plan.outputs(),
        plan.policies().anyDeadLetters(),
        types,
        TimeOutline.of(plan),
        RowsOutline.of(plan));
  }

  private static List<String> namesOf(Stream<StateSpec> states) {
    return states.map(StateSpec::name).toList();
  }

  public List<String> sources() {
    return stages.stream().flatMap(stage -> stage.sources.stream()).sorted().toList();
  }

  public List<String> shuffles() {
    return stages.stream().flatMap(stage -> stage.shuffles.stream()).toList();
  }

  /** Returns those of the shuffles that are the outboxes of sinks. */
  public List<String> outboxes() {
    return shuffles().stream().filter(SinkSpec::isOutbox).toList();
  }

  /** Returns the others, whose records and offsets go with the state. */
  public List<String> shufflesOfSteps() {
    return shuffles().stream().filter(topic -> !SinkSpec.isOutbox(topic)).toList();
  }

  /** Returns whether a later plan has this shuffle, and can read what this one wrote to it. */
  public boolean stillReadBy(Outline later, String shuffle) {
    Map<String, String> now = later.shuffleTypes.get(shuffle);
    return now != null
        && new Format(shuffleTypes.getOrDefault(shuffle, now)).readsAs(new Format(now));
  }

  public List<String> timed() {
    return stages.stream().flatMap(stage -> stage.timed.stream()).toList();
  }

  /** Returns the sources and the shuffles with event time. */
  public List<String> timedInputs() {
    return Stream.concat(timed().stream(), time.shuffles().keySet().stream()).toList();
  }

  /** Returns the names of the stages that have a changelog. */
  public List<String> statefulStages() {
    return stages.stream().filter(stage -> !stage.states.isEmpty()).map(Part::name).toList();
  }

  /** Returns what is left of it after a reset, when no state has the rows of any table. */
  public Outline withoutRows() {
    return new Outline(
        stages,
        steps,
        tables,
        outputs,
        deadLetters,
        shuffleTypes,
        time,
        new RowsOutline(rows.sources(), Map.of()));
  }
}
