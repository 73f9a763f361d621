package dev.semel.bench;

import dev.semel.Running;
import dev.semel.Semel;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.bench.job.HotKeyJob;
import dev.semel.bench.job.HotKeyJobs;
import dev.semel.bench.meter.Broker;
import dev.semel.harness.Directories;
import dev.semel.harness.TopicReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * The driver behind {@code bin/bench hot-key}. Semel runs in this JVM, and the broker in another.
 */
@Command(
    name = "bench hot-key",
    description =
        "Runs each kind of step under one hot key, at its usual size and at ten times that, checks"
            + " the output, and prints a table. Exits with 1 if a run fails or its output is wrong.")
public final class HotKeyBench implements Callable<Integer> {
  private static final int QUICK_DIVISOR = 25;

  @Option(names = "--quick", description = "Use inputs that are 25 times shorter.")
  boolean quick;

  @Option(names = "--job", paramLabel = "TEXT", description = "Run only steps whose name has this.")
  List<String> only = new ArrayList<>();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final Set<String> inputs = new HashSet<>();
  private int runs;

  public static void main(String[] args) {
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "error");
    System.exit(new CommandLine(new HotKeyBench()).execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<HotKeyJob> jobs =
        HotKeyJobs.all().stream()
            .filter(job -> only.isEmpty() || only.stream().anyMatch(job.name()::contains))
            .toList();
    if (jobs.isEmpty()) {
      System.err.printf(
          "No step's name has any of %s. They are %s.%n",
          only, HotKeyJobs.all().stream().map(HotKeyJob::name).toList());
      return 2;
    }
    Path logs = Files.createDirectories(Directories.PROJECT.resolve("target/bench/logs"));
    Path scratch = Files.createTempDirectory(logs.resolve(".."), "scratch-").toRealPath();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Bench.cleanUp(scratch)));
    try (Broker broker = new Broker(scratch, Duration.ZERO, logs.resolve("broker.log"))) {
      System.out.println(
          "| Step | Records | Seconds | Seconds for ten times as many | Ratio |\n|---|---:|---:|---:|---:|");
      for (HotKeyJob job : jobs) {
        int records = job.records() / (quick ? QUICK_DIVISOR : 1);
        seconds(job, records, broker, scratch); // For the JIT compiler.
        double usual = seconds(job, records, broker, scratch);
        double tenfold = seconds(job, 10 * records, broker, scratch);
        System.out.printf(
            Locale.ROOT,
            "| %s | %,d | %.2f | %.2f | %.1f |%n",
            job.name(),
            records,
            usual,
            tenfold,
            tenfold / usual);
      }
      return 0;
    } catch (BenchException | SemelException e) {
      System.err.println(e.getMessage());
      return 1;
    }
  }

  private double seconds(HotKeyJob job, int records, Broker broker, Path scratch)
      throws BenchException, IOException, InterruptedException {
    String name = "hot" + ++runs;
    Topic<String, Long> out = Topic.json(name + "-results", Long.class);
    broker.create(out.name(), 1);
    AtomicLong begunNanos = new AtomicLong();
    UnaryOperator<Long> watch =
        number -> {
          if (number == 0) {
            begunNanos.compareAndSet(0, System.nanoTime());
          }
          return number;
        };
    long nanos;
    try (Running running =
        Semel.start(
            job.pipeline(name, Topic.json(input(records, broker), Long.class), out, watch),
            Map.of(
                "bootstrap.servers", broker.bootstrapServers(),
                "state.dir", scratch.resolve(name),
                "run.to.end", true))) {
      running.await();
      nanos = System.nanoTime() - begunNanos.get();
    }
    Directories.delete(scratch.resolve(name));
    LongSummaryStatistics results = new LongSummaryStatistics();
    try (var reader =
        new TopicReader<>(broker.bootstrapServers(), "read_committed", new StringDeserializer())) {
      reader.readTo(
          broker.endOffsets(out.name()), record -> results.accept(Long.parseLong(record.value())));
    }
    if (!job.right().test((long) records, results)) {
      throw new BenchException(
          "The step '%s' gave wrong results for %d records: %s."
              .formatted(job.name(), records, results));
    }
    return nanos / 1e9;
  }

  /** Returns the topic that has so many numbers, and writes it if none has. */
  @SuppressWarnings("FutureReturnValueIgnored") // The check of the output shows a lost record.
  private String input(int records, Broker broker)
      throws BenchException, IOException, InterruptedException {
    String topic = "numbers-" + records;
    if (inputs.add(topic)) {
      broker.create(topic, 1);
      try (var producer = broker.producer(Map.of("linger.ms", "20"))) {
        for (int n = 0; n < records; n++) {
          producer.send(new ProducerRecord<>(topic, "hot", Integer.toString(n)));
        }
      }
    }
    return topic;
  }
}
