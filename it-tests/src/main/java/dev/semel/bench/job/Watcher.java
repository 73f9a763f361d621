package dev.semel.bench.job;

import dev.semel.bench.BenchException;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * What looks at an engine during one run.
 *
 * @param settings what the engine needs for that
 * @param stop ends it, and tells whether it saw anything
 */
public record Watcher(Map<String, String> settings, BooleanSupplier stop) implements AutoCloseable {
  static final Watcher NONE = new Watcher(Map.of(), () -> true);

  @Override
  public void close() throws BenchException {
    if (!stop.getAsBoolean()) {
      throw new BenchException("The engine did not answer those who watched it.");
    }
  }
}
