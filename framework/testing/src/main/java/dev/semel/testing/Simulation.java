package dev.semel.testing;

import dev.semel.Pipeline;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.internal.loop.ContextLoader;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Outbox;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.sim.Simulator;
import dev.semel.internal.sim.kafka.ModelLog;
import dev.semel.internal.sim.world.World;
import dev.semel.internal.state.StateAccess;
import dev.semel.internal.state.TaskState;
import dev.semel.state.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/**
 * Runs a pipeline on Semel's real runtime, but on the calling thread, over a model of Kafka and
 * with a clock that only the simulation moves. Records pass through their serdes and over several
 * partitions, and state is decoded again after every commit, as it would be after a restart. It
 * holds no resources. Not thread-safe.
 *
 * <pre>{@code
 * var simulation = Simulation.withoutFaults().start(pipeline);
 * simulation.send(clicks, "ada", new Click()).send(clicks, "ada", new Click());
 * assertThat(simulation.values(counts, "ada")).containsExactly(1L, 2L);
 * }</pre>
 *
 * <p>Methods that read first run the pipeline until all input is committed, and show only what is
 * committed. They throw the {@link SemelException} that stopped it, if one has.
 */
public final class Simulation {
  private static final int DEFAULT_PARTITIONS = 3;

  private final OptionalLong seed;
  private final Map<String, Object> settings = new HashMap<>();
  private int partitions = DEFAULT_PARTITIONS;
  private long nowMillis = World.START.toEpochMilli();
  private @Nullable Simulator simulator;

  private Simulation(OptionalLong seed) {
    this.seed = seed;
  }

  /** Returns a simulation of one worker to which nothing happens. */
  public static Simulation withoutFaults() {
    return new Simulation(OptionalLong.empty());
  }

  /**
   * Returns a simulation of several instances that crash, freeze, come and go, and lose replies and
   * disks while they work. A seed always gives the same run with the same version of Semel.
   * Functions then run more than once for a record, and the order between partitions varies.
   */
  public static Simulation withFaults(long seed) {
    return new Simulation(OptionalLong.of(seed));
  }

  /** Sets the number of partitions of every topic; 3 otherwise. Only before {@link #start}. */
  public Simulation partitions(int count) {
    checkNotStarted();
    if (count < 1) {
      throw new IllegalArgumentException("A topic needs at least one partition.");
    }
    partitions = count;
    return this;
  }

  /**
   * Gives the pipeline a setting. Those of the network, the disk, the workers and the session have
   * no effect here. Only before {@link #start}.
   */
  public Simulation set(String name, Object value) {
    checkNotStarted();
    settings.put(name, value);
    return this;
  }

  /** Creates the pipeline's inputs, and starts it. */
  public Simulation start(Pipeline pipeline) {
    checkNotStarted();
    simulator =
        ContextLoader.forCaller(Simulation.class)
            .call(() -> new Simulator(PlanAccess.get().plan(pipeline), settings, partitions, seed));
    return this;
  }

  /**
   * Finishes the input so far, stops every instance, and starts them again on what they have
   * stored. After a failure that a method has thrown, it starts them where they stopped.
   */
  public Simulation restart() {
    return deploy(plan());
  }

  /**
   * As {@link #restart}, but the instances come back with another version of the pipeline. That
   * takes over the state, the offsets and all that waits, and its new inputs are created.
   *
   * @throws SemelException if a real cluster would refuse this version, as it does one that would
   *     orphan or misread state. Another can then be deployed
   */
  public Simulation deploy(Pipeline version) {
    String name = plan().pipeline();
    if (!version.name().equals(name)) {
      throw new IllegalArgumentException(
          "A version of the pipeline "
              + name
              + " must have that name, not "
              + version.name()
              + ".");
    }
    return deploy(PlanAccess.get().plan(version));
  }

  private Simulation deploy(Plan next) {
    if (simulator().inputEnded()) {
      throw new IllegalStateException("The input has been ended.");
    }
    simulator().deploy(next);
    return this;
  }

