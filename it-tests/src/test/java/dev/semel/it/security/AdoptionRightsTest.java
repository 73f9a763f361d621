package dev.semel.it.security;

import static dev.semel.it.security.SecureKafka.right;
import static org.apache.kafka.common.acl.AclOperation.ALL;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.SemelException;
import dev.semel.harness.Wait;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.adopt.Adoption;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.settings.Settings;
import dev.semel.it.PipelineTest;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;

class AdoptionRightsTest extends PipelineTest {
  private final SecureKafka secure = SecureKafka.shared();
  private final String application = "streams-" + name;

  AdoptionRightsTest() {
    super(SecureKafka.shared().plain);
  }

  private Adoption plan(Set<String> skipped) {
    try (Connection connection = Connection.open(Settings.of(secure.clientSettings()), name)) {
      return new Adoption(
          PlanAccess.planOf(counting()),
          new Adoption.Request(application, Map.of(), skipped, Set.of()),
          connection);
    }
  }

  @Test
  void aStoreThatTheUserMayNotSeeIsNotTakenForMissing() {
    String store = application + "-count-changelog";
    kafka.createTopic(input, 1);
    kafka.createTopic(store, 1, Map.of("cleanup.policy", "compact"));
    Wait.get(
        kafka
            .admin()
            .alterConsumerGroupOffsets(application, Map.of(first, new OffsetAndMetadata(0)))
            .all());
    secure.grant(
        List.of(
            right(GROUP, application, DESCRIBE),
            right(GROUP, name, ALL),
            right(TOPIC, name + "-*", ALL)));

    assertThatThrownBy(() -> plan(Set.of()))
        .isInstanceOf(SemelException.class)
        .hasMessageContainingAll("'count' would start empty", store, "--skip count");
    assertThat(plan(Set.of("count")).emptyStates()).containsExactly("count");

    secure.grant(List.of(right(TOPIC, store, ALL)));
    assertThat(plan(Set.of()).copied()).extracting(Adoption.Copied::state).containsExactly("count");
  }
}
