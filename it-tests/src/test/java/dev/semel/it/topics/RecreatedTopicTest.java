package dev.semel.it.topics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An input, a changelog or an output is deleted, and another topic takes its name. */
class RecreatedTopicTest extends PipelineTest {
  private static final Map<String, String> COMPACTED = Map.of("cleanup.policy", "compact");

  @BeforeEach
  void sendFifty() {
    kafka.createTopic(input, 1);
    sendNumbers(0, 50, 1);
  }

  @Test
  void anInputWhileStopped() throws Exception {
    runToEnd(counting());
    recreateInput(80);

    assertRefused(failureOf(counting()), input);
  }

  @Test
  void aChangelogWhileStopped() throws Exception {
    runToEnd(counting());
    kafka.recreateTopic(changelog, 1, COMPACTED);
    sendNumbers(50, 80, 1);

    assertRefused(failureOf(counting()), changelog);
  }

  /** The consumer may meet the new topic while that is still too short for its position. */
  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void anInputWhileItIsFetched(String protocol) {
    Running running = startAndCatchUp(counting(), protocol, "exactly_once");

    recreateInput(80);

    assertRefused(failureOf(running), input);
  }

  /** The consumer sees no moment without the topic, and with 80 records no bad offset either. */
  @ParameterizedTest
  @CsvSource({
    "classic, exactly_once, 80",
    "consumer, exactly_once, 80",
    "classic, at_least_once, 80",
    "classic, exactly_once, 20"
  })
  void anInputBetweenTwoFetches(String protocol, String guarantee, int records) throws Exception {
    // Without state, so that nothing but the input can give the change away.
    pipeline.read(numbersIn).map(n -> n + 1).write(numbersOut);
    Running running = startAndCatchUp(pipeline, protocol, guarantee);
    running.pause();
    sleep(300); // For the fetch that is under way.
    recreateInput(records);

    resumeUnlessStopped(running);

    assertRefused(failureOf(running), input);
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aChangelogWhileRunning(String protocol) {
    Running running = startAndCatchUp(counting(), protocol, "exactly_once");
    kafka.recreateTopic(changelog, 1, COMPACTED);

    sendNumbers(50, 80, 1);

    assertRefused(failureOf(running), changelog);
    assertThat(kafka.committed(name)).isEqualTo(50);
  }

  @ParameterizedTest
  @ValueSource(strings = {"exactly_once", "at_least_once"})
  void anOutputWhileRunningIsWrittenOn(String guarantee) {
    goesOnWithANewOutput(guarantee);
  }

  /** Records for a partition that is gone must first time out. */
  @Test
  @Tag("chaos")
  void anOutputWithFewerPartitionsIsWrittenOn() {
    kafka.createTopic(output, 4);
    goesOnWithANewOutput("exactly_once");
  }

  private void goesOnWithANewOutput(String guarantee) {
    startAndCatchUp(counting(), "classic", guarantee);
    kafka.recreateTopic(output, 1, Map.of());

    sendNumbers(50, 80, 1);

    eventually(() -> assertThat(kafka.committed(name)).isEqualTo(80));
    if (guarantee.equals("exactly_once")) {
      awaitOutput(numbers(51, 81));
    } else {
      assertThat(kafka.values(output)).hasSameElementsAs(numbers(51, 81));
    }
  }

  /** Lets a test act between a transaction's first record and its second. */
  public static final class Between implements ProducerInterceptor<byte[], byte[]> {
    static final AtomicReference<Runnable> ACTION = new AtomicReference<>(() -> {});

    private final CompletableFuture<Boolean> acknowledged = new CompletableFuture<>();
    private int sent;

    @Override
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
      if (sent++ == 1) {
        Wait.get(acknowledged);
        ACTION.getAndSet(() -> {}).run();
      }
      return record;
    }

    @Override
    public void onAcknowledgement(RecordMetadata metadata, Exception exception) {
      acknowledged.complete(true);
    }

    @Override
    public void configure(Map<String, ?> configs) {}

    @Override
    public void close() {}
  }

  @Test
  void anOutputInTheMiddleOfATransactionGetsAllOfIt() throws Exception {
    String pair = name + "-pair";
    kafka.createTopic(pair, 1);
    kafka.createTopic(output, 2);
    kafka.send(pair, "k", "0");
    // These two keys go to different partitions, so the broker sees no gap in either.
    pipeline
        .read(Topic.json(pair, Long.class))
        .flatMap(n -> List.of(0L, 1L))
        .keyBy(n -> n == 0 ? "a" : "d")
        .write(numbersOut);
    Between.ACTION.set(() -> kafka.recreateTopic(output, 2, Map.of()));

    runToEnd(pipeline, "producer.interceptor.classes", Between.class.getName());

    assertThat(kafka.values(output)).containsExactlyInAnyOrder("0", "1");
    assertThat(kafka.read(output)).extracting(ConsumerRecord::partition).doesNotHaveDuplicates();
    assertThat(logged()).contains("The output topic " + output + " was deleted and created again");
  }

  @Test
  void watchingForItCostsNoRequestPerCommit() throws Exception {
    Running running = startAndCatchUp(counting(), "classic", "exactly_once");
    double before = adminRequests();
    long begunNanos = System.nanoTime();

    for (int n = 50; n < 65; n++) {
      sendNumbers(n, n + 1, 1);
      long end = n + 1L;
      eventually(() -> assertThat(running.progress().get(0).committed()).hasValue(end));
    }

    // The periodic check takes two requests every five seconds.
    long periodic = 2 * (Duration.ofNanos(System.nanoTime() - begunNanos).toSeconds() / 5 + 1);
    assertThat(adminRequests() - before).isLessThan(periodic + 10.0);
  }

  private double adminRequests() throws JMException {
    var server = ManagementFactory.getPlatformMBeanServer();
    var pattern =
        new ObjectName("kafka.admin.client:type=admin-client-metrics,client-id=\"" + name + ":*\"");
    return (Double)
        server.getAttribute(server.queryNames(pattern, null).iterator().next(), "request-total");
  }

  private Running startAndCatchUp(Pipeline job, String protocol, String guarantee) {
    Running running =
        start(
            job,
            "group.protocol",
            protocol,
            "processing.guarantee",
            guarantee,
            "fetch.max.wait.ms",
            10);
    awaitOutput(numbers(1, 51));
    eventually(() -> assertThat(kafka.committed(name)).isEqualTo(50));
    return running;
  }

  private void recreateInput(int records) {
    kafka.recreateTopic(input, 1, Map.of());
    sendNumbers(1_000, 1_000 + records, 1);
    assertThat(kafka.endOffsets(input)).containsEntry(first, (long) records);
  }

  private static void resumeUnlessStopped(Running running) throws InterruptedException {
    try {
      running.resume();
    } catch (SemelException stopped) {
      // The group or the periodic check noticed first; the caller examines the failure.
    }
  }

  private void assertRefused(SemelException failure, String topic) {
    assertThat(kafka.values(output)).isSubsetOf(numbers(1, 51)).doesNotHaveDuplicates();
    awaitOutput(numbers(1, 51));
    assertThat(failure)
        .hasMessageContainingAll("The topic " + topic + " was deleted", "semel replay");
  }
}
