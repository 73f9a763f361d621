package dev.semel.it.security;

import static dev.semel.it.security.SecureKafka.right;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.it.PipelineTest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a stateful pipeline on the secure broker, with no rights yet. */
abstract class SecurePipelineTest extends PipelineTest {
  final SecureKafka secure = SecureKafka.shared();

  // Not named after the pipeline, or the rights on its own topics would cover them.
  final String source = "source-of-" + name;
  final String sink = "sink-of-" + name;

  /** The table of access rights in docs/settings.md, without those that others imply. */
  final Map<String, AclBinding> rights =
      new HashMap<>(
          Map.of(
              "group Read", right(GROUP, name, READ),
              "transactions Write", right(TRANSACTIONAL_ID, name + ":*", WRITE),
              "input Read", right(TOPIC, source, READ),
              "output Write", right(TOPIC, sink, WRITE),
              "output DescribeConfigs", right(TOPIC, sink, DESCRIBE_CONFIGS),
              "output Create", right(TOPIC, sink, CREATE),
              "own Read", right(TOPIC, name + "-*", READ),
              "own Write", right(TOPIC, name + "-*", WRITE),
              "own Create", right(TOPIC, name + "-*", CREATE),
              "own DescribeConfigs", right(TOPIC, name + "-*", DESCRIBE_CONFIGS)));

  SecurePipelineTest() {
    super(SecureKafka.shared().plain);
  }

  @BeforeEach
  void sendOneRecord() {
    kafka.createTopic(source, 1);
    kafka.send(source, "k", "0");
  }

  @Override
  public Pipeline counting() {
    Pipeline job = Pipeline.named(name);
    job.read(Topic.json(source, Long.class))
        .aggregate("count", Aggregate.count())
        .write(Topic.json(sink, Long.class));
    return job;
  }

  @Override
  public void awaitOutput(List<String> expected) {
    eventually(() -> assertThat(kafka.values(sink)).isEqualTo(expected));
  }

  /** Returns the settings of a client that can log in, and then {@code more}, which win. */
  Object[] loggedIn(Object... more) {
    return Stream.concat(
            secure.clientSettings().entrySet().stream()
                .flatMap(setting -> Stream.of(setting.getKey(), setting.getValue())),
            Stream.of(more))
        .toArray();
  }

  static void assertShowsNoSecret(SemelException failure) {
    assertThat(Utils.stackTrace(failure) + logged()).doesNotContain("s3cret");
  }
}
