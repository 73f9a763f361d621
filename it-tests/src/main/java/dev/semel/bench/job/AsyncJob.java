package dev.semel.bench.job;

import dev.semel.Async;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.bench.check.Check;
import dev.semel.bench.check.OutputCheck;
import dev.semel.bench.engine.Tuning;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Payment;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.ThroughputMeter;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;

/** Has each payment approved by a service, which is a timer of 20 ms in the engine's process. */
public final class AsyncJob implements PaymentJob {
  private static final int CALL_MILLIS = 20;
  private static final int IN_FLIGHT = 1_000;

  record Approval(String id) {}

  @Override
  public String name() {
    return "async";
  }

  @Override
  public Meter meter(Length length) {
    int records = length.choose(600_000, 1_600_000);
    return new ThroughputMeter(this, new Input(records, 10_000), 0.5)
        .withPhasesOfAtMost(length.choose(10, 25))
        .awaitingOutputs(records);
  }

  @Override
  public Check check(Input input) {
    return OutputCheck.everyRecord(input, (index, count, sum) -> "{\"id\":\"p" + index + "\"}");
  }

  @Override
  public void describe(Pipeline pipeline) {
    ScheduledExecutorService service = Executors.newSingleThreadScheduledExecutor();
    pipeline
        .read(Topic.json(INPUT, Payment.class))
        .mapAsync(
            Async.named("approval").maxInFlight(IN_FLIGHT),
            call -> {
              CompletableFuture<Approval> answer = new CompletableFuture<>();
              var unused =
                  service.schedule(
                      () -> answer.complete(new Approval(call.value().id())),
                      CALL_MILLIS,
                      TimeUnit.MILLISECONDS);
              return answer;
            })
        .write(Topic.json(OUTPUT, Approval.class));
  }

  @Override
  public Topology topology() {
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(INPUT, Consumed.with(Serdes.String(), Json.serde(Payment.class)))
        .mapValues(
            payment -> {
              Utils.sleep(CALL_MILLIS);
              return new Approval(payment.id());
            })
        .to(OUTPUT, Produced.with(Serdes.String(), Json.serde(Approval.class)));
    return builder.build();
  }

  /** A thread for each partition is the most that it can use. */
  @Override
  public Map<String, String> streamsSettings() {
    return Map.of(StreamsConfig.NUM_STREAM_THREADS_CONFIG, String.valueOf(Tuning.PARTITIONS));
  }
}