  /**
   * Sends a record to an input, in the partition that Kafka would pick. Its timestamp is the start
   * of 2025, in UTC, plus all that was given to {@link #advance}.
   */
  public <K, V extends @Nullable Object> Simulation send(
      Topic<K, V> topic, @Nullable K key, @Nullable V value) {
    return send(topic, new ProducerRecord<>(topic.name(), key, value));
  }

  /** Sends a record with headers, or with a partition or a timestamp of its own. */
  public <K, V extends @Nullable Object> Simulation send(
      Topic<K, V> topic, ProducerRecord<K, V> record) {
    Simulator running = simulator();
    if (!record.topic().equals(topic.name())) {
      throw new IllegalArgumentException(
          "The record is for " + record.topic() + ", not " + topic + ".");
    }
    if (running.inputEnded()) {
      throw new IllegalStateException("The input has been ended.");
    }
    List<ModelLog> logs = inputLogs(topic);
    TopicSpec spec = PlanAccess.get().spec(topic);
    Headers headers = new RecordHeaders(record.headers().toArray());
    byte[] key = Wire.encode(spec.keys(), topic.name(), headers, record.key());
    byte[] value = Wire.encode(spec.values(), topic.name(), headers, record.value());
    ModelLog log =
        record.partition() == null
            ? running.kafka().logFor(topic.name(), key)
            : logs.get(record.partition());
    long timestamp = Objects.requireNonNullElse(record.timestamp(), nowMillis);
    running.offer(() -> log.append(timestamp, key, value, headers.toArray()));
    return this;
  }

  /**
   * Finishes the input so far, then moves the clock that timers, expiry and idle partitions go by.
   * Nothing else moves it, not even faults.
   */
  public Simulation advance(Duration time) {
    if (time.isNegative()) {
      throw new IllegalArgumentException("Time cannot go back.");
    }
    simulator().advance(time);
    nowMillis += time.toMillis();
    return this;
  }

  /** Ends the input as a run to the end does: every window closes, and every event timer fires. */
  public Simulation endInput() {
    simulator().endInput();
    return this;
  }

  /**
   * Finishes the input so far, then feeds its dead letters back, each once, as {@code semel
   * redrive} does.
   */
  public Simulation redrive() {
    if (simulator().inputEnded()) {
      throw new IllegalStateException("The input has been ended.");
    }
    simulator().redrive();
    return this;
  }

  /** Returns the committed dead letters, partition by partition. */
  public List<ConsumerRecord<byte[], byte[]>> deadLetters() {
    return records(Topic.of(plan().deadLetterTopic(), Serdes.ByteArray(), Serdes.ByteArray()));
  }

  /**
   * Returns all committed records of a topic, partition by partition, each in its order.
   *
   * @throws IllegalArgumentException if the pipeline neither reads it nor could write it, so that a
   *     misspelt name does not pass for an empty topic
   */
  public <K, V extends @Nullable Object> List<ConsumerRecord<K, V>> records(Topic<K, V> topic) {
    simulator().settle();
    List<ModelLog> logs = simulator().kafka().logs(topic.name());
    if (logs.isEmpty()) {
      checkMayWrite(topic.name());
    }
    List<ConsumerRecord<K, V>> records = new ArrayList<>();
    for (ModelLog log : logs) {
      InputBatch batch = Simulator.committed(log);
      for (int i = 0; i < batch.size(); i++) {
        records.add(Wire.decode(PlanAccess.get().spec(topic), batch, i));
      }
    }
    return records;
  }

  /** Returns the committed values of one key, in order. */
  public <K, V extends @Nullable Object> List<V> values(Topic<K, V> topic, @Nullable K key) {
    return records(topic).stream()
        .filter(record -> Objects.deepEquals(record.key(), key))
        .map(ConsumerRecord::value)
        .toList();
  }

  /**
   * Returns the rows of a sink's table, in the order in which they were last written. A row has the
   * text of each column by its name, as the database would get it. No database is used.
   *
   * @param sink its name, which is that of its table unless it was given another
   */
  public List<Map<String, @Nullable String>> rows(String sink) {
    checkHasSink(sink);
    simulator().settle();
    return simulator().database().rows(sink);
  }

