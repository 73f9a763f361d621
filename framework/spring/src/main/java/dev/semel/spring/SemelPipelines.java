package dev.semel.spring;

import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.SemelException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.springframework.context.SmartLifecycle;

/** Starts each {@link Pipeline} bean with its context, and stops it with that. Thread-safe. */
public final class SemelPipelines implements SmartLifecycle {
  /** Before the web server, so that it also stops after the last request. */
  private static final int PHASE = Integer.MAX_VALUE - 4_096;

  private final List<Pipeline> pipelines;
  private final Function<Pipeline, Running> starter;
  private final boolean autoStartup;
  private volatile Map<String, Running> instances = Map.of();
  private volatile boolean started;

  SemelPipelines(
      List<Pipeline> pipelines, Function<Pipeline, Running> starter, boolean autoStartup) {
    List<String> names = pipelines.stream().map(Pipeline::name).toList();
    if (Set.copyOf(names).size() < names.size()) {
      throw new SemelException("Two Pipeline beans have one name, among " + names + ".");
    }
    this.pipelines = pipelines;
    this.starter = starter;
    this.autoStartup = autoStartup;
  }

  /**
   * Returns the instance of a pipeline, as for a query of its state.
   *
   * @throws SemelException if no such pipeline has been started
   */
  public Running running(String name) {
    Running running = instances.get(name);
    if (running == null) {
      throw new SemelException(
          "The pipelines %s have been started, but not %s.".formatted(instances.keySet(), name));
    }
    return running;
  }

  /** Returns the instances of the last start, by their pipelines' names. */
  public Map<String, Running> all() {
    return instances;
  }

  boolean anyFailed() {
    return instances.values().stream().anyMatch(running -> running.failure().isPresent());
  }

  /** One that the author has chosen not to start keeps no one waiting. */
  boolean ready() {
    return instances.values().stream().allMatch(running -> running.readiness().ready());
  }

  @Override
  public synchronized void start() {
    if (started) {
      return;
    }
    Map<String, Running> fresh = new TreeMap<>();
    try {
      pipelines.forEach(pipeline -> fresh.put(pipeline.name(), starter.apply(pipeline)));
    } catch (RuntimeException | Error e) {
      close(fresh.values());
      throw e;
    }
    instances = Collections.unmodifiableMap(fresh);
    started = true;
  }

  @Override
  public synchronized void stop() {
    close(instances.values());
    started = false;
  }

  /** All at once, so that the stop takes one {@code shutdown.timeout.ms}. */
  private static void close(Collection<Running> all) {
    all.stream()
        .map(
            running ->
                CompletableFuture.runAsync(
                    running::close, work -> new Thread(work, "semel-stop").start()))
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Override
  public boolean isRunning() {
    return started;
  }

  @Override
  public boolean isAutoStartup() {
    return autoStartup;
  }

  @Override
  public int getPhase() {
    return PHASE;
  }
}
