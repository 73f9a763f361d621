package dev.semel.it.processing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Async;
import dev.semel.BadRecordException;
import dev.semel.Flow;
import dev.semel.Message;
import dev.semel.OnFailure;
import dev.semel.Origin;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.admin.Status;
import dev.semel.internal.settings.Settings;
import dev.semel.it.PipelineTest;
import dev.semel.it.TestKafka;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The rows that share an offset of a shuffle are still records of their own. */
class PackedShuffleTest extends PipelineTest {
  private final String shuffle = name + "--moved-shuffle";

  @BeforeEach
  void createInput() {
    kafka.createTopic(input, 1);
  }

  private Flow<String, Long> shuffled(Pipeline job) {
    return job.read(numbersIn).shuffle(Topic.json("moved", Long.class));
  }

  private Pipeline failingAt(long bad) {
    Pipeline job = Pipeline.named(name);
    shuffled(job).map(n -> n + 0 / (n - bad)).write(numbersOut);
    return job;
  }

  private long lag() {
    try (Connection connection =
        Connection.open(Settings.of(Map.of("bootstrap.servers", kafka.servers())), name)) {
      return Status.read(connection.registry(), connection.cluster()).lag();
    }
  }

  /** Kafka's markers count as lag too. */
  private void assertLagIsAbout(long rows) {
    long markers = kafka.endOffsets(shuffle).values().stream().mapToLong(end -> end).sum();
    assertThat(markers).as("the shuffle's offsets").isLessThan(30);
    eventually(() -> assertThat(lag()).isBetween(rows, rows + markers));
  }

  @Test
  void aStopNamesItsRowAndAReplaySkipsJustThat() throws Exception {
    sendNumbers(0, 1_000, 10);

    var stop = (BadRecordException) failureOf(failingAt(100));

    Origin at = stop.origin();
    assertThat(at.row()).isGreaterThan(1);
    assertThat(stop).hasMessageContaining("offset %d, row %d failed", at.offset(), at.row());
    awaitOutput(numbers(0, 100));
    assertLagIsAbout(900);
    assertThat(((BadRecordException) failureOf(failingAt(100))).origin()).isEqualTo(at);

    String here = at.offset() + ":" + at.row();
    String next = at.offset() + ":" + (at.row() + 1);
    assertThat(command("replay", "--to", shuffle + ":0:" + next, "--execute").succeeds())
        .containsPattern(here + " +" + next);
    runToEnd(failingAt(100));

    List<String> expected = new ArrayList<>(numbers(0, 1_000));
    expected.remove("100");
    awaitOutput(expected);
    assertThat(lag()).isZero();
  }

  @Test
  void callsAndDeadLettersTellRowsApart() throws Exception {
    Set<String> keys = ConcurrentHashMap.newKeySet();
    shuffled(pipeline.onFailure(OnFailure.deadLetter()))
        .mapBlocking(
            Async.named("call"),
            call -> {
              boolean first = keys.add(call.idempotencyKey());
              if (first && call.value() % 50 == 7) {
                throw new IllegalStateException("not yet");
              }
              return call.value();
            })
        .write(numbersOut);
    sendNumbers(0, 100, 100);

    runToEnd(pipeline);

    assertThat(kafka.read(name + "-dead-letters"))
        .extracting(dead -> dead.value() + " in row " + TestKafka.header(dead, "semel.row"))
        .containsExactlyInAnyOrder("7 in row 8", "57 in row 58");
    assertThat(command("redrive", "--execute").succeeds()).contains("Fed back 2.");
    runToEnd(pipeline);
    assertThat(keys).hasSize(100);
    assertThat(kafka.values(output)).containsExactlyInAnyOrderElementsOf(numbers(0, 100));
  }

  @Test
  void lagCountsRowsAgainSoonAfterOffsetsWereSetByHand() throws Exception {
    sendNumbers(0, 1_000, 10);
    runToEnd(failingAt(1_100));
    kafka
        .admin()
        .alterConsumerGroupOffsets(name, Map.of(first, new OffsetAndMetadata(1_000)))
        .all()
        .get();
    Running running = start(failingAt(1_100));
    eventually(
        () ->
            assertThat(kafka.read(name + "-control"))
                .anyMatch(record -> record.key().equals("rows/" + shuffle)));
    running.close();
    sendNumbers(1_000, 2_000, 10);

    failureOf(failingAt(1_100));

    assertLagIsAbout(900);
  }

  @Test
  void aBatchOfRowsIsNoLargerThanAPollMayBe() throws Exception {
    List<Integer> sizes = new CopyOnWriteArrayList<>();
    shuffled(pipeline)
        .mapBatch(
            batch -> {
              sizes.add(batch.size());
              return batch.stream().map(Message::value).toList();
            })
        .write(numbersOut);
    sendNumbers(0, 500, 10);

    runToEnd(pipeline, "max.poll.records", 7);

    awaitOutput(numbers(0, 500));
    assertThat(sizes).contains(7).allMatch(size -> size <= 7);
  }
}
