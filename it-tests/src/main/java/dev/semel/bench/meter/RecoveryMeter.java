package dev.semel.bench.meter;

import dev.semel.bench.BenchException;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.engine.Tuning;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Workload;
import dev.semel.bench.job.Job;
import dev.semel.bench.job.PaymentJob;
import dev.semel.bench.job.RecoveryJob;
import dev.semel.bench.report.Figure;
import dev.semel.bench.report.Outcome;
import dev.semel.internal.plan.Names;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Creates every key, keeps up a steady load, kills the engine, and times it until a {@code
 * read_committed} reader has new output on every partition. The load goes on meanwhile.
 */
public final class RecoveryMeter implements Meter {

  private static final long LOOK_MILLIS = 20;

  private final RecoveryJob.Kind kind;
  private final Input input;
  private final Workload workload;
  private final int recordsPerSecond;
  private final int steadySeconds;
  private final Duration patience;

  /** {@code patience} is how long the recovery may take. */
  public RecoveryMeter(
      PaymentJob job,
      RecoveryJob.Kind kind,
      int keys,
      int recordsPerSecond,
      int steadySeconds,
      Duration patience) {
    this.kind = kind;
    this.patience = patience;
    this.input =
        new Input(keys + (2 * steadySeconds + (int) patience.toSeconds()) * recordsPerSecond, keys);
    this.workload = job.on(input);
    this.recordsPerSecond = recordsPerSecond;
    this.steadySeconds = steadySeconds;
  }

  @Override
  public Workload workload() {
    return workload;
  }

  @Override
  public void measure(Run run) throws BenchException, IOException, InterruptedException {
    if (kind == RecoveryJob.Kind.STANDBY) {
      run.startPeer("second");
      await(run, "share their tasks", () -> run.instancesWithTasks() == 2);
    } else if (kind == RecoveryJob.Kind.ARCHIVED) {
      run.beginTraining();
    }
    createKeys(run, input);
    if (kind == RecoveryJob.Kind.ARCHIVED) {
      run.endTraining();
    }
    boolean snapshots = kind == RecoveryJob.Kind.SNAPSHOT && run.launch().engine() == Engine.SEMEL;
    SteadyLoad load;
    try (Feeder feeder = new Feeder(run.broker(), input, SteadyLoad.SENDER);
        var reader = run.broker().reader(Job.OUTPUT)) {
      load = new SteadyLoad(feeder, input.accounts(), input.records(), recordsPerSecond);
      try (load) {
        reader.endOffsets(reader.assignment()); // Connects it now, outside the measured time.
        if (snapshots) {
          awaitSnapshotsOfAnAverageAge(run);
        } else {
          Thread.sleep(1_000L * steadySeconds);
        }
        recover(run, reader);
        if (snapshots) {
          SnapshotWatch.checkUsed(run, reader.assignment().size());
        }
      }
    }
    run.limitInputTo(index -> index < load.sent());
    run.awaitCommitted(load.sent());
    run.stop();
    try (var reader = run.broker().reader(Job.OUTPUT)) {
      run.checkToEnd(reader);
    }
  }

  /** The changelog has then gained what half an interval brings. */
  private void awaitSnapshotsOfAnAverageAge(Run run) throws BenchException, InterruptedException {
    await(run, "take snapshots", () -> SnapshotWatch.offsetsCovered(run) >= input.accounts());
    SnapshotWatch.measureCpu(run);
    long tail = recordsPerSecond * SnapshotWatch.INTERVAL.toSeconds() / 2;
    await(run, "go on", () -> changelogEnd(run) - SnapshotWatch.offsetsCovered(run) >= tail);
  }

  private static long changelogEnd(Run run) throws BenchException, InterruptedException {
    return run.broker().endOffsets(Names.changelogTopic(run.group(), Job.INPUT)).values().stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  /** Sends the first record of each key, and waits until all are committed. */
  static void createKeys(Run run, Input input) throws BenchException, InterruptedException {
    long begunNanos = System.nanoTime();
    try (Feeder feeder = new Feeder(run.broker(), input, Tuning.PRODUCER)) {
      for (int index = 0; index < input.accounts(); index++) {
        feeder.send(index);
      }
    }
    run.awaitCommitted(input.accounts());
    run.report(Map.of(Figure.LOAD_SECONDS, (System.nanoTime() - begunNanos) / 1e9));
  }

  private void recover(Run run, KafkaConsumer<String, String> reader)
      throws BenchException, IOException, InterruptedException {
    long killedNanos = System.nanoTime();
    run.kill();
    // A commit follows its records, so all that the dead process commits lies before these.
    run.broker().endOffsets(Job.OUTPUT).forEach(reader::seek);
    long noticedNanos = killedNanos;
    if (kind == RecoveryJob.Kind.STANDBY) {
      run.promotePeer();
      // The last moment at which the group is known not to have noticed, so as not to flatter.
      for (long asked = killedNanos; run.hasMember("first"); asked = System.nanoTime()) {
        noticedNanos = asked;
        pause(run, killedNanos, "drop the dead member");
      }
    } else {
      run.restart(
          /* keepDisk= */ kind != RecoveryJob.Kind.LOST && kind != RecoveryJob.Kind.SNAPSHOT);
    }
    Duration cpuBefore = kind == RecoveryJob.Kind.STANDBY ? run.engineCpu() : Duration.ZERO;
    Set<TopicPartition> silent = new HashSet<>(reader.assignment());
    while (!silent.isEmpty()) {
      Set<TopicPartition> heard = reader.poll(Duration.ofMillis(LOOK_MILLIS)).partitions();
      if (!heard.isEmpty() && silent.equals(reader.assignment())) {
        run.report(Map.of(Figure.FIRST_OUTPUT_SECONDS, (System.nanoTime() - killedNanos) / 1e9));
      }
      silent.removeAll(heard);
      checkTime(run, killedNanos, "write to " + silent);
    }
    long resumedNanos = System.nanoTime();
    double seconds = (resumedNanos - killedNanos) / 1e9;
    if (kind == RecoveryJob.Kind.STANDBY) {
      run.report(Map.of(Figure.TAKEOVER_SECONDS, (resumedNanos - noticedNanos) / 1e9));
    }
    double cpuSeconds = run.engineCpu().minus(cpuBefore).toNanos() / 1e9;
    run.report(
        Map.of(
            Figure.RECOVERY_SECONDS,
            seconds,
            Figure.MEASURED_SECONDS,
            seconds,
            Figure.RECORDS_PER_SECOND,
            input.accounts() / seconds,
            Figure.RECORDS_PER_CPU_SECOND,
            input.accounts() / cpuSeconds));
  }

  private interface Condition {
    boolean holds() throws BenchException, InterruptedException;
  }

  private void await(Run run, String what, Condition condition)
      throws BenchException, InterruptedException {
    for (long begunNanos = System.nanoTime(); !condition.holds(); ) {
      pause(run, begunNanos, what);
    }
  }

  private void pause(Run run, long begunNanos, String what)
      throws BenchException, InterruptedException {
    checkTime(run, begunNanos, what);
    Thread.sleep(LOOK_MILLIS);
  }

  private void checkTime(Run run, long begunNanos, String what) throws BenchException {
    run.checkAlive();
    if (System.nanoTime() - begunNanos > patience.toNanos()) {
      throw new BenchException("The group did not " + what + " in time.");
    }
  }

  @Override
  public double score(Outcome outcome) {
    return -outcome.get(Figure.RECOVERY_SECONDS);
  }
}
