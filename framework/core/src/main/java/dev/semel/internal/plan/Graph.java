package dev.semel.internal.plan;

import dev.semel.SemelException;
import dev.semel.internal.failure.Policies;
import dev.semel.internal.failure.Rule;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.shuffle.Combination;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.sink.SinkSpec;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.time.EventTimeSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pipeline's steps while it is being described, and the rules that cut them into stages. */
public final class Graph {
  private final String pipeline;
  private final List<Step> steps = new ArrayList<>();
  private final Set<String> topicsRead = new HashSet<>();
  private final Map<String, StateSpec> states = new HashMap<>();
  private final Map<Integer, Set<String>> stageNames = new HashMap<>();

  private final List<Rule> rules = new ArrayList<>();
  private final Map<Integer, List<Rule>> stepRules = new HashMap<>();
  private Upgrades upgrades = Upgrades.NONE;
  private double deadShare;
  private int deadBurst = Policies.ANY_BURST;

  public Graph(String pipeline) {
    this.pipeline = pipeline;
  }

  /** Adds a step that reads a topic, and returns its id. */
  public int read(TopicSpec topic, @Nullable EventTimeSpec time) {
    if (!topicsRead.add(topic.name())) {
      throw new SemelException(
          "The topic %s is read twice. Read it once, and use that Flow as often as you like."
              .formatted(topic.name()));
    }
    return append("read " + topic.name(), List.of(), new Step.Read(topic, time));
  }

  /** Adds a shuffle after {@code inputs}, and returns the step that reads it. */
  public int shuffle(List<Step.Exit> inputs, ShuffleSpec shuffle) {
    int send = append("shuffle " + shuffle.name(), inputs, new Step.Send(shuffle, null));
    return receive(shuffle, List.of(send));
  }

  /** Adds the step that reads a shuffle, which these steps write, and returns its id. */
  public int receive(ShuffleSpec shuffle, List<Integer> senders) {
    if (!topicsRead.add(shuffle.topic().name())) {
      throw new SemelException("Two shuffles are named '" + shuffle.name() + "'. Rename one.");
    }
    return append(
        "read the shuffle " + shuffle.name(), List.of(), new Step.Receive(shuffle, senders));
  }

  /** No pipeline's name has the two dashes, so no two pipelines can share a shuffle. */
  public String shuffleTopic(String shuffle) {
    return pipeline + "--" + shuffle + "-shuffle";
  }

  public String outboxTopic(SinkSpec sink) {
    String topic = pipeline + "--" + sink.outbox();
    if (topicsRead.contains(topic)) {
      throw new SemelException(
          "Two sinks are named '%s'. Merge their flows, or give one a name of its own."
              .formatted(sink.name()));
    }
    return topic;
  }

  /** Gives each step that writes a shuffle the aggregate, if any, that is all that reads it. */
  private void combineBeforeShuffles() {
    for (Step step : List.copyOf(steps)) {
      if (step.work() instanceof Step.Send send) {
        Step.Send combining =
            new Step.Send(send.shuffle(), combinationAfter(steps.get(step.id() + 1)));
        steps.set(step.id(), new Step(step.id(), step.name(), step.inputs(), combining));
      }
    }
  }

  private @Nullable Combination combinationAfter(Step receive) {
    List<Step> readers = followers(receive);
    if (readers.size() != 1
        || readers.get(0).inputs().size() != 1
        // Its own policy could not follow its function to the other side.
        || stepRules.containsKey(readers.get(0).id())
        || !(readers.get(0).work() instanceof Step.Operate aggregate)) {
      return null;
    }
    Combination combination = aggregate.combination();
    if (combination != null
        && combination.emitsEarly()
        && !(rules.isEmpty() && stepRules.isEmpty())) {
      return null;
    }
    // Without windows there would be fewer results than records, which no one may be able to tell.
    return combination != null
            && (combination.windows() != null
                || followers(readers.get(0)).stream()
                    .allMatch(next -> next.has(Step.Fact.COALESCES)))
        ? combination
        : null;
  }

  private List<Step> followers(Step step) {
    return steps.stream()
        .filter(other -> other.inputs().stream().anyMatch(input -> input.step() == step.id()))
        .toList();
  }

  /** Adds a step after {@code inputs}, and returns its id. */
  @SuppressWarnings("ReferenceEquality")
  public int add(String name, List<Step.Exit> inputs, Step.Operate work) {
    for (StateSpec state : work.states()) {
      // By identity: two aggregates can agree in all but their function.
      StateSpec first = states.computeIfAbsent(state.name(), unused -> state);
      if (state.serves() && !first.equals(state)) {
        throw new SemelException(
            "The state '%s' is used both on a flow with event time and on one without."
                .formatted(state.name()));
      }
      if (first != state && (!state.serves() || state.kind() == StateKind.BuiltIn.FAILED_ROWS)) {
        throw new SemelException(
            "Two different states are named '%s'. Rename one, or use one State object for both."
                .formatted(state.name()));
      }
    }
    return append(name, inputs, work);
  }

