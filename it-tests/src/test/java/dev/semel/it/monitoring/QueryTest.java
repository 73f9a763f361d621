package dev.semel.it.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.Running;
import dev.semel.StateUnavailableException;
import dev.semel.StateView;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.it.Web;
import dev.semel.state.State;
import dev.semel.window.EventTime;
import dev.semel.window.Windows;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueryTest extends PipelineTest {
  private final Web one = Web.onFreePort();
  private final Web two = Web.onFreePort();

  @BeforeEach
  void createInput() {
    kafka.createTopic(input, 4);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anyInstanceAnswersForAnyKeyWhoeverPlacedIt(boolean ownerServesHttp) {
    // In turn over the partitions, which is not where Kafka's producer would put them.
    kafka.send(
        IntStream.range(0, 24)
            .mapToObj(n -> new ProducerRecord<>(input, n % 4, "k" + (char) ('a' + n % 12), "0"))
            .toList());
    Running here = start(counting(), "http.listen", one.listen());
    Running there =
        start(
            counting(),
            "http.listen",
            ownerServesHttp ? two.listen() : "",
            "state.dir",
            scratch.resolve("b"));
    awaitPartitions(there, 2);
    awaitPartitions(here, 2);
    eventually(() -> assertThat(kafka.values(output)).hasSize(24));
    // Each instance has to learn where the other is, and each store to take its last commit.
    for (Web web : ownerServesHttp ? List.of(one, two) : List.of(one)) {
      eventually(
          () ->
              assertThat(Web.parse(web.text("/state/count")).findValuesAsText("value"))
                  .hasSize(12)
                  .containsOnly("2"));
    }

    StateView<String, Long> counts = here.state("count", String.class, Long.class);
    for (String key : List.of("ka", "kb", "kc", "kd")) {
      assertThat(counts.get(key)).contains(2L);
      assertThat((ownerServesHttp ? two : one).text("/state/count/" + key)).isEqualTo("2");
    }
    assertThat(counts.get("nobody")).isEmpty();
    assertThat(one.status("/state/count/nobody")).isEqualTo(404);
    assertThat(counts.range("kc", "kj", 5))
        .extracting(Map.Entry::getKey)
        .containsExactly("kc", "kd", "ke", "kf", "kg");
    assertThat(one.text("/state/count?from=kk"))
        .isEqualTo("[{\"key\":\"kk\",\"value\":2},{\"key\":\"kl\",\"value\":2}]");
    assertThat(logged().lines().filter(line -> line.contains(name + " ") && line.contains("WARN")))
        .isEmpty();
  }

  @Test
  void everyKindOfStateIsShownWholeAndAnyKeyCanBeAskedFor() {
    String key = "a/b +%\u00e9\0<i>";
    var map = State.map("map", Serdes.String(), Json.serde(Long.class));
    var list = State.list("list", Json.serde(Long.class));
    var numbers = pipeline.read(numbersIn, EventTime.of(n -> n));
    numbers.window("open", Windows.tumbling(Duration.ofSeconds(1)), Aggregate.average(n -> n));
    numbers
        .<Long>process(
            (message, context) -> {
              context.state(map).put("n" + message.value(), message.value());
              context.state(list).add(message.value());
              context.emit(message.value());
            },
            map,
            list)
        .write(numbersOut);
    kafka.send(input, key, "1");
    kafka.send(input, key, "2");
    Running running = start(pipeline, "http.listen", one.listen());
    String path =
        URLEncoder.encode(key, UTF_8).replace("+", "%20").replace("%2B", "+").replace("%2F", "/");

    eventually(() -> assertThat(one.text("/state/list/" + path)).isEqualTo("[1,2]"));
    assertThat(one.text("/state/map/" + path)).isEqualTo("{\"n1\":1,\"n2\":2}");
    assertThat(one.text("/state/open/" + path)).isEqualTo("{\"1970-01-01T00:00:00Z\":1.5}");
    assertThat(running.state("list", String.class, List.class).range(null, null, 10))
        .containsExactly(Map.entry(key, List.of(1L, 2L)));
    assertThat(one.status("/state/open:agenda/x")).isEqualTo(404);
    assertThat(one.status("/state/map?limit=1001")).isEqualTo(400);
    assertThatThrownBy(() -> running.state("lst", String.class, Long.class))
        .hasMessageContaining("[list, map, open]");
  }

  @Test
  void whatIsNotCommittedIsNotSeen() throws Exception {
    CountDownLatch reached = new CountDownLatch(1);
    CountDownLatch release = new CountDownLatch(1);
    pipeline
        .read(numbersIn)
        .aggregate("count", Aggregate.count())
        .filter(
            count -> {
              if (count == 2) {
                reached.countDown();
              }
              return count < 2 || Wait.unchecked(() -> release.await(1, TimeUnit.MINUTES));
            })
        .write(numbersOut);
    start(pipeline, "http.listen", one.listen());
    sendNumbers(0, 1, 1);
    eventually(() -> assertThat(one.text("/state/count/k0")).isEqualTo("1"));

    sendNumbers(0, 1, 1);
    reached.await();

    throughout(
        Duration.ofMillis(300), () -> assertThat(one.text("/state/count/k0")).isEqualTo("1"));
    release.countDown();
    eventually(() -> assertThat(one.text("/state/count/k0")).isEqualTo("2"));
  }

  @Test
  void aStoreThatIsRestoringAnswers503AndItsInstanceIsLiveButNotReady() throws Exception {
    sendNumbers(0, 1, 1);
    runToEnd(counting());
    try (var stranger = kafka.producer(Map.of("transactional.id", "stranger-" + name))) {
      stranger.initTransactions();
      stranger.beginTransaction();
      Wait.get(
          stranger.send(
              new ProducerRecord<>(
                  changelog, kafka.read(input).get(0).partition(), "held", "open")));
      Running running =
          start(counting(), "http.listen", one.listen(), "state.dir", scratch.resolve("b"));
      eventually(() -> assertThat(one.text("/peer/status")).contains("restores its state"));

      assertThat(Stream.of("/state/count/k0", "/state/count", "/health/ready").map(one::status))
          .containsOnly(503);
      assertThat(one.status("/health/live")).isEqualTo(200);
      assertThatThrownBy(() -> running.state("count", String.class, Long.class).get("k0"))
          .isInstanceOf(StateUnavailableException.class);
      stranger.abortTransaction();
    }

    eventually(() -> assertThat(one.text("/state/count/k0")).isEqualTo("1"));
    eventually(() -> assertThat(one.status("/health/ready")).isEqualTo(200));
  }
}
