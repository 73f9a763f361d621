package dev.semel.internal.settings;

import dev.semel.SemelException;
import dev.semel.internal.model.ProducerNeeds;
import dev.semel.internal.model.TopicRules;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * The full settings of each Kafka client that a pipeline uses: the author's, over Semel's defaults,
 * under what the guarantee fixes. docs/settings.md gives the reason for each default.
 */
public final class ClientSettings {
  /** In a consumer's settings, the decoded bytes at which a poll ends. */
  public static final String MAX_POLL_BYTES = "semel.max.poll.bytes";

  private static final int TRANSACTION_TIMEOUT_MILLIS = 20_000;
  private static final int SESSION_TIMEOUT_MILLIS = 10_000;
  private static final int HEARTBEAT_MILLIS = 200;
  private static final int ADMIN_TIMEOUT_MILLIS = 20_000;

  /** Copying a record takes about eight times its size, so this suits a heap of 256 MB. */
  private static final int MAX_RECORD_BYTES = 16 << 20;

  private static final List<String> PRODUCER_TIMEOUTS =
      List.of(
          "transaction.timeout.ms", "delivery.timeout.ms", "request.timeout.ms", "max.block.ms");

  private final Settings settings;
  private final Map<String, Object> consumer;
  private final Map<String, Object> producer;
  private final List<String> warnings = new ArrayList<>();

  public ClientSettings(Settings settings) {
    this.settings = settings;
    consumer = withSockets(Client.CONSUMER);
    consumer.putIfAbsent("max.poll.records", 2_000);
    consumer.putIfAbsent("fetch.max.bytes", 16 << 20);
    consumer.putIfAbsent("fetch.max.wait.ms", 50);
    consumer.putIfAbsent("max.poll.interval.ms", 300_000);
    consumer.putIfAbsent("auto.offset.reset", "earliest");
    consumer.putIfAbsent("group.protocol", "classic");
    settleGroupTimeouts();

    producer = withSockets(Client.PRODUCER);
    producer.putIfAbsent("batch.size", 256 << 10);
    producer.putIfAbsent("linger.ms", 100);
    producer.putIfAbsent("retry.backoff.ms", 1);
    producer.putIfAbsent("max.request.size", MAX_RECORD_BYTES);
    producer.putIfAbsent(
        "buffer.memory", Math.max(32L << 20, number(producer, "max.request.size")));
    settleProducerTimeouts();
  }

  private Map<String, Object> withSockets(Client client) {
    Map<String, Object> given = settings.givenFor(client);
    given.putIfAbsent("receive.buffer.bytes", -1);
    given.putIfAbsent("send.buffer.bytes", -1);
    return given;
  }

  private void settleGroupTimeouts() {
    if (!classicProtocol()) {
      for (String name : List.of("session.timeout.ms", "heartbeat.interval.ms")) {
        if (consumer.containsKey(name)) {
          throw new SemelException(
              ("The setting %s is refused with group.protocol=consumer, where the broker decides"
                      + " it. Set consumer.%s on the group, with kafka-configs.sh.")
                  .formatted(name, name));
        }
      }
      return;
    }
    consumer.putIfAbsent("session.timeout.ms", SESSION_TIMEOUT_MILLIS);
    long session = number(consumer, "session.timeout.ms");
    consumer.putIfAbsent("heartbeat.interval.ms", (int) Math.min(HEARTBEAT_MILLIS, session / 3));
    long heartbeat = number(consumer, "heartbeat.interval.ms");
    if (heartbeat >= session) {
      throw new SemelException(
          "The setting heartbeat.interval.ms (%d) must be less than session.timeout.ms (%d)."
              .formatted(heartbeat, session));
    }
    if (3 * heartbeat > session) {
      warnings.add(
          ("heartbeat.interval.ms (%d) is more than a third of session.timeout.ms (%d), so a late"
                  + " heartbeat or two will cost a worker its tasks.")
              .formatted(heartbeat, session));
    }
  }