  private int append(String name, List<Step.Exit> inputs, Step.Work work) {
    steps.add(new Step(steps.size(), name, List.copyOf(inputs), work));
    return steps.size() - 1;
  }

  public void rename(int id, String name) {
    Step step = steps.get(id);
    steps.set(id, new Step(id, name, step.inputs(), step.work()));
  }

  public void addRule(Rule rule) {
    rule.checkReachableAfter(rules);
    rules.add(rule);
  }

  public void addRule(int step, Rule rule) {
    rule.checkReachableAfter(stepRules.getOrDefault(step, List.of()));
    stepRules.merge(
        step,
        List.of(rule),
        (earlier, later) -> Stream.concat(earlier.stream(), later.stream()).toList());
  }

  public void declare(UnaryOperator<Upgrades> more) {
    upgrades = more.apply(upgrades);
  }

  public void limitDeadLetters(double share, int burst) {
    deadShare = share;
    deadBurst = burst;
  }

  /** Names the stage that holds a step. */
  public void nameStage(int id, String name) {
    stageNames.computeIfAbsent(id, unused -> new TreeSet<>()).add(name);
  }

  /** Returns the plan of the steps so far; later ones do not change it. */
  public Plan plan() {
    if (topicsRead.isEmpty()) {
      throw new SemelException("The pipeline " + pipeline + " reads no topic.");
    }
    combineBeforeShuffles();
    Policies policies =
        new Policies(List.copyOf(rules), Map.copyOf(stepRules), deadShare, deadBurst);
    List<Stage> stages = new ArrayList<>();
    for (List<Step> connected : connectedParts()) {
      if (new Stage(nameOf(connected), connected, false).stateful()) {
        stages.add(stage(nameOf(connected), connected, policies));
      } else {
        // With no state to share, each topic runs by itself, so partition counts may differ.
        for (Step step : connected) {
          if (step.work() instanceof Step.Entry) {
            boolean alone =
                connected.stream().filter(other -> other.work() instanceof Step.Entry).count() == 1;
            stages.add(
                stage(
                    alone ? nameOf(connected) : nameOf(List.of(step)),
                    reachableFrom(step),
                    policies));
          }
        }
      }
    }
    stages.sort(Comparator.comparing(Stage::name));
    return new Plan(pipeline, stages, policies, upgrades);
  }

  private static Stage stage(String name, List<Step> steps, Policies policies) {
    // The rows of a sink wait in its outbox.
    boolean outbox =
        steps.get(0).work() instanceof Step.Receive receive && receive.shuffle().sink() != null;
    return new Stage(
        name, steps, !outbox && steps.stream().anyMatch(step -> policies.mayRetry(step.id())));
  }

  private List<List<Step>> connectedParts() {
    int[] leader = new int[steps.size()];
    for (Step step : steps) {
      leader[step.id()] = step.id();
      for (Step.Exit input : step.inputs()) {
        leader[root(leader, input.step())] = step.id();
      }
    }
    Map<Integer, List<Step>> parts = new TreeMap<>();
    for (Step step : steps) {
      parts.computeIfAbsent(root(leader, step.id()), unused -> new ArrayList<>()).add(step);
    }
    return List.copyOf(parts.values());
  }

  private static int root(int[] leader, int id) {
    int root = id;
    while (leader[root] != root) {
      root = leader[root];
    }
    return root;
  }

  private List<Step> reachableFrom(Step source) {
    Set<Integer> reached = new HashSet<>(Set.of(source.id()));
    List<Step> result = new ArrayList<>(List.of(source));
    for (Step step : steps) {
      if (step.inputs().stream().anyMatch(input -> reached.contains(input.step()))) {
        reached.add(step.id());
        result.add(step);
      }
    }
    return result;
  }

  private String nameOf(List<Step> connected) {
    TreeSet<String> chosen = new TreeSet<>();
    TreeSet<String> shuffles = new TreeSet<>();
    TreeSet<String> topics = new TreeSet<>();
    for (Step step : connected) {
      chosen.addAll(stageNames.getOrDefault(step.id(), Set.of()));
      if (step.work() instanceof Step.Read read) {
        topics.add(read.stageName());
      } else if (step.work() instanceof Step.Receive receive && !receive.shuffle().replies()) {
        shuffles.add(receive.stageName());
      }
    }
    if (chosen.size() > 1) {
      throw new SemelException("One stage is given several names: " + chosen + ". Keep one.");
    }
    if (!chosen.isEmpty()) {
      return chosen.first();
    }
    // A stage that has moved behind a shuffle keeps its name, which was that of its topic.
    String own = (shuffles.isEmpty() ? topics : shuffles).first();
    return shuffles.isEmpty() && stageNames.values().stream().anyMatch(names -> names.contains(own))
        ? own + ".source"
        : own;
  }
}
