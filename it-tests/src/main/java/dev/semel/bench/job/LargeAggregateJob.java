package dev.semel.bench.job;

import dev.semel.Json;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Payment;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.ThroughputMeter;
import java.util.Map;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/** The aggregate over 2 million keys. The warm-up creates them, and the measured span revisits. */
public class LargeAggregateJob extends AggregateJob {
  private static final int KEYS = 2_000_000;

  @Override
  public String name() {
    return "aggregate-2m";
  }

  @Override
  public Meter meter(Length length) {
    int records = length.choose(2_800_000, 5_500_000);
    return new ThroughputMeter(this, new Input(records, KEYS), (double) KEYS / records);
  }

  /** With no record cache, RocksDB gets the whole state budget. */
  @Override
  public Map<String, String> streamsSettings() {
    return Map.of(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, "0");
  }

  /**
   * A key rarely comes twice in one commit, so a cache has nothing to coalesce. A processor on an
   * uncached store ran this job about 1.7 times as fast as the DSL's cached aggregate.
   */
  @Override
  public Topology topology() {
    StreamsBuilder builder = new StreamsBuilder();
    builder.addStateStore(
        Stores.keyValueStoreBuilder(
            Stores.persistentKeyValueStore(STORE), Serdes.String(), Serdes.ByteArray()));
    builder.stream(INPUT, Consumed.with(Serdes.String(), Json.serde(Payment.class)))
        .processValues(Adding::new, STORE)
        .to(OUTPUT, Produced.with(Serdes.String(), Serdes.ByteArray()));
    return builder.build();
  }

  /** Encodes each total once, for both the store and the output. */
  private static final class Adding extends ContextualFixedKeyProcessor<String, Payment, byte[]> {
    private final Serde<Total> serde = Json.serde(Total.class);

    @SuppressWarnings("NullAway.Init") // Kafka Streams calls init first.
    private KeyValueStore<String, byte[]> totals;

    @Override
    public void init(FixedKeyProcessorContext<String, byte[]> context) {
      super.init(context);
      totals = context.getStateStore(STORE);
    }

    @Override
    public void process(FixedKeyRecord<String, Payment> record) {
      byte[] stored = totals.get(record.key());
      Total total = stored == null ? Total.EMPTY : serde.deserializer().deserialize(STORE, stored);
      byte[] next = serde.serializer().serialize(STORE, total.plus(record.value()));
      totals.put(record.key(), next);
      context().forward(record.withValue(next));
    }
  }
}
