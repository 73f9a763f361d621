package dev.semel.internal.sim;

import dev.semel.internal.control.Rescales;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.sim.kafka.ModelLog;
import dev.semel.internal.sim.world.World;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.Store;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Checks, once the faults have ended, what the output does not show: that the group comes to rest,
 * that every task has its standbys, and that no store differs from its changelog. It ends all
 * processes.
 */
final class Audit {
  private static final Duration TIME_TO_REST = Duration.ofMinutes(2);
  private static final Duration REST = Duration.ofSeconds(3);
  private static final byte[] FIRST_KEY = {0, 1};
  private static final byte[] PAST_KEYS = {-1, -1};

  private Audit() {}

  /** Brings all hosts back, and waits until the group has not changed for a while. */
  static void awaitRest(Site site, List<Host> hosts) {
    World world = site.world();
    long deadline = world.nanos() + TIME_TO_REST.toNanos();
    int generation;
    boolean healthy;
    do {
      if (world.nanos() > deadline) {
        throw new AssertionError("The group does not come to rest.");
      }
      List.copyOf(hosts).forEach(Host::start);
      healthy = hosts.stream().allMatch(Host::healthy);
      generation = site.kafka().restingGeneration();
      world.run(REST);
    } while (!healthy || generation < 0 || generation != site.kafka().restingGeneration());
  }

  static void run(Site site, List<Host> hosts, Rescales rescales) {
    awaitRest(site, hosts);
    site.world()
        .run(Duration.ofSeconds(9)); // With the rest, longer than a failed standby is left alone.
    List<Disk> disks = hosts.stream().map(Host::halt).toList();
    // Under the consumer protocol they are a forecast, which takes all instances to be alike.
    int standbys = site.clientSettings().classicProtocol() ? site.settings().standbyReplicas() : 0;
    for (Stage stage : site.plan().stages()) {
      for (ModelLog log :
          site.kafka().logs(rescales.changelogOf(site.plan().pipeline(), stage.name()))) {
        TaskId task = new TaskId(stage.name(), log.partition().partition());
        long level = disks.stream().filter(disk -> isLevel(disk.inspect(task), log)).count();
        if (level < Math.min(hosts.size(), 1 + standbys)) {
          throw new AssertionError("Only " + level + " stores of the task " + task + " are level.");
        }
      }
    }
  }

  /** Throws if the store claims to be level, and holds anything else than its changelog. */
  private static boolean isLevel(@Nullable Store store, ModelLog log) {
    Checkpoint checkpoint = store == null ? null : store.checkpoint();
    if (store == null || checkpoint == null || checkpoint.nextOffset() < log.endOfLastCommitted()) {
      return false;
    }
    Changes logged = new Changes(1);
    Simulator.committed(log).addKeyedTo(logged);
    Map<Bytes, Bytes> wanted = contents(logged);
    Map<Bytes, Bytes> stored = contents(store.scan(FIRST_KEY, PAST_KEYS, Integer.MAX_VALUE));
    if (!wanted.equals(stored)) {
      Map<Bytes, Bytes> extra = new HashMap<>(stored);
      extra.entrySet().removeAll(wanted.entrySet());
      wanted.entrySet().removeAll(stored.entrySet());
      throw new AssertionError(
          "A store at %s differs from its changelog, %s. It lacks %s, and has %s."
              .formatted(checkpoint, log.partition(), wanted, extra));
    }
    return true;
  }

  private static Map<Bytes, Bytes> contents(Changes changes) {
    Map<Bytes, Bytes> contents = new HashMap<>();
    for (int i = 0; i < changes.size(); i++) {
      byte[] value = changes.value(i);
      contents.compute(
          Bytes.wrap(changes.key(i)), (key, old) -> value == null ? null : Bytes.wrap(value));
    }
    return contents;
  }
}
