package dev.semel.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("integration")
class EmbeddedBrokerTest {
  @TempDir Path directory;

  @Test
  void keepsTopicsAcrossARestartAndSpeaksTransactionProtocolTwo() throws Exception {
    try (var broker = EmbeddedBroker.start(directory, 0, Map.of());
        var admin = admin(broker)) {
      admin.createTopics(List.of(new NewTopic("kept", 1, (short) 1))).all().get();
      var features = admin.describeFeatures().featureMetadata().get().finalizedFeatures();
      assertThat(features.get("transaction.version").maxVersionLevel()).isEqualTo((short) 2);

      int port = Integer.parseInt(broker.bootstrapServers().replaceAll(".*:", ""));
      assertThatThrownBy(() -> EmbeddedBroker.start(directory.resolve("other"), port, Map.of()))
          .hasMessageContaining("Cannot listen on port " + port);
    }
    try (var broker = EmbeddedBroker.start(directory, 0, Map.of());
        var admin = admin(broker)) {
      assertThat(admin.listTopics().names().get()).containsExactly("kept");
    }
  }

  @Test
  void refusesADirectoryThatHoldsOtherFiles() throws Exception {
    Files.writeString(directory.resolve("notes.txt"), "mine");

    assertThatThrownBy(() -> EmbeddedBroker.start(directory, 0, Map.of()))
        .hasMessageContaining("not a broker's");
  }

  private static Admin admin(EmbeddedBroker broker) {
    return Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()));
  }
}