  /** Keeps request &lt; delivery &le; transaction, as far as the author's own values allow. */
  private void settleProducerTimeouts() {
    producer.putIfAbsent("transaction.timeout.ms", TRANSACTION_TIMEOUT_MILLIS);
    long transaction = number(producer, "transaction.timeout.ms");
    long delivery =
        producer.containsKey("delivery.timeout.ms")
            ? number(producer, "delivery.timeout.ms")
            : transaction;
    producer.putIfAbsent("request.timeout.ms", (int) (delivery / 2));
    long least = number(producer, "request.timeout.ms") + number(producer, "linger.ms");
    producer.putIfAbsent(
        "delivery.timeout.ms", (int) Math.min(Integer.MAX_VALUE, Math.max(delivery, least)));
    if (number(producer, "delivery.timeout.ms") < least) {
      throw new SemelException(
          "The setting delivery.timeout.ms must be at least request.timeout.ms plus linger.ms.");
    }
    producer.putIfAbsent("max.block.ms", transaction);
  }

  /** Returns what is allowed but unwise, a sentence each. */
  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  public boolean classicProtocol() {
    return text(consumer, "group.protocol").equalsIgnoreCase("classic");
  }

  public String bootstrapServers() {
    Object servers = settings.givenFor(Client.ADMIN).get("bootstrap.servers");
    return servers instanceof List<?> list
        ? String.join(",", list.stream().map(String::valueOf).toList())
        : String.valueOf(servers);
  }

  /** Returns the {@code group.instance.id} that the author set, if any. */
  public @Nullable String groupInstanceId() {
    return consumer.containsKey("group.instance.id") ? text(consumer, "group.instance.id") : null;
  }

  public OffsetReset offsetReset() {
    return OffsetReset.parse(text(consumer, "auto.offset.reset"));
  }

  /**
   * Returns how long a worker may take its tasks for its own after the coordinator's last answer.
   * Under the consumer protocol only the brokers know the session's timeout, and by default it is
   * 45 s or more.
   */
  public Duration lease() {
    return Duration.ofMillis(
        classicProtocol() ? number(consumer, "session.timeout.ms") * 9 / 10 : 30_000);
  }

  public Duration maxPollInterval() {
    return Duration.ofMillis(number(consumer, "max.poll.interval.ms"));
  }

  public Duration transactionTimeout() {
    return Duration.ofMillis(number(producer, "transaction.timeout.ms"));
  }

  /** Returns the first of the producer's timeouts that a slow commit would meet. */
  public Duration commitTimeout() {
    return Duration.ofMillis(
        Math.min(
            number(producer, "transaction.timeout.ms"),
            Math.min(number(producer, "delivery.timeout.ms"), number(producer, "max.block.ms"))));
  }

  public int batchBytes() {
    return (int) number(producer, "batch.size");
  }

  public long producerBufferBytes() {
    return number(producer, "buffer.memory");
  }

  /** Returns the size of the largest record that a task takes. */
  public int maxInputBytes() {
    return Math.max(MAX_RECORD_BYTES, maxRecordBytes());
  }

  public int maxPollRecords() {
    return (int) number(consumer, "max.poll.records");
  }

  /** Returns the size of the largest record that the producer takes. */
  public int maxRecordBytes() {
    return (int) Math.min(number(producer, "max.request.size"), number(producer, "buffer.memory"));
  }

  public Map<String, Object> admin(String clientName) {
    Map<String, Object> config = settings.givenFor(Client.ADMIN);
    config.putIfAbsent("request.timeout.ms", ADMIN_TIMEOUT_MILLIS / 2);
    config.putIfAbsent(
        "default.api.timeout.ms",
        (int) Math.max(ADMIN_TIMEOUT_MILLIS, number(config, "request.timeout.ms")));
    return named(config, clientName);
  }

  /** Returns the settings of a worker's consumer, but for the assignor of the classic protocol. */
  public Map<String, Object> groupConsumer(Identity worker) {
    Map<String, Object> config = anyConsumer(worker.transactionalId());
    config.put("group.id", worker.pipeline());
    config.put("group.instance.id", worker.groupInstanceId());
    config.remove("group.remote.assignor");
    if (!classicProtocol()) {
      config.put("group.remote.assignor", "range");
    }
    return config;
  }

