package dev.semel.bench.job;

import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.bench.check.OutputCheck;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Payment;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.ThroughputMeter;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;

/** Decodes each payment and encodes it again, with no state. */
public class CopyJob implements PaymentJob {
  @Override
  public String name() {
    return "copy";
  }

  @Override
  public Meter meter(Length length) {
    return new ThroughputMeter(this, new Input(length.choose(2_500_000, 13_000_000), 10_000), 0.5);
  }

  @Override
  public OutputCheck check(Input input) {
    return OutputCheck.everyRecord(input, (index, count, sum) -> input.json(index));
  }

  @Override
  public void describe(Pipeline pipeline) {
    pipeline.read(Topic.json(INPUT, Payment.class)).write(Topic.json(OUTPUT, Payment.class));
  }

  @Override
  public Topology topology() {
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(INPUT, Consumed.with(Serdes.String(), Json.serde(Payment.class)))
        .to(OUTPUT, Produced.with(Serdes.String(), Json.serde(Payment.class)));
    return builder.build();
  }

  @Override
  public List<Engine> engines(Length length) {
    return List.of(Engine.KAFKA_STREAMS, Engine.SEMEL, Engine.LOOP);
  }
}
