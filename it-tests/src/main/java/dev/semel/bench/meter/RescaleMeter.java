package dev.semel.bench.meter;

import dev.semel.Pipeline;
import dev.semel.SemelException;
import dev.semel.bench.BenchException;
import dev.semel.bench.engine.Tuning;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Workload;
import dev.semel.bench.job.Job;
import dev.semel.bench.job.PaymentJob;
import dev.semel.bench.report.Figure;
import dev.semel.bench.report.Outcome;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.rescale.Deployed;
import dev.semel.internal.rescale.Rescale;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.store.RocksStores;
import java.io.IOException;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Creates every key, stops Semel, triples the input's partitions, and times the rescale, which runs
 * in the driver. It then times the start until further records are committed, and checks all
 * output.
 */
public final class RescaleMeter implements Meter {
  private static final int FURTHER_RECORDS = 100_000;
  private static final long SCRATCH_MEMORY_BYTES = 256 << 20;

  private final PaymentJob job;
  private final Input input;
  private final Workload workload;

  public RescaleMeter(PaymentJob job, int keys) {
    this.job = job;
    this.input = new Input(keys + FURTHER_RECORDS, keys);
    this.workload = job.on(input);
  }

  @Override
  public Workload workload() {
    return workload;
  }

  @Override
  public void measure(Run run) throws BenchException, IOException, InterruptedException {
    RecoveryMeter.createKeys(run, input);
    run.stop();
    int tasks = 3 * job.partitions();
    run.broker().grow(Job.INPUT, tasks);

    long begunNanos = System.nanoTime();
    rescale(run, tasks);
    double seconds = (System.nanoTime() - begunNanos) / 1e9;

    try (Feeder feeder = new Feeder(run.broker(), input, Tuning.PRODUCER)) {
      IntStream.range(input.accounts(), input.records()).forEach(feeder::send);
    }
    long startedNanos = System.nanoTime();
    run.restart(/* keepDisk= */ true);
    run.awaitCommittedAfterRestore(input.records());
    double restoring = (System.nanoTime() - startedNanos) / 1e9;
    run.report(
        Map.of(
            Figure.RESCALE_SECONDS,
            seconds,
            Figure.MEASURED_SECONDS,
            seconds + restoring,
            Figure.RECORDS_PER_SECOND,
            input.accounts() / (seconds + restoring),
            Figure.RECOVERY_SECONDS,
            restoring));
    run.stop();
    try (var reader = run.broker().reader(Job.OUTPUT)) {
      run.checkToEnd(reader);
    }
  }

  private void rescale(Run run, int tasks) throws BenchException {
    Pipeline pipeline = Pipeline.named(run.group());
    job.describe(pipeline);
    Settings settings = Settings.of(Map.of("bootstrap.servers", run.broker().addressForEngines()));
    try (Connection connection = Connection.open(settings, run.group());
        RocksStores disk =
            new RocksStores(run.launch().directory().resolve("rescale"), SCRATCH_MEMORY_BYTES, 0)) {
      new Rescale(PlanAccess.planOf(pipeline), null, tasks, Deployed.through(connection))
          .execute(disk, line -> {});
    } catch (SemelException e) {
      throw new BenchException("The rescale has failed: " + e.getMessage(), e);
    }
  }

  @Override
  public double score(Outcome outcome) {
    return -outcome.get(Figure.RESCALE_SECONDS);
  }
}
