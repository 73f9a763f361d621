package dev.semel.bench.engine;

import dev.semel.bench.job.Job;
import dev.semel.bench.job.PostgresJob;
import dev.semel.bench.job.RawCopyJob;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** What runs a job. */
public enum Engine {
  SEMEL,
  /** Another build of Semel, such as a release. */
  BASELINE,
  KAFKA_STREAMS,
  FLINK,
  /**
   * A hand-written loop, which can only copy, or write to a database. For raw bytes it has no
   * transactions either.
   */
  LOOP;

  public static final List<Engine> RIVALS = List.of(KAFKA_STREAMS, FLINK, SEMEL);

  /** Starts the job in this JVM. Closing the result stops it. */
  AutoCloseable start(Launch launch, Consumer<Throwable> onFailure) {
    Job job = launch.suite().job(launch.job());
    return switch (this) {
      case SEMEL, BASELINE -> SemelEngine.start(job, launch, onFailure);
      case KAFKA_STREAMS -> StreamsEngine.start(job, launch, onFailure);
      case LOOP ->
          job instanceof PostgresJob sink
              ? JdbcEngine.start(sink, launch, onFailure)
              : job instanceof RawCopyJob
                  ? LoopEngine.bare(launch, onFailure)
                  : LoopEngine.transactional(launch, onFailure);
      case FLINK -> throw new IllegalStateException("Flink has a main class of its own.");
    };
  }

  /** Returns the name of the setting for its threads, workers or parallel tasks. */
  public String threadsSetting() {
    return switch (this) {
      case SEMEL, BASELINE -> "num.workers";
      case KAFKA_STREAMS -> "num.stream.threads";
      case FLINK -> "parallelism.default";
      case LOOP -> "";
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
