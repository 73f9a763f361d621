package dev.semel.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.harness.Directories;
import dev.semel.harness.Ports;
import dev.semel.harness.TopicReader;
import dev.semel.harness.Wait;
import dev.semel.testing.EmbeddedBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A real broker, as plain Kafka clients see it. */
public final class TestKafka implements AutoCloseable {
  private static TestKafka shared;

  private final EmbeddedBroker broker;
  private final Admin admin;
  private final KafkaProducer<String, String> producer;

  public TestKafka(Path directory) {
    this(directory, Map.of());
  }

  public TestKafka(Path directory, Map<String, String> overrides) {
    this(directory, Ports.free(), overrides);
  }

  public TestKafka(Path directory, int port, Map<String, String> overrides) {
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "group.consumer.min.heartbeat.interval.ms", "100",
                "group.consumer.heartbeat.interval.ms", "200",
                "group.consumer.min.session.timeout.ms", "1000",
                "group.consumer.session.timeout.ms", "6000",
                "log.cleaner.backoff.ms", "200",
                "transaction.abort.timed.out.transaction.cleanup.interval.ms", "500"));
    String controller = "127.0.0.1:" + Ports.free();
    settings.put("controller.quorum.voters", "1@" + controller);
    settings.put("listeners", "PLAINTEXT://127.0.0.1:" + port + ",CONTROLLER://" + controller);
    settings.putAll(overrides);
    broker = EmbeddedBroker.start(directory, port, settings);
    admin = Admin.create(Map.of("bootstrap.servers", servers()));
    producer = producer(Map.of());
  }

  /** Returns the broker that tests share; each uses names of its own. */
  public static synchronized TestKafka shared() {
    if (shared == null) {
      Path directory = Wait.unchecked(() -> Files.createTempDirectory("semel-it-"));
      shared = new TestKafka(directory);
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    shared.close();
                    Directories.delete(directory);
                  }));
    }
    return shared;
  }

  public String servers() {
    return broker.bootstrapServers();
  }

  public Admin admin() {
    return admin;
  }

  public KafkaProducer<String, String> producer(Map<String, Object> more) {
    Map<String, Object> config = new HashMap<>(more);
    config.put("bootstrap.servers", servers());
    config.put("metadata.max.age.ms", 200);
    return new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
  }

  public void createTopic(String name, int partitions) {
    createTopic(name, partitions, Map.of());
  }

  public void createTopic(String name, int partitions, Map<String, String> config) {
    Wait.get(
        admin
            .createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(config)))
            .all());
    await().ignoreExceptions().until(() -> endOffsets(name).size() == partitions);
  }

  public void deleteTopic(String name) {
    Wait.get(admin.deleteTopics(List.of(name)).all());
    await().until(() -> !topics().contains(name));
  }

  /** Deletes a topic and creates it again, with nothing in between. */
  public void recreateTopic(String name, int partitions, Map<String, String> config) {
    Uuid before = topicId(name);
    Wait.get(admin.deleteTopics(List.of(name)).all());
    Wait.get(
        admin
            .createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(config)))
            .all());
    await()
        .ignoreExceptions()
        .until(() -> !topicId(name).equals(before) && endOffsets(name).size() == partitions);
  }

  private Uuid topicId(String name) {
    return Wait.get(admin.describeTopics(List.of(name)).allTopicNames()).get(name).topicId();
  }

  public void growTopic(String name, int partitions) {
    Wait.get(admin.createPartitions(Map.of(name, NewPartitions.increaseTo(partitions))).all());
    await().ignoreExceptions().until(() -> endOffsets(name).size() == partitions);
  }

  public List<String> topics() {
    return List.copyOf(Wait.get(admin.listTopics().names()));
  }

  public void send(String topic, String key, String value) {
    send(List.of(new ProducerRecord<>(topic, key, value)));
  }

  public void sendBytes(List<ProducerRecord<byte[], byte[]>> records) {
    try (var raw =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", servers(), "max.request.size", 8 << 20),
            new ByteArraySerializer(),
            new ByteArraySerializer())) {
      records.stream().map(raw::send).toList().forEach(Wait::get);
    }
  }

  public List<ConsumerRecord<byte[], byte[]>> readBytes(String topic) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    readBytes(topic, records::add);
    return records;
  }

  public static String header(ConsumerRecord<?, ?> record, String name) {
    Header header = record.headers().lastHeader(name);
    return header == null ? null : text(header.value());
  }

  public void send(List<ProducerRecord<String, String>> records) {
    var sent = records.stream().map(producer::send).toList();
    producer.flush();
    sent.forEach(Wait::get);
  }

  /** Returns what a read_committed reader sees now, in order within each partition. */
  public List<ConsumerRecord<String, String>> read(String topic) {
    return read(topic, "read_committed");
  }

  public List<ConsumerRecord<String, String>> read(String topic, String isolation) {
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    read(topic, isolation, new StringDeserializer(), records::add);
    return records;
  }

  public void readBytes(String topic, Consumer<ConsumerRecord<byte[], byte[]>> each) {
    read(topic, "read_committed", new ByteArrayDeserializer(), each);
  }

  private <T> void read(
      String topic,
      String isolation,
      Deserializer<T> deserializer,
      Consumer<ConsumerRecord<T, T>> each) {
    try (var reader = new TopicReader<>(servers(), isolation, deserializer)) {
      reader.readVisible(endOffsets(topic).keySet(), each);
    }
  }

  public List<String> values(String topic) {
    return read(topic).stream().map(ConsumerRecord::value).toList();
  }

  public Map<String, List<String>> valuesByKey(String topic) {
    return read(topic).stream()
        .collect(
            Collectors.groupingBy(
                ConsumerRecord::key,
                Collectors.mapping(ConsumerRecord::value, Collectors.toList())));
  }

  /** Returns the high watermarks, past the markers of the transactions that have ended. */
  public Map<TopicPartition, Long> endOffsets(String topic) {
    awaitMarkers();
    var request =
        Wait.get(admin.describeTopics(List.of(topic)).allTopicNames())
            .get(topic)
            .partitions()
            .stream()
            .map(partition -> new TopicPartition(topic, partition.partition()))
            .collect(Collectors.toMap(Function.identity(), partition -> OffsetSpec.latest()));
    return Wait.get(admin.listOffsets(request).all()).entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, end -> end.getValue().offset()));
  }

  public Map<TopicPartition, OffsetAndMetadata> offsets(String group) {
    awaitMarkers();
    return Wait.get(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
  }

  /** Returns the sum of the group's committed offsets. */
  public long committed(String group) {
    return offsets(group).values().stream().mapToLong(OffsetAndMetadata::offset).sum();
  }

  /**
   * Waits until each transaction that has ended shows in its topics and offsets. A commit returns
   * before its markers are written, and they reach one partition after another.
   */
  public void awaitMarkers() {
    Set<String> ending = endingTransactions();
    if (!ending.isEmpty()) {
      await()
          .until(
              () -> {
                ending.retainAll(endingTransactions());
                return ending.isEmpty();
              });
    }
  }

  private Set<String> endingTransactions() {
    var ending =
        new ListTransactionsOptions()
            .filterStates(List.of(TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT));
    return Wait.get(admin.listTransactions(ending).all()).stream()
        .map(TransactionListing::transactionalId)
        .collect(Collectors.toCollection(HashSet::new));
  }

  private static ConditionFactory await() {
    return Awaitility.await()
        .atMost(Wait.LIMIT)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10));
  }

  public ConsumerGroupDescription group(String group) {
    return Wait.get(admin.describeConsumerGroups(List.of(group)).all()).get(group);
  }

  public static String text(byte[] bytes) {
    return new String(bytes, UTF_8);
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
    broker.close();
  }

  /** Null lifts the quota. */
  public void setProducerQuota(String clientId, Double bytesPerSecond) {
    var producer = new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, clientId));
    var rate = new ClientQuotaAlteration.Op("producer_byte_rate", bytesPerSecond);
    Wait.get(
        admin()
            .alterClientQuotas(List.of(new ClientQuotaAlteration(producer, List.of(rate))))
            .all());
  }

  public String config(String topic, String name) {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return Wait.get(admin.describeConfigs(List.of(resource)).all()).get(resource).get(name).value();
  }
}
