package dev.semel.bench.job;

import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.NestedPayment;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.ThroughputMeter;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;

/** The ledger, on payments with a nested object, accents, an instant, an enum and a list. */
public final class NestedLedgerJob extends LedgerJob {
  @Override
  public String name() {
    return "ledger-nested";
  }

  @Override
  public Meter meter(Length length) {
    return new ThroughputMeter(this, new Input(length.choose(1_500_000, 9_000_000), ACCOUNTS), 0.5);
  }

  @Override
  public ProducerRecord<String, String> record(Input input, int index) {
    return new ProducerRecord<>(INPUT, input.key(index), NestedPayment.json(input, index));
  }

  @Override
  Flow<String, NestedPayment> byAccount(Pipeline pipeline) {
    return pipeline.read(Topic.json(INPUT, NestedPayment.class));
  }

  @Override
  KStream<String, NestedPayment> byAccount(StreamsBuilder builder) {
    return builder.stream(INPUT, Consumed.with(Serdes.String(), Json.serde(NestedPayment.class)));
  }
}
