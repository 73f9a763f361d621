package dev.semel.it.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Topic;
import dev.semel.harness.Noise;
import dev.semel.it.PipelineTest;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** A broker that throttles the worker's producer. */
class QuotaTest extends PipelineTest {
  private final Topic<String, String> textsIn = Topic.of(input, Serdes.String(), Serdes.String());
  private final Topic<String, String> textsOut = Topic.of(output, Serdes.String(), Serdes.String());

  @Test
  void aBacklogCommitsUnderAQuotaAndNothingIsSentTwice() throws Exception {
    kafka.createTopic(input, 4);
    String value = Noise.text(0, 10_000);
    kafka.send(
        IntStream.range(0, 4_000)
            .mapToObj(n -> new ProducerRecord<>(input, "k" + n, value))
            .toList());
    kafka.setProducerQuota(name + ":a", 200_000.0);
    pipeline.read(textsIn).write(textsOut);

    var running =
        start(
            pipeline,
            "group.instance.id",
            "a",
            "run.to.end",
            true,
            ProducerMetrics.SETTING,
            ProducerMetrics.class.getName());
    // Well past the two megabytes that the broker lets through before it throttles.
    eventually(() -> assertThat(kafka.committed(name)).isGreaterThan(400));
    assertThat(ProducerMetrics.of(name).get(0).get("produce-throttle-time-max")).isPositive();
    kafka.setProducerQuota(name + ":a", null);
    running.await();

    assertThat(kafka.committed(name)).isEqualTo(4_000);
    assertThat(kafka.read(output)).hasSize(4_000);
    assertThat(ProducerMetrics.of(name))
        .singleElement()
        .satisfies(producer -> assertThat(producer.get("record-send-total")).isEqualTo(4_000));
  }
}
