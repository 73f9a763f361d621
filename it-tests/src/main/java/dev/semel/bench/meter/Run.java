package dev.semel.bench.meter;

import dev.semel.bench.BenchException;
import dev.semel.bench.check.Check;
import dev.semel.bench.check.OnceEachCheck;
import dev.semel.bench.engine.HeapUse;
import dev.semel.bench.engine.Launch;
import dev.semel.bench.input.Input;
import dev.semel.bench.job.Job;
import dev.semel.bench.report.Figure;
import dev.semel.bench.report.Outcome;
import dev.semel.harness.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One engine on one job in a fresh JVM, and what has been learnt about it. For one thread. */
public final class Run implements AutoCloseable {
  /** How long a run may go without progress. */
  static final Duration STALL = Duration.ofSeconds(60);

  private static final Duration LONGEST_RESTORE = Duration.ofMinutes(10);
  private static final Duration DISK_GAP = Duration.ofMillis(500);

  private final Broker broker;
  private final Launch launch;
  private final Check check;
  private final List<String> extraJvmOptions;
  private final List<String> restartOptions;
  private final Path log;
  private final Map<Figure, Double> figures = new EnumMap<>(Figure.class);
  private EngineProcess engine;
  private @Nullable EngineProcess peer;
  private long outputRecords;
  private long outputBytes;
  private long lastCommitted;
  private long lastDiskNanos = System.nanoTime();
  private long lastProgressNanos = System.nanoTime();

  /** Starts the engine. */
  public Run(Broker broker, Launch launch, Check check, List<String> extraJvmOptions, Path log)
      throws IOException {
    this.broker = broker;
    this.launch = launch;
    this.check = check;
    this.extraJvmOptions = extraJvmOptions;
    this.restartOptions = new ArrayList<>(extraJvmOptions);
    // Touching the heap serves to measure memory, and would add a noisy second to any restart.
    restartOptions.add("-XX:-AlwaysPreTouch");
    this.log = log;
    Files.deleteIfExists(log);
    engine = EngineProcess.start(launch, extraJvmOptions, log);
  }

  void kill() {
    engine.jvm().close();
  }

  /** Starts the engine again, after {@link #kill}. */
  void restart(boolean keepDisk) throws IOException {
    if (!keepDisk) {
      Files.move(launch.stateDirectory(), launch.directory().resolve("lost"));
    }
    engine = EngineProcess.start(launch, restartOptions, log);
  }

  /** Replaces an engine that has just started with one that archives its classes as it stops. */
  void beginTraining() throws IOException {
    kill();
    List<String> options = new ArrayList<>(restartOptions);
    options.add("-XX:ArchiveClassesAtExit=" + archive());
    engine = EngineProcess.start(launch, options, log);
  }

  /** Stops that engine, and starts one that uses its archive, as all later ones do. */
  void endTraining() throws BenchException, IOException {
    engine.jvm().stop();
    // With the second option, a JVM fails if it cannot use the archive.
    restartOptions.addAll(List.of("-XX:SharedArchiveFile=" + archive(), "-Xshare:on"));
    restart(/* keepDisk= */ true);
  }

  private Path archive() {
    return launch.directory().resolve("classes.jsa");
  }

  /** Starts a second instance. */
  void startPeer(String instanceId) throws IOException {
    peer = EngineProcess.start(launch.peer(instanceId), extraJvmOptions, log);
  }

  /** Takes the second instance for the engine, after {@link #kill}. */
  void promotePeer() {
    engine = Objects.requireNonNull(peer);
  }

  /** Kafka Streams adds a thread's number to the id, after a hyphen. */
  private static String instanceOf(MemberDescription member) {
    return member.groupInstanceId().orElse("").split("-", -1)[0];
  }

  boolean hasMember(String instanceId) throws BenchException, InterruptedException {
    return broker.members(launch.group()).stream()
        .anyMatch(member -> instanceOf(member).equals(instanceId));
  }

  long instancesWithTasks() throws BenchException, InterruptedException {
    return broker.members(launch.group()).stream()
        .filter(member -> !member.assignment().topicPartitions().isEmpty())
        .map(Run::instanceOf)
        .distinct()
        .count();
  }

  Duration engineCpu() throws BenchException {
    return engine.jvm().cpu();
  }

  Duration cpuOfThreads(String suffix) throws BenchException {
    return engine.jvm().cpuOfThreads(suffix);
  }

  Path log() {
    return log;
  }

  Launch launch() {
    return launch;
  }

  void limitInputTo(IntPredicate indexes) {
    check.limitInputTo(indexes);
  }

  Map<TopicPartition, Long> inputOffsets() throws BenchException, InterruptedException {
    return broker.inputOffsets(launch.group());
  }

  String group() {
    return launch.group();
  }

  Check check() {
    return check;
  }

  Broker broker() {
    return broker;
  }

  void checkAlive() throws BenchException {
    engine.jvm().checkAlive();
  }

  /** Returns how many input records are committed. Throws if the engine has died or stalled. */
  long committed() throws BenchException, InterruptedException {
    return progress(broker.committed(launch.group()));
  }

  /** As {@link #committed}, but counts the records whose results the reader has had. */
  long accountedFor(KafkaConsumer<String, String> reader) throws BenchException {
    for (var outputs = reader.poll(Duration.ZERO);
        !outputs.isEmpty();
        outputs = reader.poll(Duration.ofMillis(2))) {
      outputs.forEach(this::check);
    }
    return progress(check.recordsAccountedFor());
  }

