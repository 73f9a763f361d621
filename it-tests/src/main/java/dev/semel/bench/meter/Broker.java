package dev.semel.bench.meter;

import dev.semel.bench.BenchException;
import dev.semel.bench.engine.Tuning;
import dev.semel.bench.input.Feed;
import dev.semel.harness.Directories;
import dev.semel.harness.Jvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** The one broker of a suite, in a JVM of its own, and the driver's clients for it. */
public final class Broker implements AutoCloseable {
  private static final List<String> JVM = List.of("-Xms1g", "-Xmx1g", "-XX:+UseParallelGC");
  private static final Duration TIMEOUT = Duration.ofSeconds(90);

  private interface Condition {
    boolean holds() throws BenchException, InterruptedException, IOException;
  }

  private final MeasuredJvm process;
  private final Path data;
  private final String address;
  private final String addressForEngines;
  private final Admin admin;

  /** The partitions of each topic that the driver made, as opposed to an engine. */
  private final Map<String, Integer> created = new HashMap<>();

  /** The identity of the feed that lies in the topics, and their partitions. */
  private List<Object> held = List.of();

  /** {@code delay} is added to each round trip of an engine, and to none of the driver. */
  public Broker(Path directory, Duration delay, Path log)
      throws BenchException, IOException, InterruptedException {
    Files.deleteIfExists(log);
    data = directory.resolve("broker");
    Path addressFile = directory.resolve("broker.address");
    process =
        new MeasuredJvm(
            Jvm.OWN_CLASS_PATH,
            BrokerMain.class.getName(),
            JVM,
            List.of(data.toString(), addressFile.toString(), String.valueOf(delay.toMillis())),
            log);
    await(process, "start", () -> Files.exists(addressFile));
    List<String> addresses = Files.readAllLines(addressFile);
    address = addresses.get(0);
    addressForEngines = addresses.get(1);
    admin = Admin.create(Map.of("bootstrap.servers", address));
  }

  public String bootstrapServers() {
    return address;
  }

  public String addressForEngines() {
    return addressForEngines;
  }

  Duration cpu() throws BenchException {
    return process.cpu();
  }

  /** Creates a topic, and waits until all its partitions have a leader. */
  public void create(String topic, int partitions)
      throws BenchException, IOException, InterruptedException {
    create(topic, partitions, Map.of());
  }

  void create(String topic, int partitions, Map<String, String> settings)
      throws BenchException, IOException, InterruptedException {
    Map<String, String> all = new HashMap<>(settings);
    // Retention goes by timestamps, and those of the jobs with event time are old.
    all.put("retention.ms", "-1");
    var kept = new NewTopic(topic, partitions, (short) 1).configs(all);
    get(admin.createTopics(List.of(kept)).all());
    created.put(topic, partitions);
    // The controller answers before the broker has heard of the topic.
    await(process, "create " + topic, () -> get(admin.listTopics().names()).contains(topic));
    endOffsets(topic);
  }

  void grow(String topic, int partitions) throws BenchException, InterruptedException {
    get(admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all());
    created.put(topic, partitions);
  }

  /** Limits each producer to so many bytes a second. Null lifts the limit. */
  void setProducerQuota(@Nullable Double bytesPerSecond)
      throws BenchException, InterruptedException {
    var anyClient =
        new ClientQuotaEntity(Collections.singletonMap(ClientQuotaEntity.CLIENT_ID, null));
    var rate = new ClientQuotaAlteration.Op("producer_byte_rate", bytesPerSecond);
    get(
        admin
            .alterClientQuotas(List.of(new ClientQuotaAlteration(anyClient, List.of(rate))))
            .all());
  }

  /** Leaves no topics but the feed's, which it writes unless they are there. */
  void holdOnly(Feed feed, int partitions)
      throws BenchException, IOException, InterruptedException {
    List<Object> wanted = List.of(feed.identity(), partitions);
    if (held.equals(wanted)) {
      keepOnly(Set.copyOf(feed.topics()));
    } else {
      write(feed, partitions);
      held = wanted;
    }
    for (String topic : feed.topics()) {
      settle(topic);
    }
  }

  private void write(Feed feed, int partitions)
      throws BenchException, IOException, InterruptedException {
    keepOnly(Set.of());
    for (String topic : feed.topics()) {
      create(topic, partitions);
    }
    try (Feeder feeder = new Feeder(this, feed.record(), Tuning.PRODUCER)) {
      for (int index = 0; index < feed.records(); index++) {
        feeder.send(index);
      }
    }
  }

