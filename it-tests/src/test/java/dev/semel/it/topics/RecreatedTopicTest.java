package dev.semel.it.topics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.SemelException;
import dev.semel.it.PipelineTest;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Map;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.BeforeEach;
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

  @Test
  void anOutputWhileRunning() throws Exception {
    Running running = startAndCatchUp(counting(), "classic", "exactly_once");
    kafka.recreateTopic(output, 1, Map.of());

    sendNumbers(50, 80, 1);

    assertThat(failureOf(running))
        .hasMessageContaining("The output topic " + output + " was deleted");
    assertThat(kafka.committed(name)).isEqualTo(50);
    runToEnd(counting());
    awaitOutput(numbers(51, 81));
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
