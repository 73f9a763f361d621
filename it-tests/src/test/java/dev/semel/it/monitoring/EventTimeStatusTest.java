package dev.semel.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.Aggregate;
import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.it.PipelineTest;
import dev.semel.it.Web;
import dev.semel.window.EventTime;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** What users see of event time. The values are event times in milliseconds. */
@Order(2)
class EventTimeStatusTest extends PipelineTest {
  private final String late = name + "-late";
  private final Web web = Web.onFreePort();

  @BeforeEach
  void countSeconds() {
    kafka.createTopic(input, 2);
    pipeline
        .read(numbersIn, EventTime.<Long>of(n -> n))
        .keyBy(n -> "all")
        .shuffle(Topic.json("all", Long.class))
        .window("count", Windows.tumbling(Duration.ofSeconds(1)), Aggregate.count())
        .map(Windowed::value)
        .write(numbersOut);
  }

  private void send(int partition, long... times) {
    kafka.send(
        LongStream.of(times)
            .mapToObj(n -> new ProducerRecord<>(input, partition, "k", String.valueOf(n)))
            .toList());
  }

  private List<String> metrics(String start) {
    return web.text("/metrics").lines().filter(line -> line.startsWith(start)).toList();
  }

  @Test
  void aLateRecordReachesItsTopicOnceAndShowsInTheStatus() throws Exception {
    runToEnd(pipeline, "run.keep.open", true);
    assertThat(kafka.endOffsets(late)).hasSize(2);

    send(0, 100, 1_500, 200);
    send(1, 1_600);
    runToEnd(pipeline, "run.keep.open", true);
    send(0, 2_500);
    send(1, 2_600);
    runToEnd(pipeline, "run.keep.open", true, "state.dir", scratch.resolve("b"));

    awaitOutput(List.of("1", "2"));
    assertThat(kafka.values(late)).containsExactly("200");
    assertThat(command("status").succeeds())
        .contains("1 late record has gone to the topic " + late + ".");
    JsonNode status = Web.parse(command("status", "--json").succeeds());
    assertThat(status.get("late")).hasSize(1);
    assertThat(status.at("/late/0/topic").asText()).isEqualTo(late);
    assertThat(status.at("/late/0/records").asLong()).isOne();
  }

  @Test
  void theStatusTheMetricsAndTheLogNameThePartitionThatTimeWaitsFor() {
    send(0, 100, 1_100, 2_100);
    Running running = start(pipeline, "http.listen", web.listen());

    eventually(
        () ->
            assertThat(metrics("semel_event_time_waiting{"))
                .filteredOn(line -> !line.endsWith(" 0.0"))
                .singleElement()
                .asString()
                .contains("kind=\"windows\"", "topic=\"" + input + "\"")
                .endsWith(" 3.0"));
    assertThat(metrics("semel_event_time_awaited_partition{"))
        .anyMatch(line -> line.contains("topic=\"" + input + "\"") && line.endsWith(" 1.0"));

    JsonNode status = Web.parse(command("status", "--json").succeeds());
    String text = status.at("/waits/0/text").asText();
    assertThat(text)
        .startsWith("Event time waits for " + input + "-1. It has had no record.")
        .endsWith(" 3 windows wait on disk.");
    assertThat(status.get("holds")).map(JsonNode::asText).containsExactly(text);
    assertThat(status.at("/waits/0/reason").asText()).isEqualTo("unused");
    assertThat(status.at("/waits/0/windows").asLong()).isEqualTo(3);
    assertThat(status.get("partitions"))
        .filteredOn(row -> row.get("holdsWatermark").asBoolean())
        .map(row -> row.get("topic").asText() + "-" + row.get("partition"))
        .containsExactly(input + "-1");

    eventually(() -> assertThat(logged()).containsOnlyOnce(text));
    running.close();
    assertThat(command("status").succeeds()).contains("is stopped", text);
  }

  @Test
  void theDashboardShowsWhatWaitsAndWhatWasLate() throws Exception {
    try (Browser browser = new Browser(scratch)) {
      send(0, 1_500, 200, 300);
      start(pipeline, "http.listen", web.listen());

      browser.open(web.url("/"));
      eventually(
          () ->
              assertThat(browser.texts("#time p"))
                  .satisfiesExactly(
                      wait ->
                          assertThat(wait)
                              .startsWith("Event time waits for " + input + "-1.")
                              .endsWith(" 1 window waits on disk."),
                      gone ->
                          assertThat(gone)
                              .isEqualTo("2 late records have gone to the topic " + late + ".")));
      assertThat(browser.errors()).isEmpty();
    }
  }
}
