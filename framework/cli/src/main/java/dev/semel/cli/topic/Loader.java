package dev.semel.cli.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.SemelException;
import dev.semel.cli.file.DataFile;
import dev.semel.cli.file.ReadOptions;
import dev.semel.cli.text.Causes;
import dev.semel.internal.model.CauseChain;
import dev.semel.internal.settings.Client;
import dev.semel.internal.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.jspecify.annotations.Nullable;

/**
 * Writes a file to a topic: every row or none.
 *
 * <p>The file is read twice. The first pass finds its faults before the topic is created or a byte
 * is sent, so that not even a {@code read_uncommitted} reader sees part of a bad file. The second
 * writes in one transaction, which covers the rest: a broker that fails, a file that changes, an
 * interrupt, a kill.
 */
public final class Loader {
  /** The partitions of a new topic, unless the caller asks for another count. */
  public static final int DEFAULT_PARTITIONS = 4;

  private static final int DEFAULT_MAX_REQUEST_BYTES = 1 << 20;
  private static final int BATCH_BYTES = 256 << 10;

  /**
   * What waits in the buffer must reach the broker within the delivery timeout, even under a quota.
   */
  private static final int BUFFER_BYTES = 4 << 20;

  private static final Duration MIN_TIMEOUT = Duration.ofMinutes(1);

  /** The most that a broker grants by default. */
  private static final Duration MAX_TIMEOUT = Duration.ofMinutes(15);

  private static final long SLOW_BYTES_PER_SECOND = 500_000;

  private final Settings settings;
  private final String topic;
  private final @Nullable Integer partitions;
  private final Consumer<String> notes;

  /**
   * Creates a loader.
   *
   * @param partitions the count that the topic must have, or null if any will do
   * @param notes told of progress, and of what the file's owner may want to check
   */
  public Loader(
      Settings settings, String topic, @Nullable Integer partitions, Consumer<String> notes) {
    this.settings = settings;
    this.topic = topic;
    this.partitions = partitions;
    this.notes = notes;
  }

  /**
   * Loads {@code path}, and returns the count of rows once they are committed. Interrupting the
   * thread before the commit aborts the load.
   *
   * @throws SemelException if the load failed. Nothing is visible, unless the message says that the
   *     commit was not confirmed
   */
  public long load(Path path, ReadOptions options) {
    try (DataFile file = new DataFile(path, options, notes);
        Cluster cluster = new Cluster(settings, topic)) {
      List<TopicPartition> existing = cluster.partitions();
      checkPartitions(existing);
      Survey survey = Survey.of(file, maxRequestBytes(), notes);
      if (options.keyField() != null) {
        survey.noteNullKeys(notes);
      }
      if (existing.isEmpty()) {
        existing = cluster.create(partitions == null ? DEFAULT_PARTITIONS : partitions);
        checkPartitions(existing);
      }
      // The producer reserves a whole batch for each partition.
      int batchBytes =
          Math.min(checkAgainstTopic(survey, cluster.config()), BUFFER_BYTES / 2 / existing.size());
      String transactionalId = transactionalId(path);
      long rows = write(file, producerConfig(transactionalId, survey, batchBytes));
      awaitVisible(cluster, transactionalId, existing);
      return rows;
    } catch (KafkaException | SemelException e) {
      throw explained(e);
    }
  }

  private void checkPartitions(List<TopicPartition> existing) {
    if (partitions != null && !existing.isEmpty() && existing.size() != partitions) {
      throw new SemelException(
          "The topic %s exists with a partition count of %d, not %d. Leave out --partitions to use it."
              .formatted(topic, existing.size(), partitions));
    }
  }

  private int maxRequestBytes() {
    Object given = settings.givenFor(Client.PRODUCER).get("max.request.size");
    if (given == null) {
      return DEFAULT_MAX_REQUEST_BYTES;
    }
    // Only the producer can resolve a config provider's reference, so it must enforce that one.
    String text = given.toString().strip();
    return text.contains("${") ? Integer.MAX_VALUE : Integer.parseInt(text);
  }

