package dev.semel.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.SemelException;
import dev.semel.internal.model.ProducerNeeds;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.provider.FileConfigProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static final Identity WORKER = Identity.of("job", "host", 0);

  private static ClientSettings with(Object... pairs) {
    Map<String, Object> given = new HashMap<>(Map.of("bootstrap.servers", "localhost:9092"));
    for (int i = 0; i < pairs.length; i += 2) {
      given.put((String) pairs[i], pairs[i + 1]);
    }
    return new ClientSettings(Settings.of(given));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          max.pol.records               | 5                | Did you mean max.poll.records?
          COMMIT_INTERVAL_MS            | 5                | Did you mean commit.interval.ms?
          producer.lingerms             | 5                | Did you mean producer.linger.ms?
          max.poll.records              | many             | Invalid value many for configuration max.poll.records
          num.workers                   | 0                | num.workers: Value must be at least 1
          auto.offset.reset             | oldest           | auto.offset.reset
          processing.guarantee          | once             | exactly_once, exactly_once_v2, at_least_once, at_most_once
          enable.auto.commit            | true             | offsets apart from the output
          consumer.isolation.level      | read_uncommitted | aborted transactions would be processed
          custom.isolation.level        | read_uncommitted | aborted transactions would be processed
          acks                          | 1                | could be lost
          group.id                      | other            | the pipeline's name
          transactional.id              | mine             | group.instance.id
          heartbeat.interval.ms         | 10000            | must be less than session.timeout.ms
          delivery.timeout.ms           | 50               | at least request.timeout.ms plus linger.ms
          """)
  void aBadSettingIsRefusedWithItsReason(String name, String value, String reason) {
    assertThatThrownBy(() -> with(name, value))
        .isInstanceOf(SemelException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void theBrokerMustBeGiven() {
    assertThatThrownBy(() -> Settings.of(Map.of())).hasMessageContaining("bootstrap.servers");
  }

  @Test
  void aSettingThatAgreesWithTheGuaranteeIsAccepted() {
    assertThat(
            with("enable.auto.commit", "False", "acks", "-1", "isolation.level", "read_committed")
                .groupConsumer(WORKER))
        .containsEntry("enable.auto.commit", false)
        .containsEntry("isolation.level", "read_committed")
        .containsEntry("auto.offset.reset", "none");
  }

  @Test
  void settingsReachTheClientsThatKnowThemAndAPrefixWins() {
    var settings =
        with(
            "retry.backoff.ms",
            7,
            "consumer.retry.backoff.ms",
            9,
            "fetch.min.bytes",
            3,
            "custom.token",
            "t");

    assertThat(settings.groupConsumer(WORKER))
        .containsEntry("retry.backoff.ms", 9)
        .containsEntry("fetch.min.bytes", 3);
    assertThat(settings.workerProducer(WORKER, ProducerNeeds.NONE))
        .containsEntry("retry.backoff.ms", 7)
        .containsEntry("token", "t")
        .doesNotContainKey("fetch.min.bytes");
  }

  @Test
  void aHeartbeatAboveAThirdOfTheSessionIsWarnedOf() {
    assertThat(with("session.timeout.ms", 9_000, "heartbeat.interval.ms", 3_000).warnings())
        .isEmpty();
    assertThat(with("session.timeout.ms", 9_000, "heartbeat.interval.ms", 3_001).warnings())
        .singleElement()
        .asString()
        .contains("more than a third");
  }

  @Test
  void theConsumerProtocolTakesItsTimeoutsFromTheBrokerAndUsesTheRangeAssignor() {
    assertThatThrownBy(() -> with("group.protocol", "consumer", "session.timeout.ms", 9_000))
        .hasMessageContaining("consumer.session.timeout.ms on the group");
    assertThat(with("group.protocol", "consumer").groupConsumer(WORKER))
        .containsEntry("group.remote.assignor", "range");
  }

  @Test
  void theProducersTimeoutsFollowTheTransactions() {
    assertThat(with("transaction.timeout.ms", "4000").workerProducer(WORKER, ProducerNeeds.NONE))
        .containsEntry("delivery.timeout.ms", 4_000)
        .containsEntry("request.timeout.ms", 2_000)
        .containsEntry("transactional.id", "job:host");
  }

  @Test
  void aValueMayComeFromAConfigProvider(@TempDir Path directory) throws Exception {
    Path file = Files.writeString(directory.resolve("pod.properties"), "name=pod-3");
    var settings =
        with(
            "config.providers",
            "file",
            "config.providers.file.class",
            FileConfigProvider.class.getName(),
            "group.instance.id",
            "${file:" + file + ":name}");

    assertThat(settings.groupInstanceId()).isEqualTo("pod-3");
  }
}
