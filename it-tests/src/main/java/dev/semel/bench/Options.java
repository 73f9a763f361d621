package dev.semel.bench;

import dev.semel.bench.engine.Engine;
import dev.semel.bench.job.Job;
import dev.semel.bench.job.Length;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of {@code bin/bench}. */
@Command(
    name = "bench",
    sortOptions = false,
    description =
        "Runs Semel and its peers in turn against one broker, checks their output, prints a table"
            + " and writes SUITE.json. Exits with 1 if a run fails or its output is wrong."
            + " 'bench hot-key --help' describes a further suite, of Semel alone.")
final class Options {
  @Parameters(paramLabel = "SUITE", description = "One of: ${COMPLETION-CANDIDATES}.")
  Suite suite = Suite.CORE;

  @Option(
      names = "--quick",
      description = "Use shorter inputs, one run, and two threads for the peers with no trial.")
  boolean quick;

  @Option(names = "--job", paramLabel = "NAME", split = ",", description = "Run only these jobs.")
  List<String> jobs = new ArrayList<>();

  @Option(
      names = "--engine",
      paramLabel = "NAME",
      split = ",",
      description = "Run only these of: ${COMPLETION-CANDIDATES}.")
  List<Engine> engines = new ArrayList<>();

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Runs per job and engine (default 3, and 1 with --quick).")
  @Nullable Integer runs;

  @Option(
      names = "--jvm",
      paramLabel = "OPTION",
      description = "A further JVM option for every engine, such as a profiler's agent.")
  List<String> jvmOptions = new ArrayList<>();

  @Option(
      names = "--baseline",
      paramLabel = "JAR",
      description = "The semel-core of another build, which then takes turns with this one.")
  @Nullable Path baseline;

  @Option(
      names = "--delay",
      paramLabel = "MILLIS",
      description = "Add so much to each round trip between an engine and the broker.")
  int delayMillis;

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting for Semel.")
  Map<String, String> semelSettings = new LinkedHashMap<>();

  @Option(
      names = "--streams-set",
      paramLabel = "KEY=VALUE",
      description = "A setting for Kafka Streams. Giving num.stream.threads skips the trials.")
  Map<String, String> streamsSettings = new LinkedHashMap<>();

  @Option(
      names = "--flink-set",
      paramLabel = "KEY=VALUE",
      description = "A setting for Flink. Giving parallelism.default skips the trials.")
  Map<String, String> flinkSettings = new LinkedHashMap<>();

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description =
          "Where results, logs and up to 30 GB of scratch data go (default target/bench).")
  Path directory = Path.of(System.getProperty("semel.root", "."), "target", "bench");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  Length length() {
    return quick ? Length.QUICK : Length.FULL;
  }

  int runs() {
    return runs != null ? runs : length().choose(1, 3);
  }

  List<Engine> enginesFor(Job job) {
    List<Engine> usual = job.engines(length());
    return Stream.concat(
            usual.stream(), job.enginesOnRequest().stream().filter(e -> !usual.contains(e)))
        .filter(e -> engines.isEmpty() ? usual.contains(e) : engines.contains(e))
        .flatMap(
            e ->
                e == Engine.SEMEL && baseline != null
                    ? Stream.of(Engine.BASELINE, e)
                    : Stream.of(e))
        .toList();
  }

  /** Returns the threads or workers that the command line sets for an engine, or else the job. */
  OptionalInt threads(Engine engine, Job job) {
    Map<String, String> settings = new HashMap<>();
    switch (engine) {
      case SEMEL, BASELINE -> settings.putAll(semelSettings);
      case KAFKA_STREAMS -> {
        settings.putAll(job.streamsSettings());
        settings.putAll(streamsSettings);
      }
      case FLINK -> settings.putAll(flinkSettings);
      case LOOP -> {}
    }
    String given = settings.get(engine.threadsSetting());
    if (given != null && !given.matches("[1-9][0-9]{0,2}")) {
      throw new IllegalArgumentException(engine + " cannot run on " + given + " threads.");
    }
    return given == null ? job.threads() : OptionalInt.of(Integer.parseInt(given));
  }

  /** Returns the jobs to run, or throws {@link IllegalArgumentException} if the options clash. */
  List<Job> selectedJobs() {
    if (runs != null && runs < 1) {
      throw new IllegalArgumentException("--runs must be at least 1.");
    }
    if (delayMillis < 0) {
      throw new IllegalArgumentException("--delay must not be negative.");
    }
    if (baseline != null && !Files.isRegularFile(baseline)) {
      throw new IllegalArgumentException(
          "--baseline must name a jar, and %s is none.".formatted(baseline));
    }
    List<Job> named =
        jobs.isEmpty() ? suite.jobs() : jobs.stream().distinct().map(suite::job).toList();
    List<Job> selected = named.stream().filter(job -> !enginesFor(job).isEmpty()).toList();
    if (selected.isEmpty()) {
      throw new IllegalArgumentException("None of " + engines + " runs any of " + jobs + ".");
    }
    selected.forEach(job -> enginesFor(job).forEach(engine -> threads(engine, job)));
    return selected;
  }
}
