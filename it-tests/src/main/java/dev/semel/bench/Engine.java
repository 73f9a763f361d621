package dev.semel.bench;

import java.util.Locale;
import java.util.function.Consumer;

/** What runs a job. */
enum Engine {
  SEMEL,
  KAFKA_STREAMS,
  /** A hand-written transactional loop, which can only copy. */
  LOOP;

  /** Starts the job in this JVM. Closing the result stops it. */
  AutoCloseable start(Launch launch, Consumer<Throwable> onFailure) {
    Job job = launch.suite().job(launch.job());
    return switch (this) {
      case SEMEL -> SemelEngine.start(job, launch, onFailure);
      case KAFKA_STREAMS -> StreamsEngine.start(job, launch, onFailure);
      case LOOP -> LoopEngine.start(launch, onFailure);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
