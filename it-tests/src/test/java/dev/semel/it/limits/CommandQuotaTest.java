package dev.semel.it.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.OnFailure;
import dev.semel.Topic;
import dev.semel.harness.Noise;
import dev.semel.harness.Wait;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.adopt.Adoption;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.settings.Settings;
import dev.semel.it.PipelineTest;
import dev.semel.it.SemelProcess;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Commands that copy records, from a topic of which one poll is more than their quota allows. */
class CommandQuotaTest extends PipelineTest {
  private static final int RECORDS = 600;
  private static final double BYTES_PER_SECOND = 50_000;

  /** More than the broker lets through before it throttles. */
  private static final int PAST_THE_BURST = 60;

  private final Topic<String, String> textsIn = Topic.of(input, Serdes.String(), Serdes.String());

  /** Null lifts the quota. */
  private void setQuota(String clientId, Double bytesPerSecond) {
    var producer = new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, clientId));
    var rate = new ClientQuotaAlteration.Op("producer_byte_rate", bytesPerSecond);
    Wait.get(
        kafka
            .admin()
            .alterClientQuotas(List.of(new ClientQuotaAlteration(producer, List.of(rate))))
            .all());
  }

  /** The values compress well together, and not one by one. */
  private void sendCompressed(String topic) {
    String value = Noise.text(0, 10_000);
    try (var producer = kafka.producer(Map.of("compression.type", "zstd", "batch.size", 500_000))) {
      for (int n = 0; n < RECORDS; n++) {
        var unused = producer.send(new ProducerRecord<>(topic, "k" + n, value));
      }
    }
  }

  @Test
  void anAdoptionCommitsUnderAQuota() {
    String app = "app-of-" + name;
    kafka.createTopic(input, 1);
    kafka.createTopic(app + "-last-changelog", 1, Map.of("cleanup.policy", "compact"));
    sendCompressed(app + "-last-changelog");
    Wait.get(
        kafka
            .admin()
            .alterConsumerGroupOffsets(app, Map.of(first, new OffsetAndMetadata(0)))
            .all());
    kafka.createTopic(changelog, 1, Map.of("cleanup.policy", "compact"));
    pipeline
        .read(textsIn)
        .aggregate("last", Aggregate.<String, String>of(Serdes.String(), "", (old, now) -> now));
    setQuota(name + ":adopt", BYTES_PER_SECOND);

    Settings settings = Settings.of(Map.of("bootstrap.servers", kafka.servers()));
    try (Connection connection = Connection.open(settings, name)) {
      var request = new Adoption.Request(app, Map.of(), Set.of(), Set.of());
      var adoption = new Adoption(PlanAccess.planOf(pipeline), request, connection);
      var done = CompletableFuture.runAsync(adoption::execute, task -> new Thread(task).start());
      eventually(
          () ->
              assertThat(done.isDone() || kafka.read(changelog).size() > PAST_THE_BURST).isTrue());
      assertThat(done).isNotDone();
      setQuota(name + ":adopt", null);
      Wait.get(done);
    }

    assertThat(kafka.read(changelog)).hasSize(RECORDS);
  }

  @Test
  @Tag("chaos")
  void aRedriveCommitsUnderAQuota() throws Exception {
    String redrives = name + "--redrive";
    kafka.createTopic(input, 1);
    sendCompressed(input);
    pipeline
        .onFailure(OnFailure.deadLetter())
        .maxDeadLetters(1, RECORDS)
        .read(textsIn)
        .map(text -> Long.valueOf(text.substring(0, 30)))
        .write(numbersOut);
    runToEnd(pipeline, "compression.type", "zstd");
    setQuota(redrives, BYTES_PER_SECOND);

    SemelProcess redrive = command("redrive", "--execute");
    eventually(() -> assertThat(kafka.read(redrives).size()).isGreaterThan(2 * PAST_THE_BURST));
    assertThat(kafka.read(redrives).size()).isLessThan(RECORDS);
    setQuota(redrives, null);
    redrive.succeeds();

    assertThat(kafka.read(redrives)).hasSize(RECORDS);
  }
}
