package dev.semel.bench.job;

import dev.semel.bench.BenchException;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * What looks at an engine, or serves it, during one run.
 *
 * @param settings what the engine needs for that
 * @param jvmOptions likewise
 * @param stop ends it, and tells whether it saw anything
 */
public record Watcher(Map<String, String> settings, List<String> jvmOptions, BooleanSupplier stop)
    implements AutoCloseable {
  Watcher(Map<String, String> settings, BooleanSupplier stop) {
    this(settings, List.of(), stop);
  }

  static final Watcher NONE = new Watcher(Map.of(), () -> true);

  @Override
  public void close() throws BenchException {
    if (!stop.getAsBoolean()) {
      throw new BenchException("The engine did not answer those who watched it.");
    }
  }
}
