package dev.semel.it.security;

import static dev.semel.it.security.SecureKafka.right;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Topic;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.control.Replay;
import dev.semel.internal.control.ReplayTarget;
import dev.semel.internal.settings.Settings;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ReplayRightsTest extends SecurePipelineTest {
  private void reset() {
    try (Connection connection = Connection.open(Settings.of(secure.clientSettings()), name)) {
      new Replay(
              connection.registry(),
              connection.cluster(),
              new ReplayTarget.Earliest(),
              Replay.Choice.RESET,
              Set.of())
          .execute();
    }
  }

  @Test
  void aResetNamesEachMissingRightBeforeAnythingIsRecorded() throws Exception {
    pipeline
        .read(Topic.json(source, Long.class))
        .shuffle(Topic.json("moved", Long.class))
        .aggregate("count", Aggregate.count())
        .write(Topic.json(sink, Long.class));
    secure.grant(rights.values());
    runToEnd(pipeline, loggedIn());
    var recorded = kafka.endOffsets(name + "-control");

    assertThatThrownBy(this::reset)
        .hasMessageContainingAll(
            "Delete on %1$s--moved-changelog, %1$s--moved-shuffle".formatted(name),
            "Delete on the group " + name);
    secure.grant(List.of(right(TOPIC, name + "--*", DELETE)));
    assertThatThrownBy(this::reset)
        .hasMessageContaining("Delete on the group")
        .hasMessageNotContaining("changelog");
    assertThat(kafka.endOffsets(name + "-control")).isEqualTo(recorded);

    secure.grant(List.of(right(GROUP, name, DELETE)));
    reset();
    runToEnd(pipeline, loggedIn());
    awaitOutput(List.of("1", "1"));
  }
}
