package dev.semel.it.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Topic;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.query.LoggedState;
import dev.semel.internal.query.StateEdit;
import dev.semel.internal.settings.Settings;
import dev.semel.it.PipelineTest;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** Changes that would leave a key where the pipeline never looks, or keep it from starting. */
class StateEditTest extends PipelineTest {
  private void put(byte[] key, String json, Integer partition) {
    Plan plan = PlanAccess.planOf(pipeline);
    try (Connection connection =
            Connection.open(
                Settings.of(
                    Map.of("bootstrap.servers", kafka.servers(), "connect.timeout.ms", 60_000)),
                name);
        LoggedState source =
            new LoggedState(
                plan, "count", key, connection, scratch.resolve(UUID.randomUUID().toString()))) {
      new StateEdit(source, connection, "count", key, json, partition).execute();
    }
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  @Test
  void behindAShuffleANewKeyMustBeOfItsSerdeAndInItsPartition() throws Exception {
    kafka.createTopic(input, 2);
    pipeline
        .read(numbersIn)
        .keyBy(n -> n)
        .shuffle(Topic.of("by-number", Serdes.Long(), Serdes.Long()))
        .aggregate("count", Aggregate.count())
        .keyBy(count -> "any")
        .write(numbersOut);
    runToEnd(pipeline);
    byte[] key = Serdes.Long().serializer().serialize("", 42L);

    assertThatThrownBy(() -> put(bytes("42"), "5", null)).hasMessageContaining("--hex");
    assertThatThrownBy(() -> put(key, "5", 1 - Partitioning.of(key, 2)))
        .hasMessageContaining("and nowhere else");
    assertThatThrownBy(() -> put(key, "5.5", null)).hasMessageContaining("The state 'count'");
    put(key, "5", null);
    sendNumbers(42, 43, 1);
    runToEnd(pipeline);

    awaitOutput(List.of("6"));
  }

  @Test
  void amongKeysOfAnotherPartitionerANewOneNeedsItsPartition() throws Exception {
    kafka.createTopic(input, 2);
    pipeline.read(numbersIn).aggregate("count", Aggregate.count()).write(numbersOut);
    Function<String, Integer> other = key -> 1 - Partitioning.of(bytes(key), 2);
    kafka.send(List.of(new ProducerRecord<>(input, other.apply("old"), "old", "1")));
    runToEnd(pipeline);

    assertThatThrownBy(() -> put(bytes("new"), "5", null)).hasMessageContaining("--partition");
    put(bytes("new"), "5", other.apply("new"));
    put(bytes("old"), "8", null);
    kafka.send(
        Stream.of("new", "old")
            .map(key -> new ProducerRecord<>(input, other.apply(key), key, "1"))
            .toList());
    runToEnd(pipeline);

    assertThat(kafka.valuesByKey(output))
        .isEqualTo(Map.of("new", List.of("6"), "old", List.of("1", "9")));
  }

  @Test
  void anAggregateWithPagesIsLeftAlone() throws Exception {
    kafka.createTopic(input, 1);
    pipeline
        .read(numbersIn)
        .aggregate("count", Aggregate.<Long>distinctCount(String::valueOf))
        .write(numbersOut);
    sendNumbers(0, 3_000, 1);
    runToEnd(pipeline);

    assertThatThrownBy(() -> put(bytes("k0"), null, null)).hasMessageContaining("in pages");
  }
}
