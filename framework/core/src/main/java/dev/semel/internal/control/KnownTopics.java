package dev.semel.internal.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.SemelException;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The id and partition count that each input and changelog had when the pipeline first saw it, and
 * the comparison of the cluster with those.
 */
final class KnownTopics {
  private static final String SUBJECT = "topic/";

  static final String COMMITTED = "committed/";

  private final Plan plan;
  private final ControlTopic control;

  KnownTopics(Plan plan, ControlTopic control) {
    this.plan = plan;
    this.control = control;
  }

  /** Returns the topics that offsets and state depend on. */
  List<String> names() {
    List<String> names = new ArrayList<>(plan.inputs());
    plan.stages().stream().filter(Stage::stateful).forEach(stage -> names.add(changelogOf(stage)));
    if (plan.policies().anyDeadLetters()) {
      names.add(plan.redrivePartition().topic());
    }
    return names;
  }

  String changelogOf(Stage stage) {
    return new Rescales(control).changelogOf(plan.pipeline(), stage.name());
  }

  boolean knows(String topic) {
    return stored(topic).isPresent();
  }

  boolean knowsAny() {
    return !control.claims(SUBJECT).isEmpty();
  }

  /** Returns how many partitions the topic had when it was first seen. */
  int firstPartitionCount(String topic) {
    return stored(topic).orElseThrow().path("partitions").asInt();
  }

  /**
   * Describes the topics that offsets and state depend on. It asks again while a broker that lags
   * could be the reason why {@link #check} would refuse the answer.
   */
  Map<String, TopicInfo> find(Cluster cluster) {
    Map<String, Integer> least = new HashMap<>();
    for (String topic : names()) {
      least.put(topic, knows(topic) ? 1 : 0);
      stored(topic)
          .ifPresent(was -> cluster.recall(topic, Uuid.fromString(was.path("id").asText())));
    }
    Map<String, TopicInfo> found = cluster.expect(least, Cluster.LONGEST_LAG);
    Map<String, Integer> outgrown = new HashMap<>();
    found.forEach(
        (topic, info) -> {
          if (knows(topic)
              && !recreated(control, topic, info)
              && info.partitions() < firstPartitionCount(topic)) {
            outgrown.put(topic, firstPartitionCount(topic));
          }
        });
    for (Stage stage : plan.stages()) {
      // An input that is new to a stage may just have been grown to fit it.
      int most = stage.inputs().stream().mapToInt(input -> count(found, input)).max().orElse(0);
      stage.inputs().stream()
          .filter(input -> stage.stateful() && !knows(input) && found.containsKey(input))
          .filter(input -> count(found, input) < most)
          .forEach(input -> outgrown.put(input, most));
    }
    if (!outgrown.isEmpty()) {
      found.putAll(cluster.expect(outgrown, Cluster.USUAL_LAG));
    }
    return found;
  }

  /** Records those of the topics that are new. */
  void remember(Map<String, TopicInfo> found) {
    Map<String, ObjectNode> claims = new LinkedHashMap<>();
    for (String topic : names()) {
      TopicInfo info = found.get(topic);
      if (info != null && !knows(topic)) {
        claims.put(SUBJECT + topic, claimOf(info));
      }
    }
    control.claim(claims.entrySet());
  }

  static String committedFlag(TopicPartition partition) {
    return COMMITTED + partition.topic() + "/" + partition.partition();
  }

  private static ObjectNode claimOf(TopicInfo info) {
    return ControlTopic.newValue()
        .put("id", info.id().toString())
        .put("partitions", info.partitions());
  }

  /** Returns every topic that any version of the pipeline has known. */
  static List<String> all(ControlTopic control) {
    return control.claims(SUBJECT).stream()
        .map(claim -> claim.subject().substring(SUBJECT.length()))
        .toList();
  }

  /** Returns whether a known topic is gone, or is another than it was. */
  static boolean recreated(ControlTopic control, String topic, @Nullable TopicInfo now) {
    return control
        .settled(SUBJECT + topic)
        .filter(stored -> now == null || !stored.path("id").asText().equals(now.id().toString()))
        .isPresent();
  }