  /** Deletes all other topics, and waits until their files are gone. */
  void keepOnly(Set<String> kept) throws BenchException, IOException, InterruptedException {
    Set<String> doomed = new HashSet<>(get(admin.listTopics().names()));
    doomed.removeAll(kept);
    if (kept.isEmpty()) {
      held = List.of();
    }
    created.keySet().retainAll(kept);
    get(admin.deleteTopics(doomed).all());
    for (String topic : doomed) {
      await(process, "delete " + topic, () -> directoriesOf(topic).isEmpty());
    }
  }

  /**
   * Forces a topic to disk and reads it, so that the system neither writes it back nor fetches it
   * during a run.
   */
  void settle(String topic) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 20);
    for (Path partition : directoriesOf(topic)) {
      for (Path file : Directories.list(partition)) {
        if (file.toString().endsWith(".log")) {
          try (FileChannel segment =
              FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            segment.force(false);
            while (segment.read(buffer) >= 0) {
              buffer.clear();
            }
          }
        }
      }
    }
  }

  private List<Path> directoriesOf(String topic) {
    return Directories.list(data).stream()
        .filter(path -> path.getFileName().toString().startsWith(topic + "-"))
        .toList();
  }

  /** Returns how many input records a group has committed. Their offsets have no gaps. */
  long committed(String group) throws BenchException, InterruptedException {
    return inputOffsets(group).values().stream().mapToLong(Long::longValue).sum();
  }

  Map<TopicPartition, Long> inputOffsets(String group) throws BenchException, InterruptedException {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    get(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
        .forEach(
            (partition, offset) -> {
              if (offset != null && created.containsKey(partition.topic())) {
                offsets.put(partition, offset.offset());
              }
            });
    return offsets;
  }

  /** Returns the members of a group, which need not exist yet. */
  Collection<MemberDescription> members(String group) throws BenchException, InterruptedException {
    try {
      return get(admin.describeConsumerGroups(List.of(group)).all())
          .values()
          .iterator()
          .next()
          .members();
    } catch (BenchException e) {
      if (e.getCause() != null && e.getCause().getCause() instanceof GroupIdNotFoundException) {
        return List.of();
      }
      throw e;
    }
  }

  /** Returns the end of each partition, with open transactions included. */
  public Map<TopicPartition, Long> endOffsets(String topic)
      throws BenchException, InterruptedException {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    partitions(topic).forEach(partition -> request.put(partition, OffsetSpec.latest()));
    Map<TopicPartition, Long> ends = new HashMap<>();
    get(admin.listOffsets(request).all())
        .forEach((partition, end) -> ends.put(partition, end.offset()));
    return ends;
  }

  public KafkaProducer<String, String> producer(Map<String, String> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("bootstrap.servers", address);
    return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
  }

  /** Returns a {@code read_committed} consumer, in no group, at the start of the topic. */
  KafkaConsumer<String, String> reader(String topic) {
    Map<String, Object> all = new HashMap<>(Tuning.CONSUMER);
    all.put("bootstrap.servers", address);
    all.put("isolation.level", "read_committed");
    all.put("auto.offset.reset", "earliest");
    var reader = new KafkaConsumer<>(all, new StringDeserializer(), new StringDeserializer());
    reader.assign(partitions(topic));
    return reader;
  }

  int partitionsOf(String topic) {
    return created.getOrDefault(topic, Tuning.PARTITIONS);
  }

  private List<TopicPartition> partitions(String topic) {
    return IntStream.range(0, partitionsOf(topic))
        .mapToObj(n -> new TopicPartition(topic, n))
        .toList();
  }

  private <T> T get(Future<T> request) throws BenchException, InterruptedException {
    try {
      return request.get();
    } catch (ExecutionException e) {
      process.checkAlive();
      throw new BenchException("A request to the broker failed.", e);
    }
  }

  private static void await(MeasuredJvm process, String what, Condition condition)
      throws BenchException, IOException, InterruptedException {
    long startNanos = System.nanoTime();
    while (!condition.holds()) {
      process.checkAlive();
      if (System.nanoTime() - startNanos > TIMEOUT.toNanos()) {
        throw process.failure("did not " + what + " in " + TIMEOUT.toSeconds() + " s");
      }
      Thread.sleep(50);
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
    process.close();
  }
}
