package dev.semel.bench.job;

import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.bench.check.Check;
import dev.semel.bench.check.WindowCheck;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Payment;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.ThroughputMeter;
import dev.semel.bench.streams.stock.Lanes;
import dev.semel.window.EventTime;
import dev.semel.window.Windows;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.WindowStore;

/**
 * Re-keys payments from their id to their account, and writes each account's final count and sum
 * for windows of 10 s that start every 2 s. A second of event time has 100,000 payments.
 */
public final class WindowJob implements PaymentJob {
  private static final int ACCOUNTS = 10_000;
  private static final int RECORDS_PER_MILLI = 100;
  private static final Duration SIZE = Duration.ofSeconds(10);
  private static final Duration EVERY = Duration.ofSeconds(2);
  private static final int RECORDS_PER_FRAME = (int) EVERY.toMillis() * RECORDS_PER_MILLI;

  /** The input is in order, but Kafka Streams needs some grace to merge its lanes. */
  private static final Duration DISORDER = Duration.ofSeconds(6);

  record Total(long count, long sum) {}

  record Row(long end, long count, long sum) {}

  private final boolean tenth;

  /** {@code tenth} shortens the input, to show how time, memory and disk grow with it. */
  public WindowJob(boolean tenth) {
    this.tenth = tenth;
  }

  @Override
  public String name() {
    return tenth ? "window-tenth" : "window";
  }

  @Override
  public Meter meter(Length length) {
    int frames = tenth ? 10 : length.choose(40, 100);
    // A frame closes with a record that is the disorder beyond it, and a few more for each
    // partition.
    int open = (int) DISORDER.toMillis() * RECORDS_PER_MILLI + 1_000;
    return new ThroughputMeter(this, new Input(frames * RECORDS_PER_FRAME + open, ACCOUNTS), 0.5)
        .byResults(open)
        .withPhasesOfAtMost(length.choose(10, 30));
  }

  @Override
  public ProducerRecord<String, String> record(Input input, int index) {
    return new ProducerRecord<>(
        INPUT, null, FIRST_MILLIS + index / RECORDS_PER_MILLI, "p" + index, input.json(index));
  }

  @Override
  public Check check(Input input) {
    return new WindowCheck(
        input,
        RECORDS_PER_FRAME,
        (int) SIZE.dividedBy(EVERY),
        frame -> FIRST_MILLIS + (frame + 1) * EVERY.toMillis());
  }

  @Override
  public void describe(Pipeline pipeline) {
    pipeline
        .read(Topic.json(INPUT, Payment.class), EventTime.ofTimestamps().disorder(DISORDER))
        .keyBy(Payment::account)
        .map(Payment::cents)
        .shuffle(Topic.of("accounts", Serdes.String(), Serdes.Long()))
        .window(
            "totals",
            Windows.hopping(SIZE, EVERY),
            Aggregate.<Long>count().and(Aggregate.sum(cents -> cents), Total::new))
        .map(
            window ->
                new Row(window.end().toEpochMilli(), window.value().count(), window.value().sum()))
        .write(Topic.json(OUTPUT, Row.class));
  }

  /**
   * A window rarely comes twice in one commit, so the record cache only costs. With suppress, which
   * needs no scans, the store can have a hash memtable.
   */
  @Override
  public Topology topology() {
    Serde<Total> binary =
        Serdes.serdeFrom(
            (topic, total) ->
                total == null
                    ? null
                    : ByteBuffer.allocate(16).putLong(total.count()).putLong(total.sum()).array(),
            (topic, bytes) ->
                bytes == null
                    ? null
                    : new Total(
                        ByteBuffer.wrap(bytes).getLong(), ByteBuffer.wrap(bytes).getLong(8)));
    StreamsBuilder builder = new StreamsBuilder();
    var byAccount =
        builder.stream(INPUT, Consumed.with(Serdes.String(), Json.serde(Payment.class)))
            .map((id, payment) -> KeyValue.pair(payment.account(), payment.cents()));
    Lanes.repartition(byAccount, Serdes.String(), Serdes.Long(), Lanes.INPUT_PARTITIONS)
        .groupByKey(Grouped.with(Serdes.String(), Serdes.Long()))
        .windowedBy(TimeWindows.ofSizeAndGrace(SIZE, DISORDER).advanceBy(EVERY))
        .aggregate(
            () -> new Total(0, 0),
            (account, cents, total) -> new Total(total.count() + 1, total.sum() + cents),
            Materialized.<String, Total, WindowStore<Bytes, byte[]>>as("totals")
                .withKeySerde(Serdes.String())
                .withValueSerde(binary)
                .withCachingDisabled())
        .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
        .toStream()
        .map(
            (window, total) ->
                KeyValue.pair(
                    window.key(), new Row(window.window().end(), total.count(), total.sum())))
        .to(OUTPUT, Produced.with(Serdes.String(), Json.serde(Row.class)));
    return builder.build();
  }

  @Override
  public Map<String, String> streamsSettings() {
    return Map.of(
        StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG,
        "0",
        StreamsConfig.MAX_TASK_IDLE_MS_CONFIG,
        Lanes.IDLE_MILLIS,
        // A fetch for only an empty repartition topic holds up the next fetch of the input.
        StreamsConfig.consumerPrefix("fetch.max.wait.ms"),
        "10");
  }

  @Override
  public List<Engine> engines(Length length) {
    return !tenth
        ? PaymentJob.super.engines(length)
        : length == Length.FULL ? List.of(Engine.SEMEL) : List.of();
  }
}
