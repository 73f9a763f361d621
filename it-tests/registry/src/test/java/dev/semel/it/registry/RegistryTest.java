package dev.semel.it.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Semel;
import dev.semel.Topic;
import dev.semel.it.registry.Dialect.Role;
import dev.semel.state.State;
import dev.semel.testing.BrokerExtension;
import dev.semel.testing.EmbeddedBroker;
import dev.semel.window.EventTime;
import dev.semel.window.Windows;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Apicurio's real serdes as keys, values and state, on a real broker. */
@Tag("integration")
@Timeout(300)
@ExtendWith(BrokerExtension.class)
class RegistryTest {
  private static final AtomicInteger TESTS = new AtomicInteger();

  private final String name = "job" + TESTS.incrementAndGet();
  private final String servers;
  private StandInRegistry registry;
  private Dialect dialect;
  private boolean idInHeaders;
  @TempDir Path scratch;

  RegistryTest(EmbeddedBroker broker) {
    servers = broker.bootstrapServers();
  }

  @BeforeEach
  void prepare() throws Exception {
    registry = new StandInRegistry();
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", servers))) {
      admin.createTopics(List.of(new NewTopic(name + "-in", 2, (short) 1))).all().get();
    }
  }

  @AfterEach
  void stopRegistry() {
    registry.close();
  }

  private Serde<Object> serde(Role role) {
    return dialect.serde(role, registry, idInHeaders, idInHeaders);
  }

  /**
   * Keeps a total of the odd and of the even amounts. Its output has its ids in the other place
   * than its input.
   */
  private Pipeline totals() {
    Pipeline pipeline = Pipeline.named(name).onFailure(OnFailure.deadLetter());
    pipeline
        .read(Topic.of(name + "-in", serde(Role.KEY), serde(Role.AMOUNT)))
        .keyBy(amount -> dialect.make(Role.KEY, 1 + Dialect.numberIn(amount) % 2))
        .shuffle(Topic.of("parity", serde(Role.KEY), serde(Role.AMOUNT)))
        .mapWithState(
            State.value("total", serde(Role.TOTAL), dialect.make(Role.TOTAL, 0)),
            (amount, total) -> {
              total.set(
                  dialect.make(
                      Role.TOTAL, Dialect.numberIn(total.get()) + Dialect.numberIn(amount)));
              return total.get();
            })
        .write(
            Topic.of(
                name + "-out",
                dialect.serde(Role.KEY, registry, !idInHeaders),
                dialect.serde(Role.TOTAL, registry, !idInHeaders)));
    return pipeline;
  }

  private Running start(String disk, boolean toEnd) {
    return Semel.start(
        totals(),
        Map.of(
            "bootstrap.servers",
            servers,
            "state.dir",
            scratch.resolve(disk),
            "run.to.end",
            toEnd,
            "connect.timeout.ms",
            60_000,
            "max.poll.interval.ms",
            4_000));
  }

  private void send(int from, int to) {
    try (var producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", servers),
            serde(Role.KEY).serializer(),
            serde(Role.AMOUNT).serializer())) {
      IntStream.rangeClosed(from, to)
          .forEach(
              n -> {
                var unused =
                    producer.send(
                        new ProducerRecord<>(
                            name + "-in", dialect.make(Role.KEY, n), dialect.make(Role.AMOUNT, n)));
              });
    }
  }

  private <K, V> List<ConsumerRecord<K, V>> read(String topic, Serde<K> keys, Serde<V> values) {
    List<ConsumerRecord<K, V>> records = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", servers, "isolation.level", "read_committed"),
            keys.deserializer(),
            values.deserializer())) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(one -> new TopicPartition(topic, one.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      while (partitions.stream()
          .anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
        consumer.poll(Duration.ofMillis(50)).forEach(records::add);
      }
    }
    return records;
  }

  /** Its reader takes an id from the headers if there is one, and else from the payload. */
  private void awaitTotals(int count, int even, int odd) {
    eventually(
        () -> {
          var records =
              read(
                  name + "-out",
                  dialect.serde(Role.KEY, registry, true),
                  dialect.serde(Role.TOTAL, registry, true));
          Map<Integer, Integer> last = new HashMap<>();
          records.forEach(
              record -> last.put(Dialect.numberIn(record.key()), Dialect.numberIn(record.value())));
          assertThat(records).hasSize(count);
          assertThat(last).isEqualTo(Map.of(1, even, 2, odd));
        });
  }

  private List<ConsumerRecord<byte[], byte[]>> deadLetters() {
    return read(name + "-dead-letters", Serdes.ByteArray(), Serdes.ByteArray());
  }

  private static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(300))
        .untilAsserted(assertion);
  }

  @ParameterizedTest
  @CsvSource({"AVRO, false", "AVRO, true", "PROTOBUF, false", "PROTOBUF, true"})
  void keysValuesAndStateSurviveALostDisk(Dialect given, boolean inHeaders) throws Exception {
    dialect = given;
    idInHeaders = inHeaders;
    send(1, 10);
    start("a", true).await();
    send(11, 20);

    start("b", true).await();

    awaitTotals(20, 110, 100);
    assertThat(deadLetters()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"AVRO, false", "AVRO, true", "PROTOBUF, false", "PROTOBUF, true"})
  void storedKeysAreFoundAndReadAgainAfterARestart(Dialect given, boolean inHeaders)
      throws Exception {
    dialect = given;
    idInHeaders = inHeaders;
    send(1, 4);
    send(1, 4);
    for (boolean last : List.of(false, true)) {
      Topic<Object, Object> in = Topic.of(name + "-in", serde(Role.KEY), serde(Role.AMOUNT));
      Pipeline pipeline = Pipeline.named(name);
      pipeline
          .read(in, EventTime.of(amount -> 1_700_000_000_000L))
          .mapWithState(
              State.map("seen", serde(Role.KEY), Serdes.Integer()),
              (amount, seen) -> {
                Object key = dialect.make(Role.KEY, Dialect.numberIn(amount));
                seen.put(key, seen.get(key) == null ? 1 : seen.get(key) + 1);
                return (long) seen.get(key);
              })
          .window("sums", Windows.tumbling(Duration.ofDays(1)), Aggregate.<Long>sum(count -> count))
          .messages()
          .map(result -> Dialect.numberIn(result.key()) + ":" + result.value().value())
          .keyBy(text -> "all")
          .write(Topic.of(name + "-out", Serdes.String(), Serdes.String()));
      Semel.start(
              pipeline,
              Map.of(
                  "bootstrap.servers",
                  servers,
                  "state.dir",
                  scratch,
                  "run.to.end",
                  true,
                  "run.keep.open",
                  !last,
                  "connect.timeout.ms",
                  60_000))
          .await();
    }

    eventually(
        () ->
            assertThat(read(name + "-out", Serdes.String(), Serdes.String()))
                .map(ConsumerRecord::value)
                .containsExactlyInAnyOrder("1:3", "2:3", "3:3", "4:3"));
  }

  @Test
  void aCallsTimeoutDoesNotRunWhileItsValueWaitsToBeDecoded() throws Exception {
    dialect = Dialect.AVRO;
    send(1, 1);
    Serde<Object> amounts = serde(Role.AMOUNT);
    AtomicInteger refusals = new AtomicInteger();
    Deserializer<Object> flaky =
        (topic, bytes) -> {
          if (topic.endsWith("-ask") && refusals.incrementAndGet() <= 6) {
            throw new UncheckedIOException(new ConnectException("Refused"));
          }
          return amounts.deserializer().deserialize(topic, bytes);
        };
    Pipeline pipeline = Pipeline.named(name);
    pipeline
        .read(
            Topic.of(name + "-in", serde(Role.KEY), Serdes.serdeFrom(amounts.serializer(), flaky)))
        .mapAsync(
            Async.named("ask").timeout(Duration.ofSeconds(2)),
            call ->
                new CompletableFuture<String>()
                    .completeOnTimeout("answer", 100, TimeUnit.MILLISECONDS))
        .keyBy(text -> "all")
        .write(Topic.of(name + "-out", Serdes.String(), Serdes.String()));

    Semel.start(
            pipeline,
            Map.of(
                "bootstrap.servers",
                servers,
                "state.dir",
                scratch,
                "run.to.end",
                true,
                "connect.timeout.ms",
                60_000))
        .await();

    assertThat(refusals).hasValueGreaterThan(6);
    eventually(
        () ->
            assertThat(read(name + "-out", Serdes.String(), Serdes.String()))
                .map(ConsumerRecord::value)
                .containsExactly("answer"));
  }

  /** With 0, it refuses connections. Each outage lasts longer than a step may take. */
  @ParameterizedTest
  @ValueSource(ints = {0, 503})
  void anOutageIsWaitedOutAndMakesNoDeadLetters(int status) throws Exception {
    dialect = Dialect.AVRO;
    try (Running running = start("a", false)) {
      eventually(() -> assertThat(running.readiness().obstacles()).isEmpty());
      running.pause();
      send(1, 10);
      registry.failure = status;
      if (status == 0) {
        registry.close();
      }
      running.resume();

      eventually(
          () ->
              assertThat(running.readiness().obstacles())
                  .singleElement()
                  .asString()
                  .contains("the service that the serde for " + name + "-in calls"));
      Thread.sleep(5_000);
      assertThat(running.status()).isEqualTo(Running.Status.RUNNING);
      registry.restart();

      awaitTotals(10, 30, 25);
      assertThat(running.readiness().obstacles()).isEmpty();
    }
    assertThat(deadLetters()).isEmpty();
  }

  @Test
  void aSchemaThatTheRegistryDoesNotHaveMakesABadRecord() throws Exception {
    dialect = Dialect.AVRO;
    send(1, 2);
    try (var producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", servers),
            serde(Role.KEY).serializer(),
            Serdes.ByteArray().serializer())) {
      producer
          .send(
              new ProducerRecord<>(
                  name + "-in", dialect.make(Role.KEY, 1), new byte[] {0, 0, 0, 0, 99, 2}))
          .get();
    }

    start("a", true).await();

    awaitTotals(2, 2, 1);
    assertThat(deadLetters()).hasSize(1);
  }
}
