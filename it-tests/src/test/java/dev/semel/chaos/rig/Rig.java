package dev.semel.chaos.rig;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.cluster.Cluster;
import dev.semel.chaos.cluster.Group;
import dev.semel.chaos.cluster.Transaction;
import dev.semel.chaos.proxy.Step;
import dev.semel.chaos.proxy.Trap;
import dev.semel.chaos.workload.Report;
import dev.semel.chaos.workload.Workload;
import dev.semel.harness.Child;
import dev.semel.harness.ClassArchive;
import dev.semel.harness.TopologyJar;
import dev.semel.harness.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.utils.Utils;

/**
 * Runs one workload on a cluster. Each of its waits also fails if a worker has stopped by itself.
 * Test thread only.
 */
public final class Rig implements AutoCloseable {
  private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(5);
  private static final int HEAP_MEGABYTES = 256;

  private final Cluster cluster;
  private final Protocol protocol;
  private final Workload workload;
  private final Path directory;
  private final Path jar;
  private final Group group;
  private final ClassArchive classes = ClassArchive.ofCommand();
  private final Map<String, Object> settings = new HashMap<>();
  private final Map<String, Worker> workers = new LinkedHashMap<>();
  private final List<AutoCloseable> owned = new ArrayList<>();

  public Rig(Cluster cluster, Protocol protocol, Workload workload, Path directory) {
    this.cluster = cluster;
    this.protocol = protocol;
    this.workload = workload;
    this.directory = directory;
    this.group = new Group(cluster, workload.name());
    Class<?>[] packed =
        Stream.concat(workload.topology().stream(), Stream.of(Probe.class))
            .toArray(Class<?>[]::new);
    this.jar = Wait.unchecked(() -> TopologyJar.of(directory, packed));
    set("bootstrap.servers", cluster.proxiedServers());
    set("group.protocol", protocol);
    set("connect.timeout.ms", Wait.LIMIT.toMillis());
    set("shutdown.timeout.ms", 60_000);
    set("state.memory.bytes", 8 << 20);
    if (protocol == Protocol.CLASSIC) {
      set("heartbeat.interval.ms", 500);
    }
    sessionTimeout(SESSION_TIMEOUT);
  }

  /** Sets something for all workers that start from now on. */
  public void set(String setting, Object value) {
    settings.put(setting, value);
  }

  public void sessionTimeout(Duration timeout) {
    if (protocol == Protocol.CLASSIC) {
      set("session.timeout.ms", timeout.toMillis());
    } else {
      var resource = new ConfigResource(ConfigResource.Type.GROUP, name());
      cluster.topics().set(resource, "consumer.session.timeout.ms", timeout.toMillis());
    }
  }

  /** Makes transactions outlast any wait of a test, so that no timeout ends a held one. */
  public void neverTimeOutTransactions() {
    set("transaction.timeout.ms", 600_000);
  }

  /** Returns the worker of this name, which has no dash in it. A new one is not started yet. */
  public Worker worker(String name) {
    return workers.computeIfAbsent(name, unused -> new Worker(this, name, directory));
  }

  public List<Worker> running() {
    assertNoneDead();
    return workers.values().stream().filter(Worker::alive).toList();
  }

  /** Starts the flow and these workers, and returns the first once all of them commit. */
  public Worker run(String... names) {
    workload.startFlow();
    Worker[] started = Stream.of(names).map(name -> worker(name).start()).toArray(Worker[]::new);
    awaitWorking(started);
    return started[0];
  }

  List<String> command(Map<String, Object> own) {
    List<String> command = classes.command(HEAP_MEGABYTES);
    workload.properties().forEach((name, value) -> command.add("-D" + name + "=" + value));
    // So that what a kill leaves of RocksDB's unpacked library goes with the test's files.
    command.add("-Djava.io.tmpdir=" + directory);
    command.addAll(List.of("dev.semel.cli.Main", "run", name(), "--jar", jar.toString()));
    Map<String, Object> all = new HashMap<>(settings);
    all.putAll(own);
    all.forEach((name, value) -> command.addAll(List.of("--set", name + "=" + value)));
    return command;
  }

  /** Starts another command on the pipeline, which reaches the brokers directly. */
  public Child semel(String verb, String... flags) {
    List<String> command = classes.command(HEAP_MEGABYTES);
    command.addAll(
        List.of("dev.semel.cli.Main", verb, name(), "--bootstrap-server", cluster.directServers()));
    command.addAll(List.of(flags));
    note("semel " + verb);
    Child child = Child.start(command, directory.resolve(verb + ".log"));
    owned.add(child::kill);
    return child;
  }

