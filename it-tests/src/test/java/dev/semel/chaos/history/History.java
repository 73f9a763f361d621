package dev.semel.chaos.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.chaos.cluster.Cluster;
import dev.semel.chaos.cluster.Group;
import dev.semel.chaos.history.Feeder.Order;
import dev.semel.chaos.workload.Flow;
import dev.semel.chaos.workload.Report;
import dev.semel.chaos.workload.Workload;
import dev.semel.harness.Noise;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps a {@link Chain} for each key, and writes it out after every record. So one input that is
 * lost, doubled or out of order, or one stale entry in a store, shows in the key's next output.
 */
public final class History implements Workload {
  public static final int PARTITIONS = 4;

  private final Cluster cluster;
  private final String name;
  private final Feeder feeder;
  private final Random random = new Random(1);
  private final List<Flow> flows = new ArrayList<>();
  private int keys = 200;
  private double deletions = 0.05;
  private int padding;
  private int turn;

  public History(Cluster cluster, String name) {
    this.cluster = cluster;
    this.name = name;
    String anyTime = String.valueOf(Long.MAX_VALUE);
    cluster.topics().create(input(), PARTITIONS, Map.of("message.timestamp.after.max.ms", anyTime));
    cluster.topics().create(output(), PARTITIONS, Map.of());
    feeder = new Feeder(cluster.directServers(), input());
  }

  /** Makes it a plain count of so many keys, which take turns and are never deleted. */
  public void countOnly(int keyCount) {
    keys = keyCount;
    deletions = 0;
  }

  /** Gives it 5 MB of state, in entries that are large enough to go straight to RocksDB. */
  public void enlargeState() {
    keys = 1_000;
    padding = 5_000;
  }

  public String input() {
    return name + "-in";
  }

  public String output() {
    return name + "-out";
  }

  public String changelog() {
    return name + "--history-changelog";
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public List<String> inputs() {
    return List.of(input());
  }

  @Override
  public List<Class<?>> topology() {
    return List.of(HistoryPipeline.class, Chain.class, Op.class, Noise.class);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of("history.name", name, "history.padding", String.valueOf(padding));
  }

  public void feed(int records) {
    feeder.send(nextOrders(records));
  }

  /** Feeds what is missing to make so many records in all. */
  public void feedUpTo(int records) {
    feed(records - feeder.inputs().size());
  }

  public Input feed(int key, Op op) {
    return feeder.send(List.of(new Order(key, op, null))).get(0);
  }

  public Input feedDated(int key, Instant time) {
    return feeder.send(List.of(new Order(key, Op.ADD, time.toEpochMilli()))).get(0);
  }

  public void feedAborted() {
    feeder.sendAndAbort(
        IntStream.generate(() -> random.nextInt(keys))
            .limit(4)
            .mapToObj(key -> new Order(key, key % 2 == 0 ? Op.ADD : Op.DELETE, null))
            .toList());
  }

  private synchronized List<Order> nextOrders(int count) {
    return Stream.generate(
            () ->
                new Order(
                    turn++ % keys, random.nextDouble() < deletions ? Op.DELETE : Op.ADD, null))
        .limit(count)
        .toList();
  }

  /** Expects no effect of an input that the group was moved past. */
  public void forget(Input input) {
    feeder.forget(input);
  }

  @Override
  public void startFlow() {
    flows.add(new Flow(Duration.ofMillis(200), () -> feed(60)));
    flows.add(new Flow(Duration.ofSeconds(1), this::feedAborted));
  }

  /** Starts a slow flow with no aborted input, which dries up at so many records in all. */
  public void startTrickle(int limit) {
    flows.add(
        new Flow(
            Duration.ofMillis(200),
            () -> feed(Math.max(0, Math.min(PARTITIONS, limit - feeder.inputs().size())))));
  }

  @Override
  public void stopFlow() {
    List<Flow> running = List.copyOf(flows);
    flows.clear();
    running.forEach(Flow::stop);
  }

  @Override
  public void nudge() {
    feed(PARTITIONS);
  }

  @Override
  public Map<TopicPartition, Long> fed() {
    return feeder.ends();
  }

  @Override
  public Report check() {
    List<Output> outputs = new ArrayList<>();
    Map<String, Chain> state = new HashMap<>();
    List<String> blocked = new ArrayList<>(readOutputs(outputs));
    blocked.addAll(read(changelog(), (key, value) -> replay(state, key, value)));
    Map<Integer, Long> offsets = new HashMap<>();
    new Group(cluster, name).offsets().forEach((input, at) -> offsets.put(input.partition(), at));
    return HistoryChecker.check(
        feeder.inputs(),
        feeder.aborted(),
        new HistoryChecker.Observed(offsets, outputs, state, blocked));
  }

  public List<Output> outputs() {
    List<Output> outputs = new ArrayList<>();
    readOutputs(outputs);
    return outputs;
  }

  /** Returns the state that the changelog holds. */
  public Map<String, Chain> state() {
    Map<String, Chain> state = new HashMap<>();
    read(changelog(), (key, value) -> replay(state, key, value));
    return state;
  }

  /** Returns the state in a store's entries. */
  public static Map<String, Chain> stateOf(List<Map.Entry<byte[], byte[]>> entries) {
    Map<String, Chain> state = new HashMap<>();
    entries.forEach(entry -> replay(state, entry.getKey(), entry.getValue()));
    return state;
  }

  /** Returns the keys of which the changelog has any record, be it a tombstone. */
  public Set<String> keysInChangelog() {
    Set<String> found = new HashSet<>();
    read(changelog(), (key, value) -> found.add(StateFormat.key(key)));
    return found;
  }

  private static void replay(Map<String, Chain> state, byte[] key, byte[] value) {
    state.compute(StateFormat.key(key), (unused, old) -> StateFormat.value(value));
  }

  private List<String> readOutputs(List<Output> into) {
    return read(
        output(),
        (key, value) -> {
          String[] words = new String(value, UTF_8).split(" ", 2);
          into.add(
              new Output(Long.parseLong(words[0]), new String(key, UTF_8), Chain.parse(words[1])));
        });
  }

  private List<String> read(String topic, BiConsumer<byte[], byte[]> each) {
    return cluster
        .readCommitted(cluster.topics().partitions(topic), r -> each.accept(r.key(), r.value()))
        .stream()
        .map(TopicPartition::toString)
        .toList();
  }

  @Override
  public void close() {
    try {
      stopFlow();
    } finally {
      feeder.close();
    }
  }
}
