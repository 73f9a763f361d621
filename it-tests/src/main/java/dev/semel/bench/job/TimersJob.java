package dev.semel.bench.job;

import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.bench.check.Check;
import dev.semel.bench.check.OnceEachCheck;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Payment;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.ThroughputMeter;
import dev.semel.window.EventTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.Topology;

/**
 * Sets ten million timers over a million keys, none of which is due before the input has ended, and
 * then fires them all. It is there for its memory. The rate is that of setting them.
 */
public final class TimersJob implements PaymentJob {
  private static final int TIMERS = 10_000_000;
  private static final long DELAY_MILLIS = Duration.ofDays(1).toMillis();

  record Fired(long payment) {}

  @Override
  public String name() {
    return "timers-10m";
  }

  @Override
  public Meter meter(Length length) {
    return new ThroughputMeter(this, new Input(TIMERS, 1_000_000), 0.5).awaitingOutputs(TIMERS);
  }

  @Override
  public ProducerRecord<String, String> record(Input input, int index) {
    return new ProducerRecord<>(
        INPUT, null, FIRST_MILLIS + index, input.key(index), input.json(index));
  }

  @Override
  public Check check(Input input) {
    return new OnceEachCheck(
        TIMERS,
        value -> OnceEachCheck.numberAfter(":", value),
        input::key,
        (index, given) -> "{\"payment\":" + index + "}");
  }

  @Override
  public void describe(Pipeline pipeline) {
    pipeline
        .read(Topic.json(INPUT, Payment.class), EventTime.ofTimestamps())
        .<Fired>processWithTimers(
            "reminders",
            (payment, context) -> context.setEventTimer(payment.eventTimeMillis() + DELAY_MILLIS),
            (timer, context) ->
                context.emit(new Fired(timer.millis() - DELAY_MILLIS - FIRST_MILLIS)))
        .write(Topic.json(OUTPUT, Fired.class));
  }

  @Override
  public Map<String, String> settings() {
    return Map.of("run.to.end", "true");
  }

  @Override
  public Topology topology() {
    throw new UnsupportedOperationException("Kafka Streams has no timers per key.");
  }

  @Override
  public List<Engine> engines(Length length) {
    return length == Length.FULL ? List.of(Engine.SEMEL) : List.of();
  }
}
