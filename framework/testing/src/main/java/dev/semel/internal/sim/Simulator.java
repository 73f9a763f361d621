package dev.semel.internal.sim;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.SemelException;
import dev.semel.internal.control.Deployment;
import dev.semel.internal.control.Registry;
import dev.semel.internal.failure.DeadLetter;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Fault;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.rescale.Deployed;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.sim.database.ModelDatabase;
import dev.semel.internal.sim.kafka.ModelKafka;
import dev.semel.internal.sim.kafka.ModelLog;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.sim.world.SimProcess;
import dev.semel.internal.sim.world.World;
import dev.semel.internal.state.StateCache;
import dev.semel.internal.state.TaskState;
import dev.semel.internal.store.Checkpoint;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline in one simulated world. Input is queued, and {@link #settle} runs the world until
 * all of it is committed: through a storm of faults if there is a seed, and then in calm.
 */
public final class Simulator {
  private static final Duration TIME_TO_FINISH = Duration.ofMinutes(5);

  /** Covers what may follow the last offsets: the records of at-most-once, or an async write. */
  private static final Duration QUIET = Duration.ofMillis(100);

  private static final Duration USUAL_INPUT_GAP = Duration.ofMillis(50);
  private static final Duration LONG_INPUT_GAP = Duration.ofSeconds(30);

  /** For a table, a silent partition or a later stage to follow what has been committed. */
  private static final Duration TIME_TO_FOLLOW = Duration.ofMillis(1_700);

  /** For idle partitions to hear of each other, and of the time. */
  private static final Duration TIME_TO_NOTICE = Duration.ofSeconds(2);

  private static final List<Long> BUDGETS = List.of(20_000L, 200_000L, 256L << 20);

  private final World world;
  private final Site site;
  private final int partitions;
  private final @Nullable Nemesis nemesis;
  private final List<Host> hosts;
  private final Deque<Runnable> input = new ArrayDeque<>();
  private @Nullable Throwable failure;
  private boolean failureThrown;
  private @Nullable Deployment readersDeployment;
  private final Set<String> redriven = new HashSet<>();
  private long redrivesWritten;
  private boolean settled;

  /**
   * Creates the plan's inputs, and starts its instances.
   *
   * @param seed empty for one worker and no faults. Otherwise it also picks the hosts, the size of
   *     their caches and, unless {@code given} does, the group protocol and the number of standbys
   */
  public Simulator(Plan plan, Map<String, ?> given, int partitions, OptionalLong seed) {
    world = new World(seed.orElse(0));
    Map<String, Object> all = new HashMap<>(given);
    all.putIfAbsent("bootstrap.servers", "simulator:9092");
    all.putIfAbsent("transaction.timeout.ms", (int) ModelKafka.SESSION_TIMEOUT.toMillis() * 2);
    if (seed.isPresent()
        && !all.containsKey("session.timeout.ms")
        && !all.containsKey("heartbeat.interval.ms")) {
      all.putIfAbsent("group.protocol", world.oneOf(List.of("classic", "consumer")));
    }
    if (seed.isPresent()) {
      all.putIfAbsent("num.standby.replicas", world.oneOf(List.of(0, 0, 1, 2)));
    }
    Settings settings = Settings.of(all);
    plan.checkFits(settings.guarantee());
    ClientSettings clientSettings = new ClientSettings(settings);
    ModelKafka kafka = new ModelKafka(world, clientSettings.classicProtocol());
    long budget = seed.isPresent() ? world.oneOf(BUDGETS) : settings.stateMemoryBytes();
    site =
        new Site(
            world,
            kafka,
            new ModelDatabase(world),
            new Site.Release(plan),
            settings,
            clientSettings,
            budget,
            new Site.Closing(),
            this::fail);
    this.partitions = partitions;
    createInputs();
    if (seed.isPresent()) {
      nemesis = new Nemesis(site);
      hosts = nemesis.hosts();
    } else {
      nemesis = null;
      hosts = List.of(new Host(site, "A", 1, (host, process) -> Hazards.NONE));
      hosts.get(0).start();
    }
  }

  private void createInputs() {
    site.plan().sources().forEach(topic -> site.kafka().create(topic, partitions, Map.of()));
    site.plan().tables().forEach(table -> site.kafka().create(table.name(), partitions, Map.of()));
  }

  private void fail(Throwable cause) {
    world.note("an instance stops: " + cause);
    if (failure == null) {
      failure = cause;
    }
  }

  /** Returns the version that was last deployed. */
  public Plan plan() {
    return site.plan();
  }

  /** Returns how often the running instances have looked for an entry of their state. */
  public long stateLookups() {
    return hosts.stream().mapToLong(Host::stateLookups).sum();
  }

  public ModelKafka kafka() {
    return site.kafka();
  }

  public ModelDatabase database() {
    return site.database();
  }

  /** Queues a write to an input, for the next {@link #settle}. */
  public void offer(Runnable write) {
    input.addLast(write);
    settled = false;
  }

  /**
   * Runs until all input is committed.
   *
   * @throws SemelException if the pipeline stopped
   * @throws AssertionError if it does not finish once the faults have ended
   */
  public void settle() {
    if (!settled && failure == null) {
      if (nemesis != null) {
        feedThroughStorm(nemesis);
      }
      while (!input.isEmpty()) {
        input.removeFirst().run();
      }
      finish();
      settled = true;
    }
    throwIfStopped();
  }

  private void throwIfStopped() {
    if (failure != null) {
      failureThrown = true;
      throw failure instanceof SemelException known
          ? known
          : new SemelException(
              failure instanceof Fault
                  ? String.valueOf(failure.getMessage())
                  : "Semel failed: " + failure,
              failure);
    }
  }

  private void feedThroughStorm(Nemesis storm) {
    storm.beginStorm(input.size());
    while (!input.isEmpty() && failure == null) {
      input.removeFirst().run();
      world.setInputComing(!input.isEmpty());
      if (world.chance(0.5)) {
        world.run(world.upTo(world.chance(0.03) ? LONG_INPUT_GAP : USUAL_INPUT_GAP));
      }
    }
    world.runUntil(this::done, world.nanos() + ModelKafka.SESSION_TIMEOUT.toNanos());
    storm.endStorm();
  }

  private void finish() {
    long deadline = world.nanos() + TIME_TO_FINISH.toNanos();
    List<TimeStatus> times;
    do {
      if (!world.runUntil(this::done, deadline)) {
        throw new AssertionError(
            "The pipeline did not finish within "
                + TIME_TO_FINISH.toMinutes()
                + " simulated minutes.");
      }
      times = site.kafka().timesOf(site.plan().inputs());
      world.run(site.plan().timedSources().isEmpty() ? QUIET : TIME_TO_FOLLOW);
    } while (!done()
        || !times.equals(site.kafka().timesOf(site.plan().inputs()))
        || timeUnderWay(deadline));
  }

  /** A promise is no record, and a receiver that is cut off may take long to act on it. */
  private boolean timeUnderWay(long deadline) {
    if (failure != null || site.kafka().timeHasArrived(site.plan())) {
      return false;
    }
    if (world.nanos() > deadline) {
      throw new AssertionError("A shuffle's receivers never reached the watermark of its senders.");
    }
    return true;
  }

  private boolean done() {
    return failure != null
        || (site.closing().begun
            ? site.closing().done
            : site.kafka()
                    .consumedToEnd(
                        site.plan().inputs(),
                        site.plan().policies().anyDeadLetters() ? redrivesWritten : 0)
                && databaseHasAllRows());
  }

  private boolean databaseHasAllRows() {
    return site.plan().outboxes().stream()
        .allMatch(
            outbox ->
                site.kafka().logs(outbox.topic()).stream()
                    .allMatch(
                        log ->
                            site.database()
                                .hasReached(
                                    outbox.name(),
                                    log.partition().partition(),
                                    log.highWatermark())));
  }

  /** Moves the steps' clock, after all input so far is committed, and lets them act on it. */
  public void advance(Duration time) {
    settle();
    // Silence counts only while a task watches it.
    if (nemesis != null) {
      Audit.awaitRest(site, hosts);
    } else {
      world.run(TIME_TO_NOTICE);
    }
    world.advancePipelineClock(time);
    world.run(TIME_TO_NOTICE);
    settled = false;
  }

  /**
   * Stops all hosts, and starts them with a plan, which may be the one that they had. The input so
   * far is finished first, unless the pipeline is known to have stopped.
   *
   * @throws SemelException if the plan is refused
   */
  public void deploy(Plan plan) {
    deploy(plan, () -> {});
  }

  /** As the other, and runs commands while all hosts are down. */
  public void deploy(Plan plan, Runnable whileStopped) {
    plan.checkFits(site.settings().guarantee());
    if (!failureThrown) {
      settle();
    }
    stopAll();
    if (!failureThrown) {
      throwIfStopped();
    }
    whileStopped.run();
    failure = null;
    failureThrown = false;
    settled = false;
    readersDeployment = null;
    site.release().plan = plan;
    site.release().stopped = false;
    world.note("the pipeline is deployed");
    createInputs();
    hosts.forEach(Host::start);
    throwIfStopped();
  }

  /** Returns once the group is empty, as an upgrade may need it to be. */
  public void stopAll() {
    site.release().stopped = true;
    hosts.forEach(host -> host.stop(() -> {}));
    world.runUntil(
        () -> hosts.stream().allMatch(host -> host.process() == null),
        world.nanos() + TIME_TO_FINISH.toNanos());
    world.run(ModelKafka.SESSION_TIMEOUT.multipliedBy(2));
  }

  /** Returns the pipeline as a command in a process of its own reaches it. */
  public Deployed command(Function<SimProcess, Hazards> hazardsOf) {
    SimProcess process = new SimProcess(world, "command");
    Hazards hazards = hazardsOf.apply(process);
    Clients clients = site.kafka().clients(process, hazards, site.clientSettings());
    Registry registry =
        Registry.open(
                site.plan().pipeline(),
                clients.cluster(),
                clients.controlLog(site.plan().controlTopic()))
            .orElseThrow();
    return new Deployed(
        registry, clients, site.kafka().administration(hazards), site.clientSettings());
  }

  /** Has all hosts start again on a run to the end, for the next {@link #settle}. */
  public void endInput() {
    settle();
    site.closing().begun = true;
    site.database().endFailovers();
    for (Host host : List.copyOf(hosts)) {
      host.kill();
      world.after(Duration.ZERO, host::start);
    }
    settled = false;
  }

  /**
   * Queues each committed dead letter that is whole and has not been redriven, as the command does.
   */
  public void redrive() {
    settle();
    Plan plan = site.plan();
    for (ModelLog log : kafka().logs(plan.deadLetterTopic())) {
      InputBatch letters = committed(log);
      for (int i = 0; i < letters.size(); i++) {
        DeadLetter dead = DeadLetter.read(letters, i);
        String key =
            DeadLetter.redriveKey(Uuid.ZERO_UUID, log.partition().partition(), letters.offset(i));
        if (dead != null && dead.whole() && redriven.add(key)) {
          Header[] headers = DeadLetter.redriveHeaders(letters, i);
          offer(
              () -> {
                kafka()
                    .log(plan.redrivePartition())
                    .append(
                        world.millis(), key.getBytes(UTF_8), dead.pendingRecord().value(), headers);
                redrivesWritten++;
              });
        }
      }
    }
  }

  public boolean inputEnded() {
    return site.closing().begun;
  }

  /** Returns a partition's committed records. */
  public static InputBatch committed(ModelLog log) {
    InputBatch batch = log.fetch(0, Integer.MAX_VALUE);
    return batch != null
        ? batch
        : new InputBatch(log.partition(), List.of(), Position.at(0), false);
  }

  /** Returns a task's committed state, rebuilt from its changelog. Changes to it go nowhere. */
  public TaskState committedState(TaskId task) {
    Plan plan = site.plan();
    Deployment deployment = deployment();
    Changes changes = new Changes(1);
    committed(site.kafka().log(deployment.changelogOf(task))).addKeyedTo(changes);
    MemoryStore store = new MemoryStore(new MemoryStore.Files(), Hazards.NONE, () -> {});
    store.apply(changes, 0, new Checkpoint(Uuid.ZERO_UUID, 0, 0));
    return new TaskState(
        plan.codecs(),
        deployment.stateIds(),
        new StateCache(store, deployment.changelog(task.stage()).rules(), () -> {}),
        true);
  }

  private Deployment deployment() {
    if (readersDeployment == null) {
      Clients clients =
          site.kafka()
              .clients(new SimProcess(world, "reader"), Hazards.NONE, site.clientSettings());
      readersDeployment =
          new Deployment(
              site.plan(),
              clients,
              clients.controlLog(site.plan().controlTopic()),
              Integer.MAX_VALUE,
              "reader");
    }
    return readersDeployment;
  }

  /** Checks the group and the stores, after which nothing more can be run. Only with faults. */
  public void audit() {
    settle();
    Audit.run(site, hosts, command(process -> Hazards.NONE).registry().rescales());
  }

  public Duration elapsed() {
    return Duration.ofNanos(world.nanos());
  }

  /** Returns how many faults have struck. */
  public int faults() {
    return nemesis == null ? 0 : nemesis.faults();
  }

  public String trace() {
    return world.trace();
  }
}