  /** Returns the settings of a consumer that reads an internal topic to its end, in no group. */
  public Map<String, Object> internalConsumer(String clientName) {
    Map<String, Object> config = anyConsumer(clientName);
    config
        .keySet()
        .removeIf(name -> name.startsWith("group.") || name.equals("interceptor.classes"));
    config.put("max.poll.records", 10_000);
    config.put("fetch.min.bytes", 1);
    // Any other request waits behind the fetch that the consumer sends past the end.
    config.put("fetch.max.wait.ms", 20);
    return config;
  }

  /** Returns the settings of a consumer that follows changelogs without end. */
  public Map<String, Object> standbyConsumer(String clientName) {
    Map<String, Object> config = internalConsumer(clientName);
    config.put("fetch.max.wait.ms", 200);
    return config;
  }

  private Map<String, Object> anyConsumer(String clientName) {
    Map<String, Object> config = named(consumer, clientName);
    config.put(MAX_POLL_BYTES, MemoryBudget.of(settings).pollBytes());
    config.put("enable.auto.commit", false);
    config.put("isolation.level", "read_committed");
    config.put("auto.offset.reset", "none");
    config.put("allow.auto.create.topics", false);
    config.put("key.deserializer", ByteBufferDeserializer.class);
    config.put("value.deserializer", ByteBufferDeserializer.class);
    return config;
  }

  public Map<String, Object> workerProducer(Identity worker, ProducerNeeds needs) {
    Map<String, Object> config = anyProducer(worker.transactionalId());
    config.put("batch.size", Math.min(batchBytes(), needs.maxBatchBytes()));
    if (needs.compression()) {
      compressLargeRecords(config);
    }
    if (needs.timeoutFactor() > 1) {
      for (String name : PRODUCER_TIMEOUTS) {
        config.put(
            name,
            (int) Math.min(Integer.MAX_VALUE, number(producer, name) * needs.timeoutFactor()));
      }
    }
    if (settings.guarantee() == Guarantee.EXACTLY_ONCE) {
      config.put("transactional.id", worker.transactionalId());
    }
    return config;
  }

  /** Has a producer compress just as {@link TopicRules#checkSize} assumes. */
  public static void compressLargeRecords(Map<String, Object> producerConfig) {
    producerConfig.put("compression.type", TopicRules.CODEC);
    producerConfig.remove("compression.zstd.level");
  }

  public Map<String, Object> controlProducer(String clientName) {
    Map<String, Object> config = anyProducer(clientName);
    config.remove("interceptor.classes");
    config.put("batch.size", 16 << 10);
    config.put("linger.ms", 0);
    config.put("retry.backoff.ms", 20);
    return config;
  }

  private Map<String, Object> anyProducer(String clientName) {
    Map<String, Object> config = named(producer, clientName);
    config.put("enable.idempotence", true);
    config.put("acks", "all");
    config.put("key.serializer", ByteArraySerializer.class);
    config.put("value.serializer", ByteArraySerializer.class);
    return config;
  }

  /** Returns a copy in which the author's {@code client.id}, if any, is a prefix. */
  private static Map<String, Object> named(Map<String, Object> given, String clientName) {
    Map<String, Object> config = new HashMap<>(given);
    config.merge("client.id", clientName, (prefix, name) -> prefix + "-" + name);
    return config;
  }

  private static long number(Map<String, Object> config, String name) {
    return Long.parseLong(text(config, name));
  }

  private static String text(Map<String, Object> config, String name) {
    String value = Objects.requireNonNull(config.get(name), name).toString().trim();
    if (!value.contains("${")) {
      return value;
    }
    // Resolves a reference to a config provider, as the client will.
    return String.valueOf(new AbstractConfig(new ConfigDef(), config, false).originals().get(name))
        .trim();
  }
}