  /** Sets a trap, for a step that something else has yet to bring about. */
  public Trap trap(Worker worker, Step step) {
    return cluster.proxy().trap(worker.name(), step);
  }

  /** Waits for a worker's next such step, and holds it there. */
  public Trap hold(Worker worker, Step step) {
    Trap trap = trap(worker, step).await();
    note("holding " + worker.name() + " at its " + step);
    return trap;
  }

  public Transaction openTransaction(Worker worker) {
    return new Transaction(cluster, worker.transactionalId());
  }

  /** Waits until all input so far is committed. */
  public void awaitCaughtUp() {
    var fed = workload.fed();
    try {
      await("the group to reach " + fed, () -> group.hasReached(fed));
    } catch (Wait.Expired e) {
      workload.stopFlow();
      throw new AssertionError("The pipeline has stalled. " + workload.check(), e);
    }
  }

  /** Waits until every partition has committed input that is sent only now. */
  public void awaitProgress() {
    workload.nudge();
    awaitCaughtUp();
  }

  /** Waits until just these workers are in the group, and have even shares of the partitions. */
  public void awaitOwners(Worker... expected) {
    Set<String> names = Stream.of(expected).map(Worker::name).collect(Collectors.toSet());
    await("the partitions to be with " + names, () -> sharedEvenlyBy(names));
  }

  /** Waits until just these workers share the partitions, and all of those make progress. */
  public void awaitWorking(Worker... expected) {
    awaitOwners(expected);
    awaitProgress();
  }

  private boolean sharedEvenlyBy(Set<String> names) {
    var members = group.members();
    var shares =
        members.stream().mapToInt(m -> m.assignment().topicPartitions().size()).summaryStatistics();
    Set<String> present =
        members.stream().map(m -> m.clientId().split("-", 2)[0]).collect(Collectors.toSet());
    return present.equals(names)
        && shares.getMin() > 0
        && shares.getMax() - shares.getMin() <= 1
        && shares.getSum() == inputPartitions();
  }

  private int inputPartitions() {
    return workload.inputs().stream()
        .mapToInt(topic -> cluster.topics().partitions(topic).size())
        .sum();
  }

  /** Waits until the stamp of a committed offset names this worker. */
  public void awaitCommitBy(Worker worker) {
    String writer = " writer=" + worker.transactionalId() + " ";
    await(
        "a commit by " + worker.name(),
        () -> group.committed().values().stream().anyMatch(o -> o.metadata().contains(writer)));
  }

  public void await(String what, Callable<Boolean> condition) {
    await(what, Wait.LIMIT, condition);
  }

  public void await(String what, Duration limit, Callable<Boolean> condition) {
    Wait.until(
        what,
        limit,
        () -> {
          assertNoneDead();
          return condition.call();
        });
    note("saw " + what);
  }

  private void assertNoneDead() {
    workers.values().forEach(Worker::assertNotDead);
  }

  /** Ends the input, lets the workers finish it, and runs the checker. */
  public Report finish() {
    workload.stopFlow();
    awaitCaughtUp();
    Report report = workload.check();
    assertNoneDead();
    note(report.toString());
    return report;
  }

  /** Finishes, and asserts that each input took effect once. */
  public Report assertExact() {
    Report report = finish();
    assertThat(report.kinds()).as(report.toString()).isEmpty();
    assertThat(report.records()).as("records checked").isPositive();
    return report;
  }

  /** Adds a line to the timeline, which is kept with the workers' logs. */
  public void note(String event) {
    String line = LocalTime.now(ZoneId.systemDefault()) + " " + event + "\n";
    Path timeline = directory.resolve("timeline.log");
    Wait.unchecked(
        () ->
            Files.writeString(
                timeline, line, StandardOpenOption.CREATE, StandardOpenOption.APPEND));
  }

  /** Has something closed with the rig. */
  public <T extends AutoCloseable> T own(T resource) {
    owned.add(resource);
    return resource;
  }

  public String name() {
    return workload.name();
  }

  public Cluster cluster() {
    return cluster;
  }

  public Group group() {
    return group;
  }

  public Workload workload() {
    return workload;
  }

  @Override
  public void close() {
    workers.values().forEach(Worker::destroy);
    cluster.proxy().reset();
    owned.forEach(resource -> Utils.closeQuietly(resource, "a resource of the test"));
    workload.close();
    classes.make();
    cluster.heal();
    cluster.topics().deleteAll(name() + "-");
  }
}
