package dev.semel.internal.plan;

import dev.semel.SemelException;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.settings.Guarantee;
import dev.semel.internal.state.StateSpec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;

/** A pipeline cut into stages, and the names of its internal topics. Immutable. */
public final class Plan {
  private final String pipeline;
  private final List<Stage> stages;
  private final Map<String, Stage> byName = new HashMap<>();
  private final Map<String, Stage> byInput = new TreeMap<>();
  private final Set<String> internalTopics = new HashSet<>();

  Plan(String pipeline, List<Stage> stages) {
    this.pipeline = pipeline;
    this.stages = List.copyOf(stages);
    internalTopics.add(controlTopic());
    Map<String, Stage> byState = new HashMap<>();
    for (Stage stage : stages) {
      if (byName.put(stage.name(), stage) != null) {
        throw new SemelException("Two stages are named '" + stage.name() + "'. Rename one.");
      }
      stage.inputs().forEach(topic -> byInput.put(topic, stage));
      if (stage.stateful()) {
        internalTopics.add(Names.checkTopic(changelogTopic(stage.name())));
      }
      for (StateSpec state : stage.states()) {
        Stage other = byState.put(state.name(), stage);
        if (other != null) {
          throw new SemelException(
              ("The state '%s' is used on the flows from %s and from %s, which never meet."
                      + " Merge them first, or give each a state of its own.")
                  .formatted(state.name(), other.inputs(), stage.inputs()));
        }
      }
    }
    for (Stage stage : stages) {
      stage.inputs().forEach(this::checkNotInternal);
      stage.outputs().forEach(this::checkNotInternal);
    }
  }

  /** Refuses a plan whose state a crash could leave unreadable under this guarantee. */
  public void checkFits(Guarantee guarantee) {
    for (Stage stage : stages) {
      for (StateSpec state : stage.states()) {
        if (state.kind() == StateSpec.Kind.LIST && guarantee != Guarantee.EXACTLY_ONCE) {
          throw new SemelException(
              ("The list state '%s' needs processing.guarantee=exactly_once: without a transaction,"
                      + " a crash could store its bounds and not its elements. Use a map instead.")
                  .formatted(state.name()));
        }
      }
    }
  }

  /** Refuses a topic that Semel keeps for this pipeline. */
  public void checkNotInternal(String topic) {
    if (internalTopics.contains(topic)) {
      throw new SemelException(
          "The topic %s is internal to the pipeline %s. Use another.".formatted(topic, pipeline));
    }
  }

  public String pipeline() {
    return pipeline;
  }

  public List<Stage> stages() {
    return stages;
  }

  public Stage stage(String name) {
    return Objects.requireNonNull(byName.get(name), name);
  }

  /** Returns every topic that the pipeline reads, sorted. */
  public List<String> inputs() {
    return List.copyOf(byInput.keySet());
  }

  public boolean reads(String topic) {
    return byInput.containsKey(topic);
  }

  public TaskId taskOf(TopicPartition input) {
    Stage stage = Objects.requireNonNull(byInput.get(input.topic()), input.topic());
    return new TaskId(stage.name(), input.partition());
  }

  public List<TopicPartition> inputsOf(TaskId task) {
    return stage(task.stage()).inputs().stream()
        .map(topic -> new TopicPartition(topic, task.partition()))
        .toList();
  }

  public TopicPartition changelogOf(TaskId task) {
    return new TopicPartition(changelogTopic(task.stage()), task.partition());
  }

  /** No pipeline's name has the two dashes, so no two pipelines can share a changelog. */
  public String changelogTopic(String stage) {
    return pipeline + "--" + stage + "-changelog";
  }

  public String controlTopic() {
    return pipeline + "-control";
  }
}