  /** Returns the size of batch that the topic takes. */
  private int checkAgainstTopic(Survey survey, @Nullable Config config) {
    if (config == null) {
      return BATCH_BYTES;
    }
    if (config.get("cleanup.policy").value().contains("compact")) {
      survey.requireKeys(topic);
    }
    int limitBytes = Integer.parseInt(config.get("max.message.bytes").value());
    survey.checkSize(limitBytes, "max.message.bytes of the topic " + topic);
    return Math.min(BATCH_BYTES, limitBytes / 2);
  }

  private Map<String, Object> producerConfig(
      String transactionalId, Survey survey, int batchBytes) {
    Map<String, Object> config = settings.givenFor(Client.PRODUCER);
    config.put("transactional.id", transactionalId);
    // The timeout must outlast the load, but it is also how long a killed load blocks readers.
    Duration timeout = MIN_TIMEOUT.plusSeconds(survey.totalBytes() / SLOW_BYTES_PER_SECOND);
    config.putIfAbsent(
        "transaction.timeout.ms", (int) Math.min(timeout.toMillis(), MAX_TIMEOUT.toMillis()));
    if (!config.containsKey("request.timeout.ms") && !config.containsKey("linger.ms")) {
      config.put("linger.ms", 50);
      config.putIfAbsent("delivery.timeout.ms", 45_000);
    }
    config.putIfAbsent("max.block.ms", 30_000);
    config.putIfAbsent("batch.size", batchBytes);
    config.putIfAbsent("buffer.memory", Math.max(BUFFER_BYTES, 2L * maxRequestBytes()));
    config.putIfAbsent("compression.type", "lz4");
    return config;
  }

  /**
   * The same for the same file, so that a second try at once aborts what a killed one left open.
   */
  private String transactionalId(Path path) {
    UUID id =
        DataFile.isPipe(path)
            ? UUID.randomUUID()
            : UUID.nameUUIDFromBytes(path.toAbsolutePath().normalize().toString().getBytes(UTF_8));
    return "semel-load-" + topic + "-" + id;
  }

  private long write(DataFile file, Map<String, Object> config) {
    Progress progress = new Progress("Sent", file, notes);
    try (Transaction transaction = new Transaction(config, topic)) {
      transaction.begin();
      file.forEach(
          row -> {
            transaction.send(row);
            progress.countRow();
          });
      transaction.commit();
    }
    return progress.rows();
  }

  private void awaitVisible(Cluster cluster, String transactionalId, List<TopicPartition> written) {
    try {
      cluster.awaitMarkers(transactionalId);
      if (cluster.settledEnds(written, Duration.ofSeconds(2)).heldBack()) {
        notes.accept("The rows are committed, but readers wait for another open transaction.");
      }
    } catch (KafkaException | SemelException e) {
      // The rows are committed. To fail now would invite a second load of them.
      Thread.interrupted();
    }
  }

  private SemelException explained(RuntimeException failure) {
    if (failure instanceof SemelException known && known.getCause() instanceof KafkaException) {
      return known; // An unconfirmed commit stays unconfirmed, whatever else happened.
    }
    if (Thread.currentThread().isInterrupted()) {
      return new SemelException("Stopped. Nothing was loaded.", failure);
    }
    if (failure instanceof SemelException known) {
      return known;
    }
    boolean endedByBroker =
        CauseChain.of(failure).stream()
            .anyMatch(
                cause ->
                    cause instanceof ProducerFencedException
                        || cause instanceof InvalidProducerEpochException
                        || cause instanceof InvalidTxnStateException);
    String reason =
        endedByBroker
            ? "either the load outlasted transaction.timeout.ms, or another load of this file began."
            : Causes.describe(failure);
    return new SemelException(
        "Cannot write to the topic " + topic + ": " + reason + " Nothing was loaded.", failure);
  }
}
