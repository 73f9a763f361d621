package dev.semel.chaos.rig;

import dev.semel.chaos.cluster.Cluster;
import dev.semel.chaos.proxy.Delay;
import dev.semel.chaos.proxy.Proxy;
import dev.semel.chaos.proxy.Step;
import dev.semel.chaos.proxy.Trap;
import dev.semel.harness.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/**
 * Strikes one to three workers and their brokers with one fault after another. Half of the faults
 * land in the recovery from the one before; after the others the pipeline must make progress. The
 * seed fixes the order of the kinds, but not the timing, nor who is first to reach a step.
 */
public final class RandomFaults {
  private static final List<String> NAMES = List.of("a", "b", "c");
  private static final List<Step> STEPS = List.of(Step.OFFSETS, Step.RECORDS, Step.COMMIT);

  private static final String STANDBYS = "num.standby.replicas";

  private final Rig rig;
  private final Cluster cluster;
  private final Proxy proxy;
  private final Random random;
  private final Map<Fault, Integer> struck = new EnumMap<>(Fault.class);

  /** Starts the flow and two workers. */
  public RandomFaults(Rig rig, long seed) {
    this.rig = rig;
    this.cluster = rig.cluster();
    this.proxy = cluster.proxy();
    this.random = new Random(seed);
    rig.set("transaction.timeout.ms", 10_000);
    // When this one loses its disk, it comes back as a stranger.
    rig.worker("b").withIdentityFromDisk();
    rig.worker("a").set(STANDBYS, 1);
    rig.run("a", "b");
  }

  /** Returns every kind of fault once. */
  public static List<Fault> shuffled(Random random) {
    List<Fault> deck = new ArrayList<>(List.of(Fault.values()));
    Collections.shuffle(deck, random);
    return deck;
  }

  public Map<Fault, Integer> struck() {
    return struck;
  }

  public void strike(Fault fault) {
    rig.note("FAULT " + fault);
    switch (fault) {
      case KILL -> restart(pick(rig.running()), worker -> {});
      case KILL_IN_COMMIT -> killInCommit();
      case FREEZE -> freeze();
      case TERMINATE -> start(terminate(workerAtWork()));
      case LOSE_STORE -> restart(workerAtWork(), worker -> worker.disk().lose());
      case CORRUPT_STORE -> corruptStore();
      case SCALE -> scale();
      case KILL_LEADER -> killBroker(Step.RECORDS, Trap::broker);
      case KILL_GROUP_COORDINATOR -> killBroker(pick(STEPS), trap -> rig.group().coordinator());
      case KILL_TRANSACTION_COORDINATOR -> killBroker(Step.COMMIT, Trap::broker);
      case RESTART_BROKER -> restartBroker();
      case QUOTA -> throttle();
      case DELAY_REPLIES -> delayReplies();
      case CUT_CONNECTIONS -> cutConnections();
      case DROP_REPLY -> dropReply();
    }
    struck.merge(fault, 1, Integer::sum);
    if (random.nextBoolean()) {
      rig.awaitProgress();
      proxy.reset();
    } else {
      pause(1_500);
    }
  }

  private void restart(Worker worker, Consumer<Worker> meanwhile) {
    worker.kill();
    meanwhile.accept(worker);
    start(worker);
  }

  private void start(Worker worker) {
    worker.set(STANDBYS, random.nextInt(2)).start();
  }

  private void killInCommit() {
    Trap trap = holdAround(pick(STEPS));
    restart(rig.worker(trap.worker()), worker -> {});
    // Its last request may arrive while its successor starts.
    pause(4_000);
    releaseOrCut(trap);
  }

  private void freeze() {
    Trap trap = holdAround(pick(STEPS));
    Worker worker = rig.worker(trap.worker());
    worker.freeze();
    rig.await(
        "the end of the session of " + worker.name(),
        () ->
            rig.group().members().stream().noneMatch(m -> m.clientId().startsWith(worker.name())));
    pause(2_000);
    worker.thaw();
    trap.release();
  }

