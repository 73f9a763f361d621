package dev.semel.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.SemelException;
import dev.semel.Topic;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/** What the tests of keys share. */
final class KeyFixtures {
  static final Serde<Long> LONGS = Json.serde(Long.class);
  static final Topic<String, Long> COUNTS = Topic.json("counts", Long.class);

  private KeyFixtures() {}

  static <K> Topic<K, Long> keyed(String name, Class<K> type) {
    return Topic.of(name, Json.serde(type), LONGS);
  }

  /** Returns a topic as another language's producer sees it: the test spells each key itself. */
  static Topic<String, Long> spelled(String name) {
    return Topic.of(name, Serdes.String(), LONGS);
  }

  static <K> Serde<K> textSerde(Function<K, String> write, Function<String, K> read) {
    return Serdes.serdeFrom(
        (topic, key) -> write.apply(key).getBytes(UTF_8),
        (topic, bytes) -> read.apply(new String(bytes, UTF_8)));
  }

  /** Counts the records of each key, and writes every count under one key. */
  static Pipeline counting(Function<Pipeline, Flow<?, ?>> input) {
    Pipeline pipeline = Pipeline.named("job");
    input.apply(pipeline).aggregate("count", Aggregate.count()).keyBy(count -> "all").write(COUNTS);
    return pipeline;
  }

  static List<Long> counts(Simulation simulation) {
    return simulation.records(COUNTS).stream().map(ConsumerRecord::value).sorted().toList();
  }

  static void assertStops(Simulation simulation, String... words) {
    assertThatThrownBy(() -> counts(simulation))
        .isInstanceOf(SemelException.class)
        .hasMessageContainingAll(words);
  }
}
