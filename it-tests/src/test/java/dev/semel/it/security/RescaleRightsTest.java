package dev.semel.it.security;

import static dev.semel.it.security.SecureKafka.right;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Topic;
import dev.semel.it.Rescaling;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RescaleRightsTest extends SecurePipelineTest {
  @Test
  void aMissingRightIsNamedBeforeAnythingChangesAndTheChangelogCanBeCreatedByHand()
      throws InterruptedException {
    pipeline
        .read(Topic.json(source, Long.class))
        .shuffle(Topic.json("moved", Long.class))
        .aggregate("count", Aggregate.count())
        .write(Topic.json(sink, Long.class));
    Map<String, String> compact = Map.of("cleanup.policy", "compact");
    String shuffle = name + "--moved-shuffle";
    String copy = name + "--moved-changelog.2";
    kafka.createTopic(name + "-control", 1, compact);
    kafka.createTopic(name + "--moved-changelog", 2, compact);
    kafka.createTopic(shuffle, 2, Map.of("retention.ms", "-1", "retention.bytes", "-1"));
    rights.remove("own Create");
    secure.grant(rights.values());
    runToEnd(pipeline, loggedIn());
    Rescaling command = new Rescaling(secure.clientSettings(), pipeline, scratch);

    assertThatThrownBy(() -> command.rescale("moved", 1))
        .hasMessageContainingAll("Delete on " + shuffle, "Create on " + copy + ", " + shuffle);
    assertThatThrownBy(() -> command.rescale("moved", 3))
        .hasMessageContainingAll("Alter on " + shuffle, "Create on " + copy);

    kafka.createTopic(copy, 3, compact);
    secure.grant(List.of(right(TOPIC, shuffle, ALTER)));
    command.rescale("moved", 3);
    kafka.send(source, "k", "0");
    runToEnd(pipeline, loggedIn());
    awaitOutput(numbers(1, 3));
  }
}
