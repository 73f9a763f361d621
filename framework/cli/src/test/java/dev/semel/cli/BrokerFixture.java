package dev.semel.cli;

import dev.semel.testing.EmbeddedBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives a test class a real broker of its own. */
@Timeout(180)
@Tag("integration")
abstract class BrokerFixture {
  static EmbeddedBroker broker;
  static Admin admin;

  @BeforeAll
  static void startBroker(@TempDir Path data) {
    broker = EmbeddedBroker.start(data, 0, Map.of());
    admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()));
  }

  @AfterAll
  static void stopBroker() {
    admin.close();
    broker.close();
  }

  static String[] withBroker(String... args) {
    return Stream.concat(
            Stream.of(args),
            Stream.of(
                "--bootstrap-server", broker.bootstrapServers(), "--set=connect.timeout.ms=60000"))
        .toArray(String[]::new);
  }

  static Outcome semel(String... args) {
    return Outcome.of(withBroker(args));
  }

  static void createTopic(String name, int partitions, Map<String, String> config)
      throws Exception {
    admin
        .createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(config)))
        .all()
        .get();
    await().until(() -> topics().contains(name));
  }

  /** Its bound detects a stall, and says nothing about speed. */
  static ConditionFactory await() {
    return Awaitility.await().atMost(Duration.ofMinutes(2));
  }

  static Set<String> topics() throws Exception {
    return admin.listTopics().names().get();
  }
}
