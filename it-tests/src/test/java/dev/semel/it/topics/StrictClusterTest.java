package dev.semel.it.topics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.it.TestKafka;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A cluster as managed services have them: it refuses some settings, and deletes no topic. */
class StrictClusterTest extends PipelineTest {
  /** For each pipeline, the settings that its topics may not have. */
  private static final Map<String, Predicate<String>> FORBIDDEN = new ConcurrentHashMap<>();

  private static TestKafka strict;

  private final String shuffle = name + "--moved-shuffle";

  public static final class Policy implements CreateTopicPolicy {
    @Override
    public void validate(RequestMetadata request) {
      Predicate<String> forbidden =
          FORBIDDEN.getOrDefault(request.topic().split("-", -1)[0], setting -> false);
      for (String setting : request.configs().keySet()) {
        if (forbidden.test(setting)) {
          throw new PolicyViolationException(setting + " may not be set");
        }
      }
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  StrictClusterTest() {
    super(strict);
  }

  @BeforeAll
  static void startBroker(@TempDir Path directory) {
    strict =
        new TestKafka(
            directory,
            Map.of(
                "create.topic.policy.class.name",
                Policy.class.getName(),
                "delete.topic.enable",
                "false"));
  }

  @AfterAll
  static void stopBroker() {
    strict.close();
  }

  @BeforeEach
  void sendOne() {
    kafka.createTopic(input, 1);
    sendNumbers(0, 1, 1);
  }

  private Pipeline withEveryKindOfTopic() {
    Pipeline job = Pipeline.named(name).onFailure(OnFailure.deadLetter());
    job.read(numbersIn)
        .shuffle(Topic.json("moved", Long.class))
        .aggregate("count", Aggregate.count())
        .write(numbersOut);
    return job;
  }

  private Map<String, String> settingsOf(String topic) {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return Wait.get(kafka.admin().describeConfigs(List.of(resource)).all())
        .get(resource)
        .entries()
        .stream()
        .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
        .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
  }

  @Test
  void aPipelineRunsWithoutTheTuningThatIsRefused() throws Exception {
    FORBIDDEN.put(name, setting -> setting.startsWith("segment.") || setting.startsWith("max."));

    runToEnd(withEveryKindOfTopic());

    awaitOutput(List.of("1"));
    assertThat(settingsOf(name + "--moved-changelog"))
        .isEqualTo(Map.of("cleanup.policy", "compact"));
    assertThat(List.of(shuffle, name + "-dead-letters", name + "--redrive"))
        .allSatisfy(
            topic ->
                assertThat(settingsOf(topic))
                    .isEqualTo(
                        Map.of(
                            "cleanup.policy",
                            "delete",
                            "retention.ms",
                            "-1",
                            "retention.bytes",
                            "-1")));
    assertThat(logged()).contains(shuffle + " was created without segment.bytes=67108864");
  }

  @Test
  void theTuningThatIsAllowedIsKept() throws Exception {
    FORBIDDEN.put(name, "segment.ms"::equals);

    runToEnd(counting());

    assertThat(settingsOf(changelog)).containsOnlyKeys("cleanup.policy", "segment.bytes");
  }

  @Test
  void aSettingThatKeepsRecordsIsNeverLeftOut() {
    FORBIDDEN.put(name, "retention.ms"::equals);

    assertThat(failureOf(withEveryKindOfTopic()))
        .hasMessageContainingAll(
            shuffle, "retention.ms may not be set", "retention.ms=-1", "semel plan");
    assertThat(kafka.topics()).doesNotContain(shuffle);
  }

  @Test
  void aResetIsRefusedBeforeAnythingIsRecorded() throws Exception {
    runToEnd(withEveryKindOfTopic());
    var offsets = kafka.offsets(name);
    var recorded = kafka.endOffsets(name + "-control");

    assertThat(command("replay", "--to", "earliest", "--reset-state", "--execute").fails())
        .contains("delete.topic.enable is false", "Nothing has changed", "a new name");

    assertThat(kafka.offsets(name)).isEqualTo(offsets);
    assertThat(kafka.endOffsets(name + "-control")).isEqualTo(recorded);
    sendNumbers(1, 2, 1);
    runToEnd(withEveryKindOfTopic());
    awaitOutput(List.of("1", "2"));
  }
}
