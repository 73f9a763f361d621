package dev.semel.bench.job;

import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.bench.check.Check;
import dev.semel.bench.check.OnceEachCheck;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.engine.StreamsRocksDb;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Payment;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.ThroughputMeter;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.StreamJoined;

/**
 * Joins each payment to its settlement, by the payment's id, within 10 s. A second of event time
 * has 10,000 of each. The records at even indexes are the payments.
 */
public final class JoinJob implements PaymentJob {
  private static final int RECORDS_PER_MILLI = 20;
  private static final Duration WITHIN = Duration.ofSeconds(10);
  private static final Duration DISORDER = Duration.ofSeconds(1);

  /** A block's settlements are for the payments of the block before, mixed: up to 8 s later. */
  private static final int PAIRS_PER_BLOCK = 40_000;

  private static final long MIXER = 7_919;

  record Settlement(String id, long fee) {}

  record Settled(String settlement, String account, long cents, long fee) {}

  private final boolean tenth;

  /** {@code tenth} shortens the input, to show how time, memory and disk grow with it. */
  public JoinJob(boolean tenth) {
    this.tenth = tenth;
  }

  @Override
  public String name() {
    return tenth ? "join-tenth" : "join";
  }

  @Override
  public Meter meter(Length length) {
    return new ThroughputMeter(
            this, new Input(tenth ? 1_200_000 : length.choose(5_000_000, 12_000_000), 10_000), 0.5)
        .withPhasesOfAtMost(length.choose(12, 30));
  }

  @Override
  public List<String> inputs() {
    return List.of(INPUT, SECOND_INPUT);
  }

  /** Returns the index of a settlement's payment, which is negative in the first block. */
  private static int paymentOf(int index) {
    int pair = index / 2;
    return 2
        * ((pair / PAIRS_PER_BLOCK - 1) * PAIRS_PER_BLOCK + (int) (pair * MIXER % PAIRS_PER_BLOCK));
  }

  @Override
  public ProducerRecord<String, String> record(Input input, int index) {
    long millis = FIRST_MILLIS + index / RECORDS_PER_MILLI;
    return index % 2 == 0
        ? new ProducerRecord<>(INPUT, null, millis, "p" + index, input.json(index))
        : new ProducerRecord<>(
            SECOND_INPUT,
            null,
            millis,
            "p" + paymentOf(index),
            "{\"id\":\"s" + index + "\",\"fee\":" + index % 100 + "}");
  }

  @Override
  public Check check(Input input) {
    return new OnceEachCheck(
        input.records(),
        value -> OnceEachCheck.numberAfter("\"settlement\":\"s", value),
        index -> "p" + paymentOf(index),
        (index, given) -> {
          int payment = paymentOf(index);
          return index % 2 == 0 || payment < 0 || !given.test(payment)
              ? null
              : "{\"settlement\":\"s"
                  + index
                  + "\",\"account\":\""
                  + input.key(payment)
                  + "\",\"cents\":"
                  + input.cents(payment)
                  + ",\"fee\":"
                  + index % 100
                  + "}";
        });
  }

  private static Settled settle(Payment payment, Settlement settlement) {
    return new Settled(settlement.id(), payment.account(), payment.cents(), settlement.fee());
  }

  @Override
  public void describe(Pipeline pipeline) {
    EventTime<Object> time = EventTime.ofTimestamps().disorder(DISORDER);
    pipeline
        .read(Topic.json(INPUT, Payment.class), time)
        .join(
            pipeline.read(Topic.json(SECOND_INPUT, Settlement.class), time),
            Join.within("pairs", Duration.ZERO, WITHIN),
            JoinJob::settle)
        .write(Topic.json(OUTPUT, Settled.class));
  }

  @Override
  public Topology topology() {
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(INPUT, Consumed.with(Serdes.String(), Json.serde(Payment.class)))
        .join(
            builder.stream(
                SECOND_INPUT, Consumed.with(Serdes.String(), Json.serde(Settlement.class))),
            JoinJob::settle,
            JoinWindows.ofTimeDifferenceAndGrace(WITHIN, DISORDER).before(Duration.ZERO),
            StreamJoined.with(
                Serdes.String(), Json.serde(Payment.class), Json.serde(Settlement.class)))
        .to(OUTPUT, Produced.with(Serdes.String(), Json.serde(Settled.class)));
    return builder.build();
  }

  /** Its stores have no record cache, and it loses matches unless it waits for a lagging input. */
  @Override
  public Map<String, String> streamsSettings() {
    return Map.of(
        StreamsRocksDb.ORDERED, "true",
        StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, "0",
        StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, "0");
  }

  @Override
  public List<Engine> engines(Length length) {
    return !tenth
        ? PaymentJob.super.engines(length)
        : length == Length.FULL ? List.of(Engine.SEMEL) : List.of();
  }
}