  /**
   * From now on has a sink's table refuse the rows that pass a test, as a constraint would. This
   * replaces any earlier test.
   */
  public Simulation refuseRows(String sink, Predicate<Map<String, @Nullable String>> test) {
    checkHasSink(sink);
    simulator().database().refuse(sink, test);
    return this;
  }

  /** Returns the rows that a sink's table has refused, and that its policy has set aside. */
  public List<Map<String, @Nullable String>> rejects(String sink) {
    checkHasSink(sink);
    simulator().settle();
    return simulator().database().rejects(sink);
  }

  private void checkHasSink(String sink) {
    List<String> sinks = plan().outboxes().stream().map(Outbox::name).toList();
    if (!sinks.contains(sink)) {
      throw new IllegalArgumentException(
          "The pipeline has the sinks " + sinks + ", not " + sink + ".");
    }
  }

  /**
   * Returns what {@code reader} makes of a key's committed state. Changes that it makes go nowhere.
   *
   * @param input a topic or a shuffle that feeds the state. The key is looked for where Kafka would
   *     put it there
   */
  @SuppressWarnings("unchecked") // A State<H> makes handles of type H.
  public <K, H, R> R state(
      State<H> state, Topic<K, ?> input, K key, Function<? super H, R> reader) {
    String topic = topicOf(input);
    simulator().settle();
    byte[] bytes =
        Wire.encode(PlanAccess.get().spec(input).keys(), topic, new RecordHeaders(), key);
    ModelLog log = simulator().kafka().logFor(topic, bytes);
    TaskId task = plan().taskOf(log.partition());
    Stage stage = plan().stage(task.stage());
    if (stage.states().stream().noneMatch(spec -> spec.name().equals(state.name()))) {
      throw new IllegalArgumentException(
          "The topic " + input + " feeds no state named '" + state.name() + "'.");
    }
    TaskState committed = simulator().committedState(task);
    committed.scope().enter(bytes, null, 0);
    return reader.apply((H) StateAccess.get().handle(state, committed));
  }

  /** Returns the seed and the latest events, to explain a failed test. Its wording may change. */
  @Override
  public String toString() {
    String title =
        seed.isEmpty()
            ? "Simulation without faults"
            : "Simulation with the seed " + seed.getAsLong();
    return simulator == null
        ? title
        : title
            + ", after "
            + simulator.faults()
            + " faults. Its latest events:\n"
            + simulator.trace();
  }

  private String topicOf(Topic<?, ?> inputOrShuffle) {
    for (Stage stage : plan().stages()) {
      for (ShuffleSpec shuffle : stage.received()) {
        if (shuffle.name().equals(inputOrShuffle.name())) {
          return shuffle.topic().name();
        }
      }
    }
    inputLogs(inputOrShuffle);
    return inputOrShuffle.name();
  }

  private void checkMayWrite(String topic) {
    if (!topic.equals(plan().deadLetterTopic())
        && !topic.equals(plan().lateTopic())
        && plan().stages().stream().noneMatch(stage -> stage.mayWrite(topic))) {
      throw new IllegalArgumentException(
          "The pipeline writes " + plan().outputs() + ", not " + topic + ".");
    }
  }

  private List<ModelLog> inputLogs(Topic<?, ?> topic) {
    Simulator running = simulator();
    List<String> read = new ArrayList<>(plan().sources());
    plan().tables().forEach(table -> read.add(table.name()));
    if (!read.contains(topic.name())) {
      throw new IllegalArgumentException("The pipeline reads " + read + ", not " + topic + ".");
    }
    return running.kafka().logs(topic.name());
  }

  private Plan plan() {
    return simulator().plan();
  }

  Simulator simulator() {
    if (simulator == null) {
      throw new IllegalStateException("Call start(pipeline) first.");
    }
    return simulator;
  }

  private void checkNotStarted() {
    if (simulator != null) {
      throw new IllegalStateException("The simulation has started already.");
    }
  }
}
