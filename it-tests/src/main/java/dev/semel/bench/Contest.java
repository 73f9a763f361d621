package dev.semel.bench;

import dev.semel.bench.check.Check;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.engine.Launch;
import dev.semel.bench.job.Job;
import dev.semel.bench.job.Watcher;
import dev.semel.bench.meter.Broker;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.Run;
import dev.semel.bench.report.Outcome;
import dev.semel.bench.report.Report;
import dev.semel.bench.report.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** Runs one job on each engine in turn, round after round, so that drift touches all alike. */
final class Contest {
  private final Options options;
  private final Job job;
  private final Meter meter;
  private final Broker broker;
  private final Path scratch;
  private final Path logs;
  private int started;

  Contest(Options options, Job job, Broker broker, Path scratch, Path logs) {
    this.options = options;
    this.job = job;
    this.meter = job.meter(options.length());
    this.broker = broker;
    this.scratch = scratch;
    this.logs = logs;
  }

  List<Result> run() throws BenchException, IOException, InterruptedException {
    List<Result> results = new ArrayList<>();
    for (Engine engine : options.enginesFor(job)) {
      results.add(firstRound(engine));
    }
    for (int round = 1; round < options.runs(); round++) {
      for (int i = 0; i < results.size(); i++) {
        Result soFar = results.get(i);
        results.set(i, soFar.plus(runOnce(soFar.engine(), soFar.threads())));
      }
    }
    return results;
  }

  /** A peer tries one thread and two. The better trial stands as its first run. */
  private Result firstRound(Engine engine)
      throws BenchException, IOException, InterruptedException {
    OptionalInt fixed = options.threads(engine, job);
    boolean peer = engine == Engine.KAFKA_STREAMS || engine == Engine.FLINK;
    int threads = fixed.orElse(peer && options.quick ? 2 : 1);
    Outcome first = runOnce(engine, threads);
    if (!peer || fixed.isPresent() || options.quick) {
      return new Result(job.name(), engine, threads, List.of(first), Map.of());
    }
    Outcome second = runOnce(engine, 2);
    return meter.score(second) > meter.score(first)
        ? new Result(job.name(), engine, 2, List.of(second), Map.of(threads, first))
        : new Result(job.name(), engine, threads, List.of(first), Map.of(2, second));
  }

  private Outcome runOnce(Engine engine, int threads)
      throws BenchException, IOException, InterruptedException {
    meter.prepare(broker, job.partitions());
    started++;
    String name = job.name() + "-" + started + "-" + engine;
    Watcher watcher = job.watcher();
    Map<String, String> settings = new HashMap<>(settings(engine, threads));
    settings.putAll(watcher.settings());
    Launch launch =
        new Launch(
            options.suite,
            job.name(),
            engine,
            broker.addressForEngines(),
            name,
            scratch.resolve(name),
            engine == Engine.BASELINE ? options.baseline : null,
            settings);
    Check check = meter.workload().check().get();
    Outcome outcome;
    try (watcher;
        Run run =
            new Run(
                broker,
                launch,
                check,
                Stream.concat(options.jvmOptions.stream(), watcher.jvmOptions().stream()).toList(),
                logs.resolve(name + ".log"))) {
      meter.measure(run);
      run.checkDeadLetters(meter.workload().deadLetters().get());
      outcome = run.outcome();
    } catch (BenchException e) {
      outcome = new Outcome(Map.of(), Optional.of(String.valueOf(e.getMessage())));
    }
    System.err.printf("%s, %s x%d: %s%n", job.name(), engine, threads, Report.summary(outcome));
    return outcome;
  }

  private Map<String, String> settings(Engine engine, int threads) {
    return switch (engine) {
      case SEMEL, BASELINE -> with(options.semelSettings, engine, threads);
      case LOOP -> Map.of();
      case FLINK -> {
        Map<String, String> settings = new HashMap<>(job.flinkSettings());
        settings.putAll(options.flinkSettings);
        yield with(settings, engine, threads);
      }
      case KAFKA_STREAMS -> with(options.streamsSettings, engine, threads);
    };
  }

  private static Map<String, String> with(Map<String, String> given, Engine engine, int threads) {
    Map<String, String> settings = new HashMap<>(given);
    settings.put(engine.threadsSetting(), String.valueOf(threads));
    return settings;
  }
}
