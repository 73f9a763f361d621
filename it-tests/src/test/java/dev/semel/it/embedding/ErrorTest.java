package dev.semel.it.embedding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Running;
import dev.semel.SemelException;
import dev.semel.it.PipelineTest;
import dev.semel.it.Web;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricsReporter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * An {@link Error} stops the instance, on whichever thread, and leaves nothing that looks alive.
 */
class ErrorTest extends PipelineTest {
  private final Web web = Web.onFreePort();

  /** A plug-in that was built for another version. */
  public static final class Unlinked implements MetricsReporter {
    @Override
    public void configure(Map<String, ?> configs) {}

    @Override
    public void init(List<KafkaMetric> metrics) {}

    @Override
    public void metricChange(KafkaMetric metric) {
      // Once a consumer is made, so that no constructor of Kafka's wraps it.
      if (metric.metricName().group().equals("consumer-node-metrics")) {
        throw new NoSuchMethodError("gone()");
      }
    }

    @Override
    public void metricRemoval(KafkaMetric metric) {}

    @Override
    public void close() {}
  }

  @BeforeEach
  void createInput() {
    kafka.createTopic(input, 2);
  }

  private void nothingListens() {
    assertThatThrownBy(() -> new Socket(InetAddress.getLoopbackAddress(), web.port()).close())
        .isInstanceOf(ConnectException.class);
  }

  @Test
  void oneAtTheStartLeavesNothingOpen() {
    assertThatThrownBy(
            () ->
                start(
                    counting(),
                    "http.listen",
                    web.listen(),
                    "metric.reporters",
                    Unlinked.class.getName()))
        .isInstanceOf(SemelException.class)
        .hasStackTraceContaining("gone()");

    nothingListens();
    awaitPartitions(start(counting(), "http.listen", web.listen()), 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"kafka-admin-client-thread", "-sampler"})
  void oneThatEndsAThreadWithNoLoopStopsTheInstance(String thread) {
    Running running = start(copying(), "http.listen", web.listen());
    Thread doomed =
        Thread.getAllStackTraces().keySet().stream()
            .filter(one -> one.getName().contains(name) && one.getName().contains(thread))
            .findFirst()
            .orElseThrow();

    // As the JVM does when the thread dies.
    doomed.getUncaughtExceptionHandler().uncaughtException(doomed, new OutOfMemoryError("full"));

    assertThat(failureOf(running)).hasMessageContaining("OutOfMemoryError: full");
    nothingListens();
  }

  @Test
  void aFailedInstanceIsNotLiveWhileItStops() throws Exception {
    CompletableFuture<Boolean> release = new CompletableFuture<>();
    CountDownLatch stuck = new CountDownLatch(1);
    pipeline
        .read(numbersIn)
        .map(
            n -> {
              if (stuck.getCount() == 0) {
                throw new NoSuchMethodError("gone()");
              }
              stuck.countDown();
              release.join();
              return n;
            })
        .write(numbersOut);
    // The stop waits for the worker that is stuck, for a share of this timeout.
    Running running =
        start(
            pipeline,
            "http.listen",
            web.listen(),
            "num.workers",
            2,
            "shutdown.timeout.ms",
            3_600_000);
    try {
      eventually(
          () ->
              assertThat(kafka.group(name).members())
                  .hasSize(2)
                  .allMatch(member -> member.assignment().topicPartitions().size() == 1));
      kafka.send(List.of(new ProducerRecord<>(input, 0, "k", "1")));
      stuck.await();
      assertThat(web.status("/health/live")).isEqualTo(200);

      kafka.send(List.of(new ProducerRecord<>(input, 1, "k", "2")));

      eventually(() -> assertThat(web.status("/health/live")).isEqualTo(503));
    } finally {
      release.complete(true);
    }
    assertThat(failureOf(running)).hasMessageContaining("gone()");
    nothingListens();
  }
}
