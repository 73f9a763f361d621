package dev.semel.it.processing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.testing.Simulation;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import dev.semel.window.Windows;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Semel in its simulator and Kafka Streams in its test driver, on the same input, in order of time.
 */
class DifferentialTest {
  private static final Topic<String, Long> LEFT = Topic.of("left", Serdes.String(), Serdes.Long());
  private static final Topic<String, Long> RIGHT =
      Topic.of("right", Serdes.String(), Serdes.Long());
  private static final Topic<String, String> ROWS =
      Topic.of("rows", Serdes.String(), Serdes.String());
  private static final Duration SHORT = Duration.ofMillis(20);
  private static final Duration LONG = Duration.ofMillis(60);

  /**
   * Its records come long after the others, since nothing else makes Kafka Streams close a window.
   */
  private static final String PUSH = "push";

  @TempDir Path stateDir;

  private final Pipeline pipeline = Pipeline.named("job");
  private final Flow<String, Long> left = pipeline.read(LEFT, EventTime.ofTimestamps());
  private final Flow<String, Long> right = pipeline.read(RIGHT, EventTime.ofTimestamps());
  private final StreamsBuilder streams = new StreamsBuilder();
  private final KStream<String, Long> streamsLeft = streams.stream("left");

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void tumblingAndHoppingWindows(int steps) {
    Duration size = SHORT.multipliedBy(steps);
    compare(
        left.window("w", Windows.hopping(size, SHORT), Aggregate.sum(n -> n))
            .map(window -> window.start().toEpochMilli() + " " + window.value()),
        streamsLeft
            .groupByKey()
            .windowedBy(TimeWindows.ofSizeWithNoGrace(size).advanceBy(SHORT))
            .emitStrategy(EmitStrategy.onWindowClose())
            .reduce(Long::sum)
            .toStream()
            .map(
                (window, sum) -> KeyValue.pair(window.key(), window.window().start() + " " + sum)));
  }

  @Test
  void sessions() {
    compare(
        left.window("w", Windows.sessions(LONG), Aggregate.sum(n -> n))
            .map(
                window ->
                    window.start().toEpochMilli()
                        + " "
                        + window.end().minus(LONG).toEpochMilli()
                        + " "
                        + window.value()),
        streamsLeft
            .groupByKey()
            .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(LONG))
            .emitStrategy(EmitStrategy.onWindowClose())
            .reduce(Long::sum)
            .toStream()
            .map(
                (window, sum) ->
                    KeyValue.pair(
                        window.key(),
                        window.window().start() + " " + window.window().end() + " " + sum)));
  }

  @Test
  void innerIntervalJoin() {
    compare(
        left.join(right, Join.within("j", SHORT, LONG), DifferentialTest::pair),
        streamsLeft.join(
            streams.<String, Long>stream("right"),
            DifferentialTest::pair,
            JoinWindows.ofTimeDifferenceWithNoGrace(LONG).before(SHORT)));
  }

  @Test
  void leftIntervalJoin() {
    compare(
        left.leftJoin(right, Join.within("j", SHORT, LONG), DifferentialTest::pair),
        streamsLeft.leftJoin(
            streams.<String, Long>stream("right"),
            DifferentialTest::pair,
            JoinWindows.ofTimeDifferenceWithNoGrace(LONG).before(SHORT)));
  }

  @Test
  void joinToATable() {
    compare(
        left.leftJoin(right, Join.asOf("j"), DifferentialTest::pair),
        streamsLeft.leftJoin(streams.<String, Long>table("right"), DifferentialTest::pair));
  }

  private static String pair(Long left, Long right) {
    return left + " " + right;
  }

  private void compare(Flow<String, String> own, KStream<String, String> theirs) {
    own.write(ROWS);
    theirs.to("rows", Produced.with(Serdes.String(), Serdes.String()));
    Simulation simulation = Simulation.withFaults(1).start(pipeline);
    Properties settings = new Properties();
    settings.put("state.dir", stateDir.toString());
    settings.put("default.key.serde", Serdes.StringSerde.class);
    settings.put("default.value.serde", Serdes.LongSerde.class);

    try (var driver = new TopologyTestDriver(withBothInputs(), settings)) {
      Random random = new Random(1);
      long time = 1_000;
      for (long n = 0; n < 304; n++) {
        boolean pushing = n >= 300;
        time += pushing ? 10_000 : 10 * (1 + random.nextInt(3));
        Topic<String, Long> topic = (pushing ? n % 2 == 0 : random.nextBoolean()) ? LEFT : RIGHT;
        String key = pushing ? PUSH : "k" + random.nextInt(3);
        simulation.send(topic, new ProducerRecord<>(topic.name(), null, time, key, n));
        driver.advanceWallClockTime(
            Duration.ofSeconds(2)); // It looks for closed windows once a second.
        driver
            .createInputTopic(topic.name(), new StringSerializer(), new LongSerializer())
            .pipeInput(key, n, time);
      }

      List<String> expected =
          driver
              .createOutputTopic("rows", new StringDeserializer(), new StringDeserializer())
              .readKeyValuesToList()
              .stream()
              .filter(row -> !row.key.equals(PUSH))
              .map(row -> row.key + " " + row.value)
              .sorted()
              .toList();
      assertThat(expected).hasSizeGreaterThan(50);
      assertThat(
              simulation.endInput().records(ROWS).stream()
                  .filter(row -> !row.key().equals(PUSH))
                  .map(row -> row.key() + " " + row.value())
                  .sorted())
          .isEqualTo(expected);
    }
  }

  private Topology withBothInputs() {
    Topology topology = streams.build();
    return topology.describe().toString().contains("[right]")
        ? topology
        : topology.addSource("ignored", "right");
  }
}
