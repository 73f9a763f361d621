package dev.semel.it.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Topic;
import dev.semel.harness.Noise;
import dev.semel.it.PipelineTest;
import dev.semel.it.TestKafka;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker whose longest transaction is too short for the results of one record. */
@Tag("chaos")
class LongestTransactionTest extends PipelineTest {
  private static TestKafka strict;

  LongestTransactionTest() {
    super(strict);
  }

  @BeforeAll
  static void startBroker(@TempDir Path directory) {
    strict =
        new TestKafka(
            directory,
            Map.of(
                "transaction.max.timeout.ms", "10000",
                "transaction.abort.timed.out.transaction.cleanup.interval.ms", "500",
                "quota.window.num", "2"));
  }

  @AfterAll
  static void stopBroker() {
    strict.close();
  }

  @Test
  void thePipelineStopsWithTheCauseAndLosesNothing() throws Exception {
    kafka.createTopic(input, 1);
    kafka.send(List.of(new ProducerRecord<>(input, "k", Noise.text(0, 10_000))));
    pipeline
        .read(Topic.of(input, Serdes.String(), Serdes.String()))
        .flatMap(value -> Collections.nCopies(2_000, value))
        .write(Topic.of(output, Serdes.String(), Serdes.String()));
    Object[] settings = {"group.instance.id", "a", "transaction.timeout.ms", 5_000};

    kafka.setProducerQuota(name + ":a", 500_000.0);
    assertThat(failureOf(pipeline, settings))
        .hasMessageContainingAll(
            "The results of one record in " + input + "-0", "10 s", "transaction.max.timeout.ms");
    assertThat(kafka.committed(name)).isZero();

    kafka.setProducerQuota(name + ":a", null);
    runToEnd(pipeline, settings);
    assertThat(kafka.read(output)).hasSize(2_000);
  }
}
