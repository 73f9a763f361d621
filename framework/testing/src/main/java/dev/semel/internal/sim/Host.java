package dev.semel.internal.sim;

import dev.semel.BadRecordException;
import dev.semel.internal.instance.InstanceLoops;
import dev.semel.internal.instance.Platform;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.operator.Tracing;
import dev.semel.internal.outbox.Databases;
import dev.semel.internal.settings.MemoryBudget;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.sim.world.SimProcess;
import dev.semel.internal.sim.world.World;
import dev.semel.internal.store.Stores;
import java.time.Duration;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A machine with a disk, on which one instance at a time runs. */
final class Host {
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration STOP_CHECK = Duration.ofMillis(10);

  private final Site site;
  private final World world;
  private final String name;
  private final int workerCount;
  private final BiFunction<Host, SimProcess, Hazards> hazardsOf;
  private Disk disk = new Disk();
  private String instanceId;
  private @Nullable SimProcess process;
  private @Nullable InstanceLoops loops;
  private @Nullable Stores stores;
  private boolean stopping;
  private boolean loopsEnded;
  private int starts;

  Host(Site site, String name, int workerCount, BiFunction<Host, SimProcess, Hazards> hazardsOf) {
    this.site = site;
    this.world = site.world();
    this.name = name;
    this.instanceId = name;
    this.workerCount = workerCount;
    this.hazardsOf = hazardsOf;
  }

  /** Returns the process, unless there is none. */
  @Nullable SimProcess process() {
    return process;
  }

  /** Starts an instance, unless one runs. One that cannot reach Kafka is started again. */
  void start() {
    if (process != null || site.closing().done || site.release().stopped) {
      return;
    }
    String run = name + "." + ++starts;
    SimProcess started = new SimProcess(world, name);

    process = started;
    loops = null;
    stopping = false;
    loopsEnded = false;
    world.note(name + " starts as " + instanceId);
    try {
      InstanceLoops own = connect(started, run);
      loops = own;
      own.start();
      if (stopping) {
        own.drain(world.nanos());
      }
    } catch (SimProcess.Killed e) {
      // Whoever killed it sees to the restart.
    } catch (KafkaFault e) {
      kill();
      world.after(STOP_CHECK, this::start);
    } catch (RuntimeException e) {
      kill();
      // A host that was on its way up as the others finished is refused, as it should be.
      if (!site.closing().done) {
        site.onFailure().accept(e);
      }
    }
  }

  private InstanceLoops connect(SimProcess started, String run) {
    Hazards hazards = hazardsOf.apply(this, started);
    Clients clients = site.kafka().clients(started, hazards, site.clientSettings());
    MemoryBudget budget = new MemoryBudget(site.budgetBytes(), workerCount, Long.MAX_VALUE);
    Stores mounted = disk.mount(hazards, budget.packedBytes());
    stores = mounted;
    return new InstanceLoops(
        site.plan(),
        site.settings(),
        site.clientSettings(),
        site.closing().begun,
        false,
        new Platform(
            instanceId,
            run,
            clients,
            clients.controlLog(site.plan().controlTopic()),
            mounted,
            null,
            started,
            budget,
            site.plan().codecs().decodingInEachEpoch(),
            new Databases(sink -> site.database().connect(sink, hazards)),
            Tracing.NONE),
        this::fail,
        () -> {
          site.closing().done = true;
          stop(() -> {});
        });
  }

  private void fail(Throwable failure) {
    if (loopsEnded) {
      return; // What loops throw as they are ended is a result of that.
    }
    if (failure instanceof BadRecordException) {
      stop(() -> {});
    } else {
      kill();
    }
    site.onFailure().accept(failure);
  }

  /** Returns how often its latest instance has looked for an entry of its state. */
  long stateLookups() {
    return loops == null
        ? 0
        : loops.context().metrics().cacheHits.sum() + loops.context().metrics().cacheMisses.sum();
  }

  /** Returns whether an instance runs here, unhindered. */
  boolean healthy() {
    return process != null && !stopping && !process.frozen() && !process.deaf();
  }

  void kill() {
    if (process != null) {
      process.kill();
      process = null;
      stores = null;
      disk.crash(world);
    }
  }

  /**
   * Commits and leaves the group, as on SIGTERM, and runs {@code then} once the process is gone.
   */
  void stop(Runnable then) {
    SimProcess ending = process;
    if (ending != null && !stopping) {
      stopping = true;
      long deadline = world.nanos() + DRAIN_TIMEOUT.toNanos();
      if (loops != null) {
        loops.drain(deadline);
      }
      awaitStop(ending, deadline, then);
    }
  }

  private void awaitStop(SimProcess ending, long deadlineNanos, Runnable then) {
    if (!ending.alive()) {
      then.run();
    } else if (world.nanos() > deadlineNanos
        || loops == null
        || loops.workers().stream().allMatch(worker -> worker.awaitDrained(0))) {
      loopsEnded = true;
      if (loops != null) {
        loops.end();
      }
      world.after(
          STOP_CHECK,
          () -> {
            if (ending.alive()) {
              halt();
            }
            then.run();
          });
    } else {
      world.after(STOP_CHECK, () -> awaitStop(ending, deadlineNanos, then));
    }
  }

  /** Has the stores write all that they hold, and ends the process there and then. */
  Disk halt() {
    if (stores != null) {
      stores.close();
    }
    kill();
    return disk;
  }

  /** Only while no process runs. The identity goes with the disk, unless it is configured. */
  void loseDisk(boolean identityToo) {
    disk = new Disk();
    if (identityToo) {
      instanceId = name + starts;
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
