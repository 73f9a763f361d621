package dev.semel.it.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.harness.TopologyJar;
import dev.semel.it.PipelineTest;
import dev.semel.it.ProcessTest;
import dev.semel.it.SemelProcess;
import dev.semel.it.TestKafka;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.junit.jupiter.api.Test;

class AdoptTest extends ProcessTest {
  /** Its shuffle has other partitions than the application's repartition topic. */
  public static final class WordCount implements PipelineProvider {
    @Override
    public Pipeline pipeline() {
      Pipeline job = Pipeline.named("counting");
      job.read(Topic.of("words", Serdes.String(), Serdes.String()))
          .keyBy(word -> word)
          .shuffle(Topic.json("by-word", String.class), 5)
          .aggregate("count", Aggregate.count())
          .write(Topic.json("counts", Long.class));
      return job;
    }
  }

  private KafkaStreams streams(String id, Topology topology, String protocol) {
    return StreamsApplications.start(id, topology, kafka, scratch.resolve("streams"), protocol);
  }

  private SemelProcess adoptLedger(String... more) {
    return semel(
        Stream.concat(
                Stream.of("adopt", "ledger", "--from", "books", "--store", "accounts=balance"),
                Stream.of(more))
            .toArray(String[]::new));
  }

  private void awaitBalances(int count) {
    PipelineTest.eventually(() -> assertThat(kafka.values("balances")).hasSize(count));
  }

  @Test
  void semelFinishesWhatARealLedgerBeganAndLeavesItIntact() {
    kafka.createTopic("payments", 3);
    kafka.createTopic("balances", 3);
    sendPayments(5_000, 97);
    KafkaStreams original = streams("books", StreamsApplications.ledger(), "streams");
    try {
      awaitBalances(5_000);
      assertThat(adoptLedger("--execute").fails()).contains("The application books is running");
    } finally {
      StreamsApplications.stop(original);
    }
    sendPayments(5_000, 101);
    var offsets = kafka.offsets("books");
    var changelog = kafka.endOffsets("books-accounts-changelog");
    List<String> topics = kafka.topics();

    assertThat(adoptLedger().succeeds())
        .containsPattern("accounts +balance +5000")
        .contains("Nothing has changed");
    assertThat(kafka.topics()).containsExactlyInAnyOrderElementsOf(topics);
    adoptLedger("--execute").succeeds();
    run("ledger", "a", "--to-end").succeeds();

    awaitExactBalances();
    assertThat(kafka.offsets("books")).isEqualTo(offsets);
    assertThat(kafka.endOffsets("books-accounts-changelog")).isEqualTo(changelog);
    assertThat(adoptLedger("--execute").fails()).contains("has run or adopted before");
  }

  private void sendWords(int from, int toExclusive) {
    kafka.send(
        IntStream.range(from, toExclusive)
            .mapToObj(n -> new ProducerRecord<>("words", "k" + n, "w" + n % 10))
            .toList());
  }

  @Test
  void aTimestampedStoreBehindARepartitionIsCarriedOverAndWhatCannotBeIsNamed() throws Exception {
    kafka.createTopic("words", 2);
    sendWords(0, 200);
    KafkaStreams original = streams("wc", StreamsApplications.wordCount(), "classic");
    try {
      PipelineTest.eventually(() -> assertThat(kafka.topics()).contains("wc-count-changelog"));
      PipelineTest.eventually(
          () -> assertThat(lastCounts()).hasSize(10).allMatch(count -> count == 20));
    } finally {
      StreamsApplications.stop(original);
    }
    sendWords(200, 300);
    String jar = TopologyJar.of(scratch, WordCount.class).toString();
    Function<String, SemelProcess> adopt =
        flags ->
            semel(
                Stream.concat(
                        Stream.of("adopt", "counting", "--jar", jar, "--from", "wc", "--execute"),
                        Stream.of(flags.split(" ", -1)))
                    .toArray(String[]::new));

    assertThat(adopt.apply("--skip history").fails())
        .contains("The store 'hourly' is a window or session store");
    assertThat(adopt.apply("--skip hourly").fails())
        .contains("The store 'history' is a versioned store");
    assertThat(adopt.apply("--skip hourly --skip history").succeeds())
        .contains("These stores are left behind: history, hourly.");
    run("counting", "a", "--jar", jar, "--to-end").succeeds();

    assertThat(kafka.valuesByKey("counts").values())
        .hasSize(10)
        .allMatch(IntStream.rangeClosed(21, 30).mapToObj(String::valueOf).toList()::equals);
  }

  private Collection<Long> lastCounts() {
    Map<String, Long> counts = new HashMap<>();
    kafka.readBytes(
        "wc-count-changelog",
        record ->
            counts.put(TestKafka.text(record.key()), ByteBuffer.wrap(record.value()).getLong()));
    return counts.values();
  }
}
