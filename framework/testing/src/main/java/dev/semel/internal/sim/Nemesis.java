package dev.semel.internal.sim;

import dev.semel.internal.sim.kafka.Bandwidth;
import dev.semel.internal.sim.kafka.ModelKafka;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.sim.world.SimProcess;
import dev.semel.internal.sim.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes things go wrong, in storms of a few faults each. Most strike where a process meets Kafka,
 * since that is where the protocol's steps are; the rest strike at any time. Every fault passes: a
 * host that goes down comes back.
 */
final class Nemesis {
  private static final int MAX_HOSTS = 4;
  private static final int MAX_FAULTS_PER_STORM = 12;

  /** These take so few calls that rare faults would mostly miss them all. */
  private static final int FEW_RECORDS = 20;

  /** A slow cluster matters only while input comes, so some storms begin with one. */
  private static final double SLOW_STORM_CHANCE = 0.1;

  /** A worker stops at the fourth damaged store of a task. */
  private static final int MAX_DAMAGED_STORES = 2;

  /** Past the session and transaction timeouts. */
  private static final Duration LONGEST_PAUSE = ModelKafka.SESSION_TIMEOUT.multipliedBy(4);

  /** Past the time for which a changelog keeps its tombstones. */
  private static final Duration LONGEST_ABSENCE = ModelKafka.TOMBSTONE_RETENTION.multipliedBy(3);

  private static final Duration LONGEST_CALM = Duration.ofSeconds(3);

  /** The scenarios' epochs are a few kilobytes, so some of these outlast a transaction. */
  private static final List<Integer> SLOW_BYTES_PER_SECOND = List.of(50, 500, 5_000);

  private final Site site;
  private final World world;
  private final List<Host> hosts = new ArrayList<>();
  private int faultsLeft;
  private double faultChance;
  private int damagedStores;
  private int faults;

  Nemesis(Site site) {
    this.site = site;
    this.world = site.world();
    for (int count = 1 + world.below(3); count > 0; count--) {
      addHost();
    }
    world.after(world.upTo(LONGEST_CALM), this::strikeAtRandom);
  }

  void beginStorm(int records) {
    faultsLeft = 1 + world.below(MAX_FAULTS_PER_STORM);
    if (world.chance(SLOW_STORM_CHANCE)) {
      slowDown(hosts.get(0));
    }
    faultChance = world.oneOf(List.of(0.002, 0.005, 0.02, 0.1));
    if (records < FEW_RECORDS) {
      faultChance = Math.max(faultChance, 0.05);
    }
  }

  void endStorm() {
    faultsLeft = 0;
  }

  List<Host> hosts() {
    return hosts;
  }

  int faults() {
    return faults;
  }

  private void addHost() {
    Host host =
        new Host(
            site, String.valueOf((char) ('A' + hosts.size())), 1 + world.below(2), this::hazards);
    hosts.add(host);
    world.after(world.upTo(Duration.ofMillis(500)), host::start);
  }

  private Hazards hazards(Host host, SimProcess process) {
    return new Hazards() {
      @Override
      public void pass(String place) {
        if (process.alive() && due(faultChance)) {
          int kind = world.below(4);
          if (kind == 0) {
            Duration time = world.upTo(LONGEST_PAUSE);
            note(host, "has a thread stall for " + time.toMillis() + " ms " + place);
            process.stall(time);
          } else if (kind == 1) {
            freeze(host, process, place);
          } else if (kind == 2) {
            // The thread then acts on what it knew, as a member that has been evicted unawares.
            Duration time = world.upTo(LONGEST_PAUSE);
            note(
                host,
                "has a thread stall for "
                    + time.toMillis()
                    + " ms "
                    + place
                    + ", and is cut off from its group for longer");
            process.deafen(time.plus(ModelKafka.SESSION_TIMEOUT));
            process.stall(time);
          } else {
            kill(host, place);
          }
        }
        process.proceed();
      }

      @Override
      public boolean fails(String failure) {
        boolean damage = failure.equals(MemoryStore.DAMAGE);
        if ((damage && damagedStores == MAX_DAMAGED_STORES) || !due(faultChance / 3)) {
          return false;
        }
        damagedStores += damage ? 1 : 0;
        note(host, "finds that " + failure);
        return true;
      }
    };
  }

  private void strikeAtRandom() {
    site.kafka().compact(site.plan().outputs());
    Host host = world.oneOf(hosts);
    SimProcess process = host.process();
    if (process != null && due(0.1)) {
      switch (world.below(6)) {
        case 0 -> kill(host, "out of the blue");
        case 1 -> freeze(host, process, "out of the blue");
        case 2 -> {
          note(host, "gets SIGTERM");
          host.stop(() -> restartLater(host));
        }
        case 3 -> {
          Duration time = world.upTo(LONGEST_PAUSE);
          note(host, "is cut off from its group for " + time.toMillis() + " ms");
          process.deafen(time);
        }
        case 4 -> slowDown(host);
        default -> {
          if (hosts.size() < MAX_HOSTS) {
            addHost();
          }
        }
      }
    }
    world.after(world.upTo(LONGEST_CALM), this::strikeAtRandom);
  }

  /** Strikes all hosts; {@code host} is only the one that the trace names. */
  private void slowDown(Host host) {
    Bandwidth bandwidth = site.kafka().bandwidth;
    int rate = world.oneOf(SLOW_BYTES_PER_SECOND);
    Duration time = world.upTo(LONGEST_ABSENCE);
    String span = " of " + rate + " bytes a second for " + time.toMillis() + " ms";
    if (world.chance(0.5)) {
      note(host, "and the others get a quota" + span);
      bandwidth.setQuota(rate);
      world.after(time, () -> bandwidth.setQuota(Bandwidth.UNLIMITED));
    } else {
      note(host, "and the others get a link" + span);
      bandwidth.setLink(rate, world.upTo(ModelKafka.SESSION_TIMEOUT));
      world.after(time, () -> bandwidth.setLink(Bandwidth.UNLIMITED, Duration.ZERO));
    }
  }

  private void freeze(Host host, SimProcess process, String place) {
    Duration time = world.upTo(world.chance(0.2) ? LONGEST_ABSENCE : LONGEST_PAUSE);
    note(host, "freezes for " + time.toMillis() + " ms " + place);
    process.freeze(time);
  }

  private void kill(Host host, String place) {
    boolean diskToo = world.chance(0.25);
    note(host, "is killed " + place + (diskToo ? ", and loses its disk" : ""));
    host.kill();
    if (diskToo) {
      host.loseDisk(world.chance(0.5));
    }
    restartLater(host);
  }

  private void restartLater(Host host) {
    world.after(world.upTo(world.chance(0.5) ? LONGEST_ABSENCE : LONGEST_PAUSE), host::start);
  }

  private boolean due(double chance) {
    if (faultsLeft == 0 || !world.chance(chance)) {
      return false;
    }
    faultsLeft--;
    return true;
  }

  private void note(Host host, String event) {
    faults++;
    world.note("FAULT: " + host + " " + event);
  }
}
