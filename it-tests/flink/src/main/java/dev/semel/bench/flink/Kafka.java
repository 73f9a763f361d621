package dev.semel.bench.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Json;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetIdentifier;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacetProvider;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** A job's sources and its sink, which read and write JSON exactly once. */
public record Kafka(
    StreamExecutionEnvironment environment,
    String bootstrapServers,
    String group,
    Map<String, String> consumerSettings,
    Map<String, String> producerSettings) {

  private static final String OUTPUT = "output";
  private static final Duration DISORDER = Duration.ofSeconds(4);

  /** Well above the event time that a backlog covers in an interval, or all sources would wait. */
  private static final Duration MOST_DRIFT = Duration.ofMinutes(10);

  private static final Duration ALIGNMENT_INTERVAL = Duration.ofMillis(100);

  /** A function that Flink can ship to its tasks. */
  public interface Part<T, R> extends Function<T, R>, Serializable {}

  public <T> DataStream<T> read(String topic, Class<T> type) {
    return read(topic, type, WatermarkStrategy.noWatermarks());
  }

  private <T> DataStream<T> read(String topic, Class<T> type, WatermarkStrategy<T> watermarks) {
    KafkaSource<T> source =
        KafkaSource.<T>builder()
            .setProperties(properties(consumerSettings))
            .setProperty("isolation.level", "read_committed")
            .setProperty("register.consumer.metrics", "false")
            .setGroupId(group)
            .setClientIdPrefix(group + "-" + topic)
            .setTopics(topic)
            .setStartingOffsets(OffsetsInitializer.earliest())
            .setDeserializer(new Decoder<>(type))
            .build();
    return environment.fromSource(source, watermarks, topic);
  }

  /** Reads with a watermark for each partition, by Kafka's timestamps. */
  public <T> DataStream<T> readInEventTime(String topic, Class<T> type) {
    return read(topic, type, WatermarkStrategy.forBoundedOutOfOrderness(DISORDER));
  }

  /** Reads in event time, and pauses while it is far ahead of the job's other aligned sources. */
  public <T> DataStream<T> readAligned(String topic, Class<T> type) {
    return read(
        topic,
        type,
        WatermarkStrategy.<T>forBoundedOutOfOrderness(DISORDER)
            .withWatermarkAlignment(group, MOST_DRIFT, ALIGNMENT_INTERVAL));
  }

  public <T> void write(DataStream<T> rows, Class<T> type, Part<T, Object> key) {
    write(rows, type, key, row -> row);
  }

  public <T, V> void write(
      DataStream<T> rows, Class<V> type, Part<T, Object> key, Part<T, V> value) {
    rows.sinkTo(
        KafkaSink.<T>builder()
            .setKafkaProducerConfig(properties(producerSettings))
            // The connector's default of an hour is more than a broker allows.
            .setProperty("transaction.timeout.ms", "60000")
            .setProperty("register.producer.metrics", "false")
            .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .setTransactionalIdPrefix(group)
            // Reuses a few ids, where the default gives the broker a new one at each checkpoint.
            .setTransactionNamingStrategy(TransactionNamingStrategy.POOLING)
            .setRecordSerializer(new Encoder<>(type, key, value))
            .build());
  }

  private Properties properties(Map<String, String> settings) {
    Properties properties = new Properties();
    settings.forEach(properties::setProperty);
    properties.setProperty("bootstrap.servers", bootstrapServers);
    return properties;
  }

  private static final class Decoder<T> implements KafkaRecordDeserializationSchema<T> {
    private final Class<T> type;

    @SuppressWarnings("NullAway.Init") // Flink calls open first.
    private transient Deserializer<T> json;

    Decoder(Class<T> type) {
      this.type = type;
    }

    @Override
    public void open(DeserializationSchema.InitializationContext context) {
      json = Json.serde(type).deserializer();
    }

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<T> out) {
      out.collect(json.deserialize(record.topic(), record.value()));
    }

    @Override
    public TypeInformation<T> getProducedType() {
      return TypeInformation.of(type);
    }
  }

  private static final class Encoder<T, V>
      implements KafkaRecordSerializationSchema<T>, KafkaDatasetFacetProvider {
    private final Class<V> type;
    private final Part<T, Object> key;
    private final Part<T, V> value;

    @SuppressWarnings("NullAway.Init") // Flink calls open first.
    private transient Serializer<V> json;

    Encoder(Class<V> type, Part<T, Object> key, Part<T, V> value) {
      this.type = type;
      this.key = key;
      this.value = value;
    }

    @Override
    public void open(SerializationSchema.InitializationContext context, KafkaSinkContext sink) {
      json = Json.serde(type).serializer();
    }

    @Override
    public ProducerRecord<byte[], byte[]> serialize(
        T row, KafkaSinkContext sink, @Nullable Long timestamp) {
      return new ProducerRecord<>(
          OUTPUT,
          /* partition= */ null,
          timestamp,
          key.apply(row).toString().getBytes(UTF_8),
          json.serialize(OUTPUT, value.apply(row)));
    }

    /** Tells a sink with pooled ids where to look for transactions to abort after a crash. */
    @Override
    public Optional<KafkaDatasetFacet> getKafkaDatasetFacet() {
      return Optional.of(
          new DefaultKafkaDatasetFacet(DefaultKafkaDatasetIdentifier.ofTopics(List.of(OUTPUT))));
    }
  }
}