  /**
   * Forgets the topics, and that offsets were committed for them. Only during a replay or a
   * rescale.
   */
  static void forget(ControlTopic control, List<String> topics) {
    List<String> keys = new ArrayList<>();
    for (String topic : topics) {
      keys.addAll(control.flags(COMMITTED + topic + "/"));
      control.claims(SUBJECT).stream()
          .filter(claim -> claim.subject().equals(SUBJECT + topic))
          .forEach(claim -> keys.add(claim.key()));
    }
    control.delete(keys);
  }

  /** Takes the topics as they now are. Only during a replay or a rescale. */
  static void learnAnew(ControlTopic control, List<Map.Entry<String, TopicInfo>> topics) {
    forget(control, topics.stream().map(Map.Entry::getKey).toList());
    control.claim(
        topics.stream()
            .map(topic -> Map.entry(SUBJECT + topic.getKey(), claimOf(topic.getValue())))
            .toList());
  }

  /** Throws if a known topic is gone or recreated, or if a stateful stage's counts are off. */
  void check(Map<String, TopicInfo> found) {
    for (String topic : names()) {
      TopicInfo now = found.get(topic);
      if (recreated(control, topic, now)) {
        throw new SemelException(
            ("The topic %s was deleted%s since the pipeline %s began to use it, so the pipeline's"
                    + " offsets and state no longer match it. %s")
                .formatted(
                    topic,
                    now == null ? "" : " and created again",
                    plan.pipeline(),
                    plan.sources().contains(topic)
                        ? "Go on with: semel replay %s --keep-state, and --to %s:PARTITION:0 for each partition. %s"
                            .formatted(plan.pipeline(), topic, startOver())
                        : startOver()));
      }
    }
    plan.stages().stream().filter(Stage::stateful).forEach(stage -> checkCounts(stage, found));
  }

  private void checkCounts(Stage stage, Map<String, TopicInfo> found) {
    String changelog = changelogOf(stage);
    // A shuffle that does not exist yet is created to fit.
    List<String> inputs = stage.inputs().stream().filter(found::containsKey).toList();
    if (inputs.isEmpty()) {
      return;
    }
    String reference = found.containsKey(changelog) ? changelog : inputs.get(0);
    int expected = knows(changelog) ? firstPartitionCount(changelog) : count(found, reference);
    for (String input : inputs) {
      int count = count(found, input);
      if (count == expected) {
        continue;
      }
      throw new SemelException(
          knows(input) && firstPartitionCount(input) != count
              ? grown(stage, input, expected, count)
              : ("The topic %s has %d partitions and %s has %d, but they share the state of the"
                      + " stage '%s', and need the same number. Shuffle the flow of one.")
                  .formatted(input, count, reference, expected, stage.name()));
    }
  }

  private String grown(Stage stage, String input, int tasks, int partitions) {
    String rescale = "semel rescale %s --stage %s --to".formatted(plan.pipeline(), stage.name());
    String shuffle =
        "read the topic through a shuffle with %d partitions, followed by inStage(\"%s\")"
            .formatted(tasks, stage.name());
    return "The topic %s has grown from %d to %d partitions, so keys now arrive in tasks that do not have their state. %s %s"
        .formatted(
            input,
            firstPartitionCount(input),
            partitions,
            partitions % tasks == 0
                ? "To move the state, run: %s %d. Or, to keep it where it is, %s."
                    .formatted(rescale, partitions, shuffle)
                : "To keep the state, %s. The stage can then get any number of tasks with: %s N."
                    .formatted(shuffle, rescale),
            startOver());
  }

  private static int count(Map<String, TopicInfo> found, String topic) {
    TopicInfo info = found.get(topic);
    return info == null ? 0 : info.partitions();
  }

  String startOver() {
    return "To start over, run: semel replay %s --to earliest --reset-state"
        .formatted(plan.pipeline());
  }

  private Optional<JsonNode> stored(String topic) {
    return control.settled(SUBJECT + topic);
  }
}
