package dev.semel.bench.job;

import dev.semel.Json;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.ValueJoiner;

/** What the jobs on tables share in Kafka Streams. */
final class StreamsTables {
  private StreamsTables() {}

  static <V> KTable<String, V> read(StreamsBuilder builder, String topic, Class<V> type) {
    return builder.table(topic, Consumed.with(Serdes.String(), Json.serde(type)));
  }

  static <V> Grouped<String, V> grouped(Class<V> type) {
    return Grouped.with(Serdes.String(), Json.serde(type));
  }

  /**
   * Makes an inner join of an outer one. Kafka Streams' own inner joins can keep a result for good
   * whose row is deleted just as the other side changes, and so fail the check.
   */
  static <A, B, R> ValueJoiner<A, B, R> inner(ValueJoiner<A, B, R> joiner) {
    return (one, other) -> one == null || other == null ? null : joiner.apply(one, other);
  }

  /** A table's own topic then serves as its changelog. */
  static Topology build(StreamsBuilder builder) {
    Properties optimized = new Properties();
    optimized.put(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.OPTIMIZE);
    return builder.build(optimized);
  }
}
