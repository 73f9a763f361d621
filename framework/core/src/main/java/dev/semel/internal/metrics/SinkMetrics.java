package dev.semel.internal.metrics;

import dev.semel.internal.model.Tenure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** What one sink's threads in an instance say of themselves. Thread-safe. */
public final class SinkMetrics {
  public final LongAdder rows = new LongAdder();
  public final LongAdder rejects = new LongAdder();
  public final LongAdder failures = new LongAdder();

  /** The tenures in which nothing has succeeded since a failure. */
  public final Set<Tenure> failing = ConcurrentHashMap.newKeySet();

  /** By SQLSTATE, when the last such error came. */
  private final Map<String, Long> errorMillis = new ConcurrentHashMap<>();

  private final List<Consumer<String>> listeners = new ArrayList<>();

  public synchronized void failed(String code, long millis) {
    failures.increment();
    if (errorMillis.put(code, millis) == null) {
      listeners.forEach(listener -> listener.accept(code));
    }
  }

  /** Has a listener hear of each code once, also of those that have come already. */
  public synchronized void onErrorCode(Consumer<String> listener) {
    listeners.add(listener);
    errorMillis.keySet().forEach(listener);
  }

  public long lastErrorMillis(String code) {
    return errorMillis.getOrDefault(code, 0L);
  }
}
