package dev.semel.internal.rescale;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.shuffle.ShuffleSpec;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stage that is to be rescaled, and its counts.
 *
 * @param inputs its topics as they are now
 */
record Target(Plan plan, Stage stage, int from, int to, Map<String, TopicInfo> inputs) {
  /** The switch has a stamp for each old task, and must fit in one record. */
  static final int MAX_TASKS = 2_048;

  /** Returns the stage with this name, or else the only one that has state. */
  static Stage choose(Plan plan, @Nullable String name) {
    List<Stage> stages =
        plan.stages().stream().filter(stage -> !plan.isOutbox(stage.inputs().get(0))).toList();
    List<Stage> fitting =
        stages.stream()
            .filter(stage -> name == null ? stage.stateful() : stage.name().equals(name))
            .toList();
    if (fitting.size() == 1) {
      return fitting.get(0);
    }
    if (name != null && plan.stages().stream().anyMatch(stage -> stage.name().equals(name))) {
      throw new SemelException(
          "The stage '%s' is the outbox of a sink, which keeps its partitions.".formatted(name));
    }
    throw new SemelException(
        "The pipeline %s has %s. Give --stage with one of: %s."
            .formatted(
                plan.pipeline(),
                name != null
                    ? "no stage of that name"
                    : fitting.isEmpty() ? "no stage with state" : "several stages with state",
                stages.stream().map(Stage::name).collect(Collectors.joining(", "))));
  }

  static Target of(Plan plan, Stage stage, int to, Deployed deployed) {
    if (to < 1 || to > MAX_TASKS) {
      throw new SemelException(
          "A stage can be rescaled to 1 to %d tasks, and not to %d.".formatted(MAX_TASKS, to));
    }
    if (!stage.stateful() && !stage.sources().isEmpty()) {
      throw new SemelException(
          "The stage '%s' has no state, so it needs no rescale. It has a task for each partition of the topic %s."
              .formatted(stage.name(), stage.sources().get(0)));
    }
    String counted =
        stage.stateful()
            ? deployed.registry().rescales().changelogOf(plan.pipeline(), stage.name())
            : stage.inputs().get(0);
    List<String> names =
        Stream.concat(stage.inputs().stream(), Stream.of(counted)).distinct().toList();
    Map<String, TopicInfo> topics = new TreeMap<>(deployed.cluster().expect(names));
    names.forEach(topic -> deployed.log().checkIntact(topic, topics.get(topic)));
    int from = requireNonNull(topics.get(counted)).partitions();
    if (to > from) {
      // A source may just have been grown.
      topics.putAll(
          deployed
              .cluster()
              .expect(
                  stage.sources().stream()
                      .collect(Collectors.toMap(source -> source, source -> to)),
                  Cluster.USUAL_LAG));
    }
    topics.keySet().retainAll(stage.inputs());
    Target target = new Target(plan, stage, from, to, topics);
    target.checkCount();
    return target;
  }

  private void checkCount() {
    for (String source : stage.sources()) {
      if (to % from != 0) {
        throw new SemelException(
            "The stage '%s' reads the topic %s directly, so its %d tasks can only be multiplied, and %d is no multiple of %3$d. For any other count, %s"
                .formatted(stage.name(), source, from, to, shuffleFirst()));
      }
      int partitions = input(source).partitions();
      if (partitions != to) {
        throw new SemelException(
            "The stage '%s' has a task for each partition of the topic %s, which has %d and not %d.%s"
                .formatted(
                    stage.name(),
                    source,
                    partitions,
                    to,
                    partitions > to
                        ? ""
                        : " Pause its producers, drain the pipeline with --to-end --keep-open, and then add the partitions."));
      }
    }
    for (ShuffleSpec shuffle : stage.received()) {
      if (shuffle.partitions() > 0 && shuffle.partitions() != to) {
        throw new SemelException(
            "The code gives the shuffle '%s' %d partitions, so it could not run with %d. Give it that number or none, and use that version here."
                .formatted(shuffle.name(), shuffle.partitions(), to));
      }
    }
  }

  /** Returns the way forward for a stage that cannot be rescaled where it is. */
  String shuffleFirst() {
    return "first read the topic through a shuffle with %d partitions, followed by inStage(\"%s\")."
        .formatted(from, stage.name());
  }

  TopicInfo input(String topic) {
    return requireNonNull(inputs.get(topic), topic);
  }

  /** Returns whether each new task has one old one's keys and time, as opposed to those of all. */
  boolean splits() {
    return !stage.sources().isEmpty();
  }

  List<String> shuffles() {
    return stage.received().stream().map(shuffle -> shuffle.topic().name()).toList();
  }

  /** Returns the right sides of its foreign-key joins, which know its tasks by their numbers. */
  List<Stage> referred() {
    return stage.received().stream()
        .filter(ShuffleSpec::replies)
        .flatMap(answers -> plan.sendersTo(answers).stream())
        .toList();
  }

  /** Returns the stages whose state is copied, in that order. */
  List<Stage> copied() {
    return Stream.concat(Stream.of(stage).filter(Stage::stateful), referred().stream()).toList();
  }
}
