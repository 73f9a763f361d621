package dev.semel.it.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.Message;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Semel;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.harness.Wait;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.adopt.Adoption;
import dev.semel.internal.control.Abandonment;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.settings.Settings;
import dev.semel.it.TestKafka;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The edges of an adoption, from topics and offsets that are laid out as Kafka Streams does it. */
@Tag("integration")
class AdoptionTest {
  private static final AtomicLong NAMES = new AtomicLong();

  private final TestKafka kafka = TestKafka.shared();
  private final String app = "app" + NAMES.incrementAndGet() + "x";
  private final String name = "heir-of-" + app;
  private final String input = "in-" + app;
  private final String changelog = app + "-total-changelog";
  private Runnable onDecode = () -> {};
  private Function<Pipeline, Flow<?, Long>> source =
      pipeline -> pipeline.read(Topic.json(input, Long.class));
  private Set<String> reread = Set.of();

  @TempDir Path scratch;

  @BeforeEach
  void layOutAnApplication() {
    kafka.createTopic(input, 1);
    kafka.createTopic(changelog, 1, Map.of("cleanup.policy", "compact"));
    kafka.send(input, "a", "10");
    kafka.send(changelog, "a", "10");
    commit(input, 1);
  }

  private void commit(String topic, long offset) {
    Wait.get(
        kafka
            .admin()
            .alterConsumerGroupOffsets(
                app, Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(offset)))
            .all());
  }

  private Pipeline pipeline() {
    Serde<Long> json = Json.serde(Long.class);
    Serde<Long> watched =
        Serdes.serdeFrom(
            json.serializer(),
            (topic, bytes) -> {
              onDecode.run();
              return json.deserializer().deserialize(topic, bytes);
            });
    Pipeline pipeline = Pipeline.named(name);
    source
        .apply(pipeline)
        .aggregate("total", Aggregate.<Long, Long>of(watched, 0L, Long::sum))
        .messages()
        .keyBy(message -> String.valueOf(message.key()))
        .map(Message::value)
        .write(Topic.json("out-" + app, Long.class));
    return pipeline;
  }

  private void adopt(String application, Map<String, String> states, Consumer<Adoption> then) {
    Settings settings = Settings.of(Map.of("bootstrap.servers", kafka.servers()));
    try (Connection connection = Connection.open(settings, name)) {
      then.accept(
          new Adoption(
              PlanAccess.planOf(pipeline()),
              new Adoption.Request(application, states, Set.of(), reread),
              connection));
    }
  }

  private void adopt() {
    adopt(app, Map.of(), Adoption::execute);
  }

  private Map<String, List<String>> runToEnd() throws InterruptedException {
    try (Running running =
        Semel.start(
            pipeline(),
            Map.of(
                "bootstrap.servers", kafka.servers(), "state.dir", scratch, "run.to.end", true))) {
      running.await();
    }
    return kafka.valuesByKey("out-" + app);
  }

  private void assertRefused(ThrowingCallable adoption, String... words) {
    assertThatThrownBy(adoption).isInstanceOf(SemelException.class).hasMessageContainingAll(words);
    assertThat(kafka.topics()).noneMatch(topic -> topic.startsWith(name));
  }

  @Test
  void onlyAKeysLastValueCountsAndADeletionDeletes() throws Exception {
    kafka.send(changelog, "b", "of an earlier type");
    kafka.send(changelog, "b", "20");
    kafka.send(changelog, "c", "30");
    kafka.send(changelog, "c", null);
    Stream.of("a", "b", "c").forEach(key -> kafka.send(input, key, "1"));

    adopt();

    assertThat(runToEnd())
        .isEqualTo(Map.of("a", List.of("11"), "b", List.of("21"), "c", List.of("1")));
  }

  @Test
  void aTableIsReadAgainFromItsBeginning() throws Exception {
    String factors = "factors-" + app;
    kafka.createTopic(factors, 1);
    kafka.send(factors, "a", "3");
    commit(factors, 1);
    source =
        pipeline -> {
          pipeline
              .table(Topic.json(factors, Long.class))
              .groupBy("rows", Serdes.String(), row -> "rows", Aggregate.sum(row -> row))
              .write(Topic.json("out-" + app, Long.class));
          return pipeline.read(Topic.json(input, Long.class));
        };
    assertRefused(this::adopt, "fills a table", "--reread " + factors);

    reread = Set.of(factors);
    adopt();

    assertThat(runToEnd()).isEqualTo(Map.of("rows", List.of("3")));
  }

  @Test
  void aLastValueThatTheStateCannotReadIsRefused() {
    kafka.send(changelog, "b", "secret");

    assertRefused(
        this::adopt, "The state 'total' cannot take the record of the store 'total'", "offset 1");
  }

  @Test
  void anUndrainedRepartitionTopicIsRefusedAndOneWithOnlyAbortedRecordsIsNot() {
    String repartition = app + "-by-key-repartition";
    kafka.createTopic(repartition, 1);
    kafka.send(repartition, "a", "1");
    assertRefused(this::adopt, "The repartition topic " + repartition + " still holds records");

    commit(repartition, 1);
    try (var producer = kafka.producer(Map.of("transactional.id", app))) {
      producer.initTransactions();
      producer.beginTransaction();
      Wait.get(producer.send(new ProducerRecord<>(repartition, "a", "2")));
      producer.abortTransaction();
    }
    adopt();
    assertThat(kafka.offsets(name)).containsOnlyKeys(new TopicPartition(input, 0));
  }

  @Test
  void namesThatDoNotMatchAreRefused() {
    assertRefused(
        () -> adopt("nobody", Map.of(), Adoption::execute), "There is no application nobody");
    assertRefused(() -> adopt(name, Map.of(), Adoption::execute), "both named");
    assertRefused(
        () -> adopt(app, Map.of("totl", "total"), Adoption::execute),
        "no changelog for a store 'totl'",
        "[total]");
    assertRefused(
        () -> adopt(app, Map.of("total", "sum"), Adoption::execute),
        "The store 'total' has nowhere to go");
  }

  @Test
  void otherPartitionsAndLostInputAreRefused() {
    commit(input, 5);
    assertRefused(this::adopt, "is at offset 5");

    commit(input, 1);
    kafka.growTopic(input, 2);
    assertRefused(this::adopt, "The store 'total' has 1 partitions", "with 2");
  }

  @Test
  void anInterruptedAdoptionCanBeAbandonedAndLeavesNoState() throws Exception {
    assertThatThrownBy(
            () ->
                adopt(
                    app,
                    Map.of(),
                    planned -> {
                      onDecode =
                          () -> {
                            onDecode = () -> {};
                            commit(input, 0);
                          };
                      planned.execute();
                    }))
        .hasMessageContaining("has run meanwhile");

    try (Connection connection =
        Connection.open(Settings.of(Map.of("bootstrap.servers", kafka.servers())), name)) {
      new Abandonment(connection.registry(), connection.cluster()).execute();
    }

    assertThat(kafka.topics()).noneMatch(topic -> topic.startsWith(name + "-"));
    assertThat(runToEnd()).isEqualTo(Map.of("a", List.of("10")));
  }

  @Test
  void anInterruptedAdoptionLetsNothingStartAndIsDoneAfresh() throws Exception {
    kafka.send(changelog, "gone", "5");
    assertThatThrownBy(
            () ->
                adopt(
                    app,
                    Map.of(),
                    planned -> {
                      onDecode =
                          () -> {
                            onDecode = () -> {};
                            commit(input, 0);
                          };
                      planned.execute();
                    }))
        .hasMessageContaining("has run meanwhile");
    assertThatThrownBy(this::runToEnd).hasMessageContaining("is adopting the application " + app);

    // As if compaction had taken a key and its tombstone.
    kafka.recreateTopic(changelog, 1, Map.of("cleanup.policy", "compact"));
    kafka.send(changelog, "a", "10");
    commit(input, 1);
    Stream.of("a", "gone").forEach(key -> kafka.send(input, key, "1"));
    adopt();

    assertThat(runToEnd()).isEqualTo(Map.of("a", List.of("11"), "gone", List.of("1")));
  }

  @Test
  void theTopicsOfAnUnnamedForeignKeyJoinMustBeDrainedToo() {
    String topic = app + "-KTABLE-FK-JOIN-SUBSCRIPTION-RESPONSE-0000000014-topic";
    kafka.createTopic(topic, 1);
    kafka.send(topic, "a", "1");

    assertRefused(this::adopt, "The repartition topic " + topic + " still holds records");
  }

  @Test
  void aKeyThatTheShuffleWouldSpellOtherwiseIsRefused() {
    source =
        pipeline ->
            pipeline
                .read(Topic.json(input, Long.class))
                .keyBy(n -> n)
                .shuffle(Topic.of("by-number", Json.serde(Long.class), Json.serde(Long.class)));
    kafka.send(changelog, "a", null);
    kafka.send(changelog, "\"7\"", "10");

    assertRefused(this::adopt, "gives its key other bytes");
  }

  @Test
  void aTablesTopicMustBeReadAgainAndOneThatFeedsACopiedStateMustNot() throws Exception {
    String rates = "rates-" + app;
    kafka.createTopic(rates, 1);
    kafka.send(rates, "a", "3");
    commit(rates, 1);
    kafka.send(input, "a", "5");
    EventTime<Long> time = EventTime.of(n -> n);
    source =
        pipeline ->
            pipeline
                .read(Topic.json(input, Long.class), time)
                .join(
                    pipeline.read(Topic.json(rates, Long.class), time),
                    Join.asOf("rates"),
                    (n, rate) -> n * rate);

    assertRefused(this::adopt, "Add --reread " + rates);
    reread = Set.of(rates, input);
    assertRefused(this::adopt, "The topic " + input + " feeds the state 'total'");
    reread = Set.of(rates);
    adopt();

    assertThat(runToEnd()).isEqualTo(Map.of("a", List.of("25")));
  }

  @Test
  void aPipelineThatRunsWhileThePlanIsMadeKeepsWhatItHasDone() throws Exception {
    assertThatThrownBy(
            () ->
                adopt(
                    app,
                    Map.of(),
                    planned -> {
                      assertThatCode(this::runToEnd).doesNotThrowAnyException();
                      planned.execute();
                    }))
        .hasMessageContaining("has run or adopted before");
    kafka.send(input, "a", "1");

    assertThat(runToEnd()).isEqualTo(Map.of("a", List.of("10", "11")));
  }

  @Test
  void aSecondAdoptionFencesTheFirst() throws Exception {
    kafka.send(input, "a", "1");
    assertThatThrownBy(
            () ->
                adopt(
                    app,
                    Map.of(),
                    first -> {
                      onDecode =
                          () -> {
                            onDecode = () -> {};
                            kafka.send(changelog, "a", "20");
                            adopt();
                          };
                      first.execute();
                    }))
        .isInstanceOf(KafkaFault.class);

    assertThat(runToEnd()).isEqualTo(Map.of("a", List.of("21")));
  }

  @Test
  void offsetsThatAreGoneBeforeTheFirstStartStopIt() {
    source =
        pipeline ->
            pipeline.read(Topic.json(input, Long.class)).shuffle(Topic.json("by-key", Long.class));
    adopt();
    Wait.get(kafka.admin().deleteConsumerGroups(List.of(name)).all());

    assertThatThrownBy(this::runToEnd)
        .isInstanceOf(SemelException.class)
        .hasMessageContaining("offset");
    assertThat(kafka.values("out-" + app)).isEmpty();
  }

  @Test
  void aValueBeyondTheChangelogsLimitIsRefusedBeforeAnythingIsClaimed() {
    kafka.createTopic(
        name + "--" + input + "-changelog",
        1,
        Map.of("cleanup.policy", "compact", "max.message.bytes", "1000"));
    kafka.send(changelog, "k".repeat(2_000), "1");
    assertThatThrownBy(this::adopt).hasMessageContaining("max.message.bytes");

    assertThat(kafka.read(name + "-control"))
        .noneMatch(record -> record.key().startsWith("replay/"));
  }
}
