package dev.semel.it.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.SemelException;
import dev.semel.harness.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The documented rights are enough, and a pipeline says which of them it lacks. */
class AccessRightsTest extends SecurePipelineTest {
  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void theyAreEnoughToRunRestoreAndFenceADeadPeer(String protocol) throws Exception {
    secure.grant(rights.values());
    runToEnd(counting(), loggedIn("group.protocol", protocol));
    awaitOutput(numbers(1, 2));
    // Longer than this test may take, so only fencing can end its transaction.
    var dead =
        kafka.producer(
            Map.of("transactional.id", name + ":dead", "transaction.timeout.ms", 600_000));
    try {
      leaveTransactionOpen(dead);
      kafka.send(source, "k", "0");

      start(counting(), loggedIn("group.protocol", protocol, "state.dir", scratch.resolve("b")));

      awaitOutput(numbers(1, 3));
    } finally {
      dead.close(Duration.ZERO);
    }
    assertThat(logged())
        .contains(
            "Ending the open transactions of [" + name + ":dead]", "Restored the task " + source);
  }

  /** Under the consumer protocol that takes an eviction, which is a call of its own. */
  @Test
  void theyAreEnoughToTakeAPredecessorsPlace() {
    secure.grant(rights.values());
    Map<String, Object> identity =
        Map.of(
            "bootstrap.servers",
            kafka.servers(),
            "group.id",
            name,
            "enable.auto.commit",
            false,
            "group.protocol",
            "consumer",
            "group.instance.id",
            "one");
    try (var predecessor =
        new KafkaConsumer<>(identity, new StringDeserializer(), new StringDeserializer())) {
      predecessor.subscribe(List.of(source));
      while (predecessor.assignment().isEmpty()) {
        predecessor.poll(Duration.ofMillis(20));
      }
    }
    assertThat(kafka.group(name).members()).as("the static member, after its close").hasSize(1);

    start(counting(), loggedIn("group.protocol", "consumer", "group.instance.id", "one"));

    awaitOutput(numbers(1, 2));
  }

  @ParameterizedTest
  @CsvSource({
    "group Read,          group NAME",
    "transactions Write,  transactional id",
    "input Read,          source-of-NAME",
    "output Write,        sink-of-NAME",
    "output Create,       create topic sink-of-NAME",
    "own Read,            NAME-control",
    "own Write,           NAME-control",
    "own Create,          create topic NAME-control",
    "own DescribeConfigs, NAME-control",
  })
  void aMissingOneStopsThePipelineAndIsNamed(String missing, String named) {
    assertThat(rights.remove(missing)).isNotNull();
    secure.grant(rights.values());

    assertRefused("classic", named);
  }

  /** Such a pipeline passes the checks at the start, and is refused only once it works. */
  @ParameterizedTest
  @CsvSource({
    "group Read,   classic,  group NAME",
    "group Read,   consumer, group NAME",
    "input Read,   classic,  source-of-NAME",
    "input Read,   consumer, source-of-NAME",
    "output Write, classic,  sink-of-NAME",
  })
  void soIsOneThatWasGrantedAsDescribeOnly(String weakened, String protocol, String named) {
    var resource = rights.get(weakened).pattern();
    rights.put(
        weakened,
        SecureKafka.right(resource.resourceType(), resource.name(), AclOperation.DESCRIBE));
    secure.grant(rights.values());

    assertRefused(protocol, named);
  }

  @Test
  void anOutputThatExistsNeedsOnlyWrite() throws Exception {
    kafka.createTopic(sink, 1);
    rights.remove("output Create");
    rights.remove("output DescribeConfigs");
    secure.grant(rights.values());

    runToEnd(counting(), loggedIn());

    awaitOutput(numbers(1, 2));
  }

  private void assertRefused(String protocol, String named) {
    SemelException failure = failureOf(counting(), loggedIn("group.protocol", protocol));

    assertThat(failure).hasMessageContainingAll(named.replace("NAME", name), "access right");
    assertShowsNoSecret(failure);
    assertThat(kafka.committed(name)).isZero();
  }

  private void leaveTransactionOpen(KafkaProducer<String, String> writer) {
    try (var outsider =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", kafka.servers(), "group.id", name),
            new StringDeserializer(),
            new StringDeserializer())) {
      writer.initTransactions();
      writer.beginTransaction();
      writer.sendOffsetsToTransaction(
          Map.of(new TopicPartition(source, 0), new OffsetAndMetadata(2)),
          outsider.groupMetadata());
      Wait.get(writer.send(new ProducerRecord<>(sink, "k", "-1")));
    }
  }
}
