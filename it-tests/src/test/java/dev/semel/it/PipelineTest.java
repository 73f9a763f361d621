package dev.semel.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Semel;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.harness.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a pipeline name, an input and an output of its own, on the shared broker. */
@Timeout(300)
@Tag("integration")
public abstract class PipelineTest {
  private static final AtomicInteger TESTS = new AtomicInteger();

  public final TestKafka kafka;
  // All of one length, so that no name is the prefix of another.
  public final String name = "job%04d".formatted(TESTS.incrementAndGet());
  public final String input = name + "-in";
  public final String output = name + "-out";
  public final String changelog = name + "--" + input + "-changelog";
  public final TopicPartition first = new TopicPartition(input, 0);
  public final Topic<String, Long> numbersIn = Topic.json(input, Long.class);
  public final Topic<String, Long> numbersOut = Topic.json(output, Long.class);
  public final Pipeline pipeline = Pipeline.named(name);

  @TempDir public Path scratch;

  private final List<Running> started = new ArrayList<>();

  public PipelineTest() {
    this(TestKafka.shared());
  }

  public PipelineTest(TestKafka kafka) {
    this.kafka = kafka;
  }

  @AfterEach
  void closeInstances() {
    started.forEach(Running::close);
  }

  /** {@code settings} alternates names and values. The state directory is "a" unless they say. */
  public Running start(Pipeline job, Object... settings) {
    Map<String, Object> all = new HashMap<>(Patience.SETTINGS);
    all.put("bootstrap.servers", kafka.servers());
    all.put("state.dir", scratch.resolve("a"));
    for (int i = 0; i < settings.length; i += 2) {
      all.put((String) settings[i], settings[i + 1]);
    }
    Running running = Semel.start(job, all);
    started.add(running);
    return running;
  }

  public void runToEnd(Pipeline job, Object... settings) throws InterruptedException {
    List<Object> all = new ArrayList<>(List.of(settings));
    all.addAll(List.of("run.to.end", true));
    start(job, all.toArray()).await();
    kafka.awaitMarkers();
  }

  /** Runs to the end, and returns the failure that must stop it. */
  public SemelException failureOf(Pipeline job, Object... settings) {
    SemelException failure =
        catchThrowableOfType(SemelException.class, () -> runToEnd(job, settings));
    assertThat(failure).as("the pipeline's failure").isNotNull();
    return failure;
  }

  /** Waits for the failure that must stop an instance. */
  public static SemelException failureOf(Running running) {
    SemelException failure = catchThrowableOfType(SemelException.class, running::await);
    assertThat(failure).as("the pipeline's failure").isNotNull();
    return failure;
  }

  /** Starts a command on this test's pipeline. */
  public SemelProcess command(String verb, String... flags) {
    return SemelProcess.start(
        scratch,
        Patience.addedTo(
            Stream.concat(
                    Stream.of(verb, name, "--bootstrap-server", kafka.servers()), Stream.of(flags))
                .toList()));
  }

  /** Returns what the pipelines of all tests have logged so far; see simplelogger.properties. */
  public static String logged() {
    // Another test may be in the middle of a character, which readString would refuse.
    return new String(
        Wait.unchecked(() -> Files.readAllBytes(Path.of("target/pipelines.log"))), UTF_8);
  }

  public Pipeline copying() {
    Pipeline job = Pipeline.named(name);
    job.read(numbersIn).write(numbersOut);
    return job;
  }

  public Pipeline counting() {
    Pipeline job = Pipeline.named(name);
    job.read(numbersIn).aggregate("count", Aggregate.count()).write(numbersOut);
    return job;
  }

  /** Sends the numbers of a range, spread in turn over the keys k0, k1 and so on. */
  public void sendNumbers(int from, int toExclusive, int keys) {
    kafka.send(
        IntStream.range(from, toExclusive)
            .mapToObj(n -> new ProducerRecord<>(input, "k" + n % keys, String.valueOf(n)))
            .toList());
  }

  public static List<String> numbers(int from, int toExclusive) {
    return IntStream.range(from, toExclusive).mapToObj(String::valueOf).toList();
  }

  public void awaitOutput(List<String> expected) {
    eventually(() -> assertThat(kafka.values(output)).isEqualTo(expected));
  }

  /** Waits until each key has counted from 1 to {@code each}, with no gap or repeat. */
  public void awaitCounts(int keys, int each) {
    Map<String, List<String>> expected = new HashMap<>();
    IntStream.range(0, keys).forEach(key -> expected.put("k" + key, numbers(1, each + 1)));
    eventually(() -> assertThat(kafka.valuesByKey(output)).isEqualTo(expected));
  }

  public static void awaitPartitions(Running running, int count) {
    eventually(() -> assertThat(running.progress()).hasSize(count));
  }

  public static void eventually(ThrowingRunnable assertion) {
    Awaitility.await()
        .atMost(Wait.LIMIT)
        .pollDelay(Duration.ZERO)
        // Most assertions read a whole topic, so a long wait asks less often.
        .pollInterval((polls, last) -> Duration.ofMillis(Math.min(50 + 10L * polls, 300)))
        .ignoreException(IllegalStateException.class)
        .untilAsserted(assertion);
  }

  /** Checks something again and again, to show that it stays so. */
  public static void throughout(Duration period, ThrowingRunnable assertion) throws Exception {
    long end = System.nanoTime() + period.toNanos();
    do {
      try {
        assertion.run();
      } catch (Exception | Error e) {
        throw e;
      } catch (Throwable e) {
        throw new AssertionError(e);
      }
      Thread.sleep(50);
    } while (System.nanoTime() - end < 0);
  }

  public static void sleep(long millis) {
    Wait.unchecked(
        () -> {
          Thread.sleep(millis);
          return null;
        });
  }
}
