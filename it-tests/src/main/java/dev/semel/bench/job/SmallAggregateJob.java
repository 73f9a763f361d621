package dev.semel.bench.job;

import dev.semel.Json;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Payment;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.ThroughputMeter;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.KeyValueStore;

/** The aggregate over 10,000 keys, which fit in any cache. */
public final class SmallAggregateJob extends AggregateJob {
  @Override
  public String name() {
    return "aggregate-10k";
  }

  @Override
  public Meter meter(Length length) {
    return new ThroughputMeter(this, new Input(length.choose(3_000_000, 16_000_000), 10_000), 0.5);
  }

  /** Only the DSL lets the record cache coalesce the output as well as the changelog. */
  @Override
  public Topology topology() {
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(INPUT, Consumed.with(Serdes.String(), Json.serde(Payment.class)))
        .groupByKey()
        .aggregate(
            () -> Total.EMPTY,
            (key, payment, total) -> total.plus(payment),
            Materialized.<String, Total, KeyValueStore<Bytes, byte[]>>as(STORE)
                .withKeySerde(Serdes.String())
                .withValueSerde(Json.serde(Total.class)))
        .toStream()
        .to(OUTPUT, Produced.with(Serdes.String(), Json.serde(Total.class)));
    return builder.build();
  }
}
