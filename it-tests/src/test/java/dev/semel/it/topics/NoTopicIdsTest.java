package dev.semel.it.topics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.SemelException;
import dev.semel.chaos.proxy.Proxy;
import dev.semel.harness.Ports;
import dev.semel.it.PipelineTest;
import dev.semel.it.TestKafka;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Without topic ids, a store of a deleted changelog could not be told from a good one. */
class NoTopicIdsTest extends PipelineTest {
  private static Proxy proxy;
  private static TestKafka proxied;
  private static String front;

  NoTopicIdsTest() {
    super(proxied);
  }

  @BeforeAll
  static void startBroker(@TempDir Path directory) {
    proxy = new Proxy();
    int port = Ports.free();
    front = Proxy.HOST + ":" + proxy.open(1, port);
    proxied =
        new TestKafka(directory, port, Map.of("advertised.listeners", "PLAINTEXT://" + front));
  }

  @AfterAll
  static void stopBroker() {
    proxied.close();
    proxy.close();
  }

  @BeforeEach
  void sendOne() {
    kafka.createTopic(input, 1);
    sendNumbers(0, 1, 1);
  }

  @AfterEach
  void showIds() {
    proxy.reset();
  }

  @Test
  void aStartIsRefusedBeforeAnythingIsCreated() {
    proxy.hideTopicIds();

    assertThatThrownBy(() -> start(counting(), "bootstrap.servers", front))
        .isInstanceOf(SemelException.class)
        .hasMessageContainingAll("gives no id for the topic " + input, "Kafka 2.8");
    assertThat(kafka.topics()).filteredOn(topic -> topic.startsWith(name)).containsExactly(input);
  }

  @Test
  void aResetIsRefusedBeforeAnythingIsDeleted() throws Exception {
    runToEnd(counting());
    proxy.hideTopicIds();

    assertThat(command("replay", "--to", "earliest", "--reset-state", "--execute").fails())
        .contains("gives no id for the topic");

    proxy.reset();
    sendNumbers(1, 2, 1);
    runToEnd(counting());
    awaitOutput(List.of("1", "2"));
  }
}
