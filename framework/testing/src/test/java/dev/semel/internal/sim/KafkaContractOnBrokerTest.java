package dev.semel.internal.sim;

import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.KafkaClients;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.settings.Settings;
import dev.semel.testing.EmbeddedBroker;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

@Tag("integration")
class KafkaContractOnBrokerTest extends KafkaContractTest {
  private static EmbeddedBroker broker;

  @BeforeAll
  static void startBroker(@TempDir Path directory) {
    broker =
        EmbeddedBroker.start(
            directory,
            0,
            Map.of(
                "group.consumer.min.heartbeat.interval.ms", "50",
                "group.consumer.heartbeat.interval.ms", "50",
                "transaction.abort.timed.out.transaction.cleanup.interval.ms", "200"));
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @Override
  String servers() {
    return broker.bootstrapServers();
  }

  @Override
  Clients connect(Settings settings, Identity identity) {
    return KafkaClients.connect(settings, new ClientSettings(settings), identity);
  }

  @Override
  void step() {}
}
