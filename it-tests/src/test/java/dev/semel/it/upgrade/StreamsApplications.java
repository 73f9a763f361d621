package dev.semel.it.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Json;
import dev.semel.it.TestKafka;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/** Real Kafka Streams applications, for Semel to take over from. */
final class StreamsApplications {
  record Payment(String id, String account, long cents) {}

  record Account(long count, long balance) {}

  record Balance(String id, long count, long balance) {}

  private StreamsApplications() {}

  /** The bundled ledger, with a plain store named accounts. */
  static Topology ledger() {
    StreamsBuilder builder = new StreamsBuilder();
    builder.addStateStore(
        Stores.keyValueStoreBuilder(
            Stores.persistentKeyValueStore("accounts"),
            Serdes.String(),
            Json.serde(Account.class)));
    builder.stream("payments", Consumed.with(Serdes.String(), Json.serde(Payment.class)))
        .processValues(Booking::new, "accounts")
        .to("balances", Produced.with(Serdes.String(), Json.serde(Balance.class)));
    return builder.build();
  }

  private static final class Booking extends ContextualFixedKeyProcessor<String, Payment, Balance> {
    @Override
    public void process(FixedKeyRecord<String, Payment> record) {
      KeyValueStore<String, Account> accounts = context().getStateStore("accounts");
      Account before = Objects.requireNonNullElse(accounts.get(record.key()), new Account(0, 0));
      Account after = new Account(before.count() + 1, before.balance() + record.value().cents());
      accounts.put(record.key(), after);
      context()
          .forward(
              record.withValue(new Balance(record.value().id(), after.count(), after.balance())));
    }
  }

  /**
   * Counts the values of words, behind a repartition and in a timestamped store. It has a window
   * and a versioned store too.
   */
  static Topology wordCount() {
    StreamsBuilder builder = new StreamsBuilder();
    var words = builder.stream("words", Consumed.with(Serdes.String(), Serdes.String()));
    var grouped =
        words.groupBy(
            (key, word) -> word, Grouped.with("by-word", Serdes.String(), Serdes.String()));
    grouped.count(Materialized.as("count"));
    grouped
        .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofHours(1)))
        .count(Materialized.as("hourly"));
    words.toTable(
        Materialized.<String, String>as(
                Stores.persistentVersionedKeyValueStore("history", Duration.ofHours(1)))
            .withKeySerde(Serdes.String())
            .withValueSerde(Serdes.String()));
    return builder.build();
  }

  static KafkaStreams start(
      String id, Topology topology, TestKafka kafka, Path directory, String protocol) {
    Map<String, Object> settings = new HashMap<>();
    settings.put("application.id", id);
    settings.put("bootstrap.servers", kafka.servers());
    settings.put("processing.guarantee", "exactly_once_v2");
    settings.put("state.dir", directory.toString());
    settings.put("group.protocol", protocol);
    KafkaStreams streams = new KafkaStreams(topology, new StreamsConfig(settings));
    streams.start();
    return streams;
  }

  /** It leaves the group, which spares a test the session timeout. */
  static void stop(KafkaStreams streams) {
    assertThat(
            streams.close(
                CloseOptions.groupMembershipOperation(
                        CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
                    .withTimeout(Duration.ofMinutes(1))))
        .isTrue();
  }
}
