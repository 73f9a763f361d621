package dev.semel.bench.job;

import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.bench.check.AnyOrderCheck;
import dev.semel.bench.check.Check;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Payment;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.ThroughputMeter;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Repartitioned;

/** The ledger, on payments that are keyed by their id. Each goes whole through a shuffle. */
public final class ShuffledLedgerJob extends LedgerJob {
  @Override
  public String name() {
    return "ledger-shuffled";
  }

  @Override
  public Meter meter(Length length) {
    return new ThroughputMeter(this, new Input(length.choose(1_500_000, 9_000_000), ACCOUNTS), 0.5)
        .byOutputOffsets();
  }

  @Override
  public ProducerRecord<String, String> record(Input input, int index) {
    return new ProducerRecord<>(INPUT, "p" + index, input.json(index));
  }

  @Override
  public Check check(Input input) {
    return new AnyOrderCheck(input, LedgerJob::balanceOf);
  }

  @Override
  Flow<String, Payment> byAccount(Pipeline pipeline) {
    return pipeline
        .read(Topic.json(INPUT, Payment.class))
        .keyBy(Payment::account)
        .shuffle(Topic.json("accounts", Payment.class));
  }

  @Override
  KStream<String, Payment> byAccount(StreamsBuilder builder) {
    return builder.stream(INPUT, Consumed.with(Serdes.String(), Json.serde(Payment.class)))
        .selectKey((id, payment) -> payment.account())
        .repartition(Repartitioned.with(Serdes.String(), Json.serde(Payment.class)));
  }

  /** A fetch for only an empty repartition topic holds up the next fetch of the input. */
  @Override
  public Map<String, String> streamsSettings() {
    return Map.of(StreamsConfig.consumerPrefix("fetch.max.wait.ms"), "10");
  }
}