  /** As {@link #committed}, but adds up the offsets of the output that the reader may read. */
  long outputOffsets(KafkaConsumer<String, String> reader) throws BenchException {
    return progress(
        reader.endOffsets(reader.assignment()).values().stream().mapToLong(end -> end).sum());
  }

  /** Checks outputs until so many have come. */
  void awaitOutputs(KafkaConsumer<String, String> reader, long count) throws BenchException {
    while (progress(outputRecords) < count) {
      reader.poll(Duration.ofMillis(100)).forEach(this::check);
    }
  }

  private long progress(long committed) throws BenchException {
    checkAlive();
    if (System.nanoTime() - lastDiskNanos > DISK_GAP.toNanos()) {
      lastDiskNanos = System.nanoTime();
      figures.merge(
          Figure.PEAK_DISK_BYTES, (double) Directories.bytes(launch.stateDirectory()), Math::max);
    }
    if (committed != lastCommitted) {
      lastCommitted = committed;
      lastProgressNanos = System.nanoTime();
    } else if (System.nanoTime() - lastProgressNanos > STALL.toNanos()) {
      throw engine.jvm().failure("stalled with " + committed + " records done");
    }
    return committed;
  }

  void awaitCommitted(long records) throws BenchException, InterruptedException {
    while (committed() < records) {
      Thread.sleep(50);
    }
  }

  /** As {@link #awaitCommitted}, where a long restore comes first. */
  void awaitCommittedAfterRestore(long records) throws BenchException, InterruptedException {
    lastProgressNanos = System.nanoTime() + LONGEST_RESTORE.toNanos();
    awaitCommitted(records);
  }

  /** Notes the time and the CPU used, now that {@code records} are done. */
  Mark mark(long records) throws BenchException {
    long nanos = System.nanoTime();
    Duration driverCpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    return new Mark(records, nanos, engine.jvm().cpu(), broker.cpu(), driverCpu);
  }

  void report(Map<Figure, Double> measured) {
    figures.putAll(measured);
  }

  /** Stops the engine cleanly, and notes how much memory it took. */
  void stop() throws BenchException, IOException, InterruptedException {
    figures.put(Figure.PEAK_RSS_BYTES, engine.jvm().peakRssBytes());
    engine.jvm().stop();
    HeapUse heap = engine.heapUse();
    figures.put(Figure.PEAK_HEAP_AFTER_GC_BYTES, (double) heap.peakAfterGcBytes());
    figures.put(Figure.LIVE_HEAP_AT_END_BYTES, (double) heap.liveAtEndBytes());
  }

  /** Checks the next output, and returns the index of its input, or {@link Input#NONE}. */
  int check(ConsumerRecord<String, String> output) {
    outputRecords++;
    outputBytes +=
        Math.max(0, output.serializedKeySize()) + Math.max(0, output.serializedValueSize());
    return check.accept(output.key(), output.value());
  }

  /** Checks all that lies between the reader and the present end of the output. */
  void checkToEnd(KafkaConsumer<String, String> reader)
      throws BenchException, InterruptedException {
    readToEnd(Job.OUTPUT, reader, this::check);
    figures.put(Figure.OUTPUT_RECORDS, (double) outputRecords);
  }

  private void readToEnd(
      String topic,
      KafkaConsumer<String, String> reader,
      Consumer<ConsumerRecord<String, String>> each)
      throws BenchException, InterruptedException {
    long lastReadNanos = System.nanoTime();
    for (Map.Entry<TopicPartition, Long> end : broker.endOffsets(topic).entrySet()) {
      while (reader.position(end.getKey()) < end.getValue()) {
        for (ConsumerRecord<String, String> output : reader.poll(Duration.ofMillis(100))) {
          each.accept(output);
          lastReadNanos = System.nanoTime();
        }
        if (System.nanoTime() - lastReadNanos > STALL.toNanos()) {
          throw engine.jvm().failure("left a transaction open on " + end.getKey());
        }
      }
    }
  }

  /** Checks, after the stop, that these records are dead letters once each, and no others. */
  public void checkDeadLetters(IntStream indexes) throws BenchException, InterruptedException {
    List<Integer> expected = indexes.boxed().toList();
    if (expected.isEmpty()) {
      return;
    }
    String topic = launch.group() + "-dead-letters";
    List<Integer> found = new ArrayList<>();
    try (var reader = broker.reader(topic)) {
      readToEnd(
          topic,
          reader,
          letter -> found.add(OnceEachCheck.numberAfter("\"id\":\"p", letter.value())));
    }
    Collections.sort(found);
    if (!found.equals(expected)) {
      check.reject(
          "There are "
              + found.size()
              + " dead letters, which are not the "
              + expected.size()
              + " bad records.");
    }
  }

  long outputRecords() {
    return outputRecords;
  }

  long outputBytes() {
    return outputBytes;
  }

  public Outcome outcome() {
    return new Outcome(Map.copyOf(figures), check.problem());
  }

  @Override
  public void close() throws IOException {
    kill();
    if (peer != null) {
      peer.jvm().close();
    }
    Directories.delete(launch.directory());
  }
}
