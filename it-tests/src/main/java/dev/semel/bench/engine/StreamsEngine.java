package dev.semel.bench.engine;

import dev.semel.bench.job.Job;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;

/** Kafka Streams, exactly once, with the common tuning and what else was found to help it. */
final class StreamsEngine {
  /** Holds 10,000 keys many times over. RocksDB gets the rest of the state budget. */
  private static final long RECORD_CACHE_BYTES = 32L << 20;

  private StreamsEngine() {}

  static AutoCloseable start(Job job, Launch launch, Consumer<Throwable> onFailure) {
    Map<String, Object> settings = new HashMap<>();
    settings.put(StreamsConfig.APPLICATION_ID_CONFIG, launch.group());
    settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, launch.bootstrapServers());
    settings.put(StreamsConfig.STATE_DIR_CONFIG, launch.stateDirectory().toString());
    settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    settings.put(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, true);
    settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, Tuning.COMMIT_INTERVAL_MS);
    settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, RECORD_CACHE_BYTES);
    settings.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, StreamsRocksDb.class);
    // A task has one input, so there is no other partition to wait for and no lag to look up.
    settings.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
    settings.put(Tuning.STATE_MEMORY, Tuning.STATE_MEMORY_BYTES);
    Tuning.addClients(settings);
    Tuning.override(settings, job.settings());
    Tuning.override(settings, job.streamsSettings());
    Tuning.override(settings, launch.settings());

    KafkaStreams streams = new KafkaStreams(job.topology(), new StreamsConfig(settings));
    streams.setUncaughtExceptionHandler(
        failure -> {
          onFailure.accept(failure);
          return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
    streams.start();
    return streams;
  }
}