  /** Its last commit may fail for an earlier fault, so either status will do. */
  private Worker terminate(Worker worker) {
    int status = worker.terminate();
    String outcome = status == 0 ? "is committed" : "is not known to be committed";
    if (worker.timesLogged("last work " + outcome) == 0) {
      throw new AssertionError(worker.name() + " exited with " + status + ":\n" + worker.log());
    }
    return worker;
  }

  /** After a clean stop, since only then is a young store sure to have tables. */
  private void corruptStore() {
    Worker worker = terminate(workerAtWork());
    Disk disk = worker.disk();
    int files = random.nextBoolean() ? disk.corruptTables() : disk.corruptManifests();
    if (files == 0) {
      throw new AssertionError(worker.name() + " has committed, but has no files to corrupt.");
    }
    start(worker);
  }

  private void scale() {
    int running = rig.running().size();
    if (running == NAMES.size() || (running > 1 && random.nextBoolean())) {
      Worker leaving = workerAtWork();
      if (random.nextBoolean()) {
        terminate(leaving);
      } else {
        leaving.kill();
      }
    } else {
      start(pick(NAMES.stream().map(rig::worker).filter(worker -> !worker.alive()).toList()));
    }
  }

  private void killBroker(Step step, ToIntFunction<Trap> choice) {
    cluster.heal();
    Trap trap = holdAround(step);
    int broker = choice.applyAsInt(trap);
    rig.note("kill -9 broker " + broker);
    cluster.kill(broker);
    releaseOrCut(trap);
    cluster.awaitGone(broker);
    cluster.start(broker);
  }

  /** One step of a rolling restart. */
  private void restartBroker() {
    cluster.heal();
    int broker = 1 + random.nextInt(3);
    rig.note("SIGTERM broker " + broker);
    cluster.stop(broker);
    cluster.start(broker);
  }

  /** A quota far below the flow, which the workers have just used up. */
  private void throttle() {
    workerAtWork();
    List<String> clients = rig.group().members().stream().map(m -> m.clientId()).toList();
    cluster.setQuota(clients, 100.0 + random.nextInt(2_000));
    pause(8_000);
    cluster.setQuota(clients, null);
  }

  private void delayReplies() {
    Duration late = Duration.ofMillis(100 + random.nextInt(900));
    Delay delay = proxy.delay(workerAtWork().name(), Step.ANY, late);
    rig.await("late replies", () -> delay.replies() >= 10);
    pause(3_000);
    delay.end();
  }

  private void cutConnections() {
    Worker worker = workerAtWork();
    for (int i = 0; i < 4; i++) {
      rig.await("a cut of " + worker.name(), () -> proxy.cut(worker.name()) > 0);
      pause(600);
    }
  }

  /** For up to twelve seconds, which is sometimes longer than the worker's call waits. */
  private void dropReply() {
    Trap trap = proxy.trapAny(pick(STEPS));
    trap.deliver();
    pause(random.nextBoolean() ? 1_000 : 12_000);
    trap.cut();
  }

  /** Holds a worker just before or just after the broker has acted on a step. */
  private Trap holdAround(Step step) {
    Trap trap = proxy.trapAny(step).await();
    boolean after = random.nextBoolean();
    rig.note("holding " + trap.worker() + (after ? " after its " : " before its ") + step);
    if (after) {
      trap.deliver();
    }
    return trap;
  }

  /** Returns a worker that has just committed records. */
  private Worker workerAtWork() {
    Trap trap = proxy.trapAny(Step.COMMIT);
    trap.deliver();
    trap.release();
    return rig.worker(trap.worker());
  }

  private void releaseOrCut(Trap trap) {
    if (random.nextBoolean()) {
      trap.release();
    } else {
      trap.cut();
    }
  }

  private void pause(int maxMillis) {
    Wait.sleep(Duration.ofMillis(random.nextInt(maxMillis)));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
