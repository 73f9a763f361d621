package dev.semel.bench;

import dev.semel.bench.input.PurchaseChanges;
import dev.semel.bench.job.AsyncJob;
import dev.semel.bench.job.AwkwardCopyJob;
import dev.semel.bench.job.CopyJob;
import dev.semel.bench.job.FailingLedgerJob;
import dev.semel.bench.job.Job;
import dev.semel.bench.job.JoinJob;
import dev.semel.bench.job.LargeAggregateJob;
import dev.semel.bench.job.LargeLedgerJob;
import dev.semel.bench.job.LargeStateJob;
import dev.semel.bench.job.LatencyJob;
import dev.semel.bench.job.LedgerJob;
import dev.semel.bench.job.NestedLedgerJob;
import dev.semel.bench.job.NexmarkJob;
import dev.semel.bench.job.PostgresJob;
import dev.semel.bench.job.RawCopyJob;
import dev.semel.bench.job.RecoveryJob;
import dev.semel.bench.job.ShuffledLedgerJob;
import dev.semel.bench.job.SmallAggregateJob;
import dev.semel.bench.job.SpillingAggregateJob;
import dev.semel.bench.job.TableJob;
import dev.semel.bench.job.TimersJob;
import dev.semel.bench.job.TpchJob;
import dev.semel.bench.job.Variant;
import dev.semel.bench.job.WatchedLedgerJob;
import dev.semel.bench.job.WindowJob;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The jobs that are run and reported together. */
public enum Suite {
  CORE,
  NEXMARK,
  LATENCY,
  CLUSTER,
  GROWTH,
  TABLES,
  POSTGRES,
  STATE;

  List<Job> jobs() {
    return switch (this) {
      case CORE ->
          List.of(
              new CopyJob(),
              new RawCopyJob(),
              new LedgerJob(),
              new NestedLedgerJob(),
              new ShuffledLedgerJob(),
              new LargeLedgerJob(),
              new FailingLedgerJob(),
              new WatchedLedgerJob(),
              new SmallAggregateJob(),
              new LargeAggregateJob(),
              new WindowJob(false),
              new WindowJob(true),
              new JoinJob(false),
              new JoinJob(true),
              new TimersJob(),
              new AsyncJob(),
              LatencyJob.light(),
              new RecoveryJob(RecoveryJob.Kind.KEPT),
              new RecoveryJob(RecoveryJob.Kind.ARCHIVED),
              new RecoveryJob(RecoveryJob.Kind.LOST),
              new RecoveryJob(RecoveryJob.Kind.STANDBY));
      // Those with one input are together, so that it is written once.
      case NEXMARK ->
          Stream.of(0, 1, 2, 5, 7, 11, 3, 8)
              .<Job>flatMap(
                  query ->
                      query <= 2
                          ? Stream.of(new NexmarkJob(query))
                          : Stream.of(new NexmarkJob(query), new NexmarkJob(query, true)))
              .toList();
      case LATENCY -> Stream.of(5, 25, 100, 200).<Job>map(LatencyJob::at).toList();
      case CLUSTER ->
          Stream.of(AwkwardCopyJob.Kind.values()).<Job>map(AwkwardCopyJob::new).toList();
      case TABLES -> tableJobs();
      case POSTGRES -> Stream.of(PostgresJob.Kind.values()).<Job>map(PostgresJob::new).toList();
      case STATE -> Stream.of(LargeStateJob.Kind.values()).<Job>map(LargeStateJob::new).toList();
      case GROWTH ->
          List.of(
              new SpillingAggregateJob(400_000),
              new SpillingAggregateJob(4_000_000),
              new Variant(new LedgerJob(), 4, 1),
              new Variant(new LedgerJob(), 4, 2),
              new Variant(new LedgerJob(), 64, 1),
              new Variant(new NexmarkJob(5), 4, 1),
              new Variant(new NexmarkJob(5), 4, 2),
              new Variant(new NexmarkJob(5), 64, 1));
    };
  }

  private static List<Job> tableJobs() {
    List<Job> jobs = new ArrayList<>();
    for (TableJob.Variation variation :
        List.of(TableJob.Variation.NONE, TableJob.Variation.SKEWED, TableJob.Variation.LARGE)) {
      Stream.of(PurchaseChanges.Query.values())
          .forEach(query -> jobs.add(new TableJob(query, variation)));
    }
    jobs.add(new TableJob(PurchaseChanges.Query.KEY_JOIN, TableJob.Variation.SHUFFLED));
    jobs.add(new TableJob(PurchaseChanges.Query.FOREIGN_KEY, TableJob.Variation.ONCE));
    jobs.add(new TpchJob());
    return jobs;
  }

  public Job job(String name) {
    for (Job job : jobs()) {
      if (job.name().equals(name)) {
        return job;
      }
    }
    throw new IllegalArgumentException(
        "There is no job named %s. Choose from %s."
            .formatted(name, jobs().stream().map(Job::name).toList()));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
