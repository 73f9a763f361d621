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

import dev.semel.it.SemelProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** bin/semel against the secure broker, with its settings in a file. */
@Timeout(300)
@Tag("chaos")
@Tag("integration")
class SecureCommandsTest {
  private final SecureKafka secure = SecureKafka.shared();
  private final List<SemelProcess> processes = new ArrayList<>();

  @TempDir Path scratch;

  @AfterEach
  void stopAll() {
    processes.forEach(SemelProcess::close);
  }

  @Test
  void loadRunAndTail() throws Exception {
    Path payments =
        Files.writeString(scratch.resolve("payments.csv"), "id,account,cents\np1,a,5\np2,a,7\n");
    secure.grant(
        List.of(
            right(TOPIC, "payments", CREATE),
            right(TOPIC, "payments", WRITE),
            right(TRANSACTIONAL_ID, "semel-load-payments-*", WRITE)));
    semel(Map.of(), "load", payments.toString(), "--topic", "payments", "--key", "account")
        .succeeds();

    secure.grant(
        List.of(
            right(GROUP, "ledger", READ),
            right(TRANSACTIONAL_ID, "ledger:*", WRITE),
            right(TOPIC, "payments", READ),
            right(TOPIC, "balances", WRITE),
            right(TOPIC, "balances", CREATE),
            right(TOPIC, "ledger-*", READ),
            right(TOPIC, "ledger-*", WRITE),
            right(TOPIC, "ledger-*", CREATE),
            right(TOPIC, "ledger-*", DESCRIBE_CONFIGS)));
    semel(Map.of(), "run", "ledger", "--to-end", "--state-dir", scratch.resolve("a").toString())
        .succeeds();

    secure.grant(List.of(right(TOPIC, "balances", READ)));
    assertThat(semel(Map.of(), "tail", "balances", "--to-end").succeeds().lines())
        .hasSize(2)
        .last()
        .asString()
        .contains("\"balance\":12");
  }

  @Test
  void aRefusalIsOneLineThatNamesItsCauseAndNoSecret() throws Exception {
    assertTailIsRefused(Map.of(), "topic private", "access right");
    assertTailIsRefused(
        Map.of("sasl.jaas.config", SecureKafka.login("\"wrong-s3cret\"")),
        "Invalid username or password");
    assertTailIsRefused(
        Map.of("sasl.jaas.config", SecureKafka.login("my s3cret")), "sasl.jaas.config");
    assertTailIsRefused(
        Map.of("security.protocol", "PLAINTEXT", "connect.timeout.ms", "1000"),
        "security settings");
  }

  private void assertTailIsRefused(Map<String, String> changes, String... cause) throws Exception {
    SemelProcess tail = semel(changes, "tail", "private");

    assertThat(tail.awaitExit()).isEqualTo(1);
    assertThat(tail.err()).hasLineCount(1).contains(cause).doesNotContain("s3cret");
  }

  private SemelProcess semel(Map<String, String> changes, String... arguments) throws IOException {
    Properties settings = new Properties();
    settings.putAll(secure.clientSettings());
    settings.putAll(changes);
    Path file = Files.createTempFile(scratch, "client", ".properties");
    try (var out = Files.newBufferedWriter(file)) {
      settings.store(out, null);
    }
    List<String> all = new ArrayList<>(List.of(arguments));
    all.addAll(List.of("--config", file.toString()));
    SemelProcess process = SemelProcess.start(scratch, all);
    processes.add(process);
    return process;
  }
}
