package dev.semel.bench;

import java.util.List;
import java.util.Locale;

/** The jobs that are run and reported together. */
enum Suite {
  CORE;

  List<Job> jobs() {
    return switch (this) {
      case CORE ->
          List.of(
              new CopyJob(),
              new LedgerJob(),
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
              new LatencyJob(),
              new RecoveryJob(RecoveryJob.Kind.KEPT),
              new RecoveryJob(RecoveryJob.Kind.LOST),
              new RecoveryJob(RecoveryJob.Kind.STANDBY));
    };
  }

  Job job(String name) {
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
