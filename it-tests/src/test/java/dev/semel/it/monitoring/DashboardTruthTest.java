package dev.semel.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.Aggregate;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.examples.Ledger;
import dev.semel.harness.Ports;
import dev.semel.harness.Wait;
import dev.semel.it.Patience;
import dev.semel.it.PipelineTest;
import dev.semel.it.SemelProcess;
import dev.semel.it.TestKafka;
import dev.semel.it.Web;
import dev.semel.state.State;
import dev.semel.window.EventTime;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The page while things are slow, gone or awkward. */
class DashboardTruthTest extends PipelineTest {
  private final Web web = Web.onFreePort();
  private Browser browser;

  @BeforeEach
  void startBrowser() throws IOException {
    browser = new Browser(scratch);
  }

  @AfterEach
  void stopBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  private Running open(Pipeline job, Object... settings) {
    Running running =
        start(
            job,
            Stream.concat(Stream.of("http.listen", web.listen()), Stream.of(settings)).toArray());
    browser.open(web.url("/"));
    eventually(() -> assertThat(browser.text("#health")).isEqualTo("ready"));
    return running;
  }

  private List<ProducerRecord<String, String>> badRecords(int count) {
    return IntStream.range(0, count)
        .mapToObj(n -> new ProducerRecord<>(input, "k" + n, "not a number"))
        .toList();
  }

  @Test
  void withoutKafkaItIsNotReadyAnswersNoQueryAndDatesWhatItKnew() throws Exception {
    int port = Ports.free();
    Running running;
    try (TestKafka own = new TestKafka(scratch.resolve("kafka"), port, Map.of())) {
      own.createTopic(input, 1);
      own.send(badRecords(7));
      own.send(input, "k", "1");
      running =
          open(
              counting().onFailure(OnFailure.deadLetter()),
              "bootstrap.servers",
              own.servers(),
              "session.timeout.ms",
              6_000);
      eventually(() -> assertThat(browser.text("#total")).startsWith("7 in the topic"));
      eventually(() -> assertThat(browser.text("#summary")).startsWith("lag 0"));
      assertThat(web.text("/state/count/k")).isEqualTo("1");
    }

    sleep(6_000);

    assertThat(Stream.of("/health/ready", "/state/count/k", "/state/count").map(web::status))
        .containsOnly(503);
    assertThat(web.status("/health/live")).isEqualTo(200);
    assertThat(running.readiness().obstacles())
        .singleElement()
        .asString()
        .contains("no answer from Kafka");
    eventually(() -> assertThat(browser.texts("#holds li")).contains("Kafka does not answer."));
    eventually(
        () ->
            assertThat(browser.texts(".of-status .age, .of-letters .age"))
                .isNotEmpty()
                .allMatch(age -> age.matches("\\d+ s old")));
    assertThat(browser.text("#health")).isEqualTo("not ready");
    assertThat(browser.texts("#dead tr")).hasSize(7);
    assertThat(browser.texts("#partitions td")).contains(input + "-0", "8");

    try (TestKafka again = new TestKafka(scratch.resolve("kafka"), port, Map.of())) {
      eventually(() -> assertThat(browser.text("#health")).isEqualTo("ready"));
      eventually(() -> assertThat(browser.texts(".age")).containsOnly(""));
      assertThat(web.text("/state/count/k")).isEqualTo("1");
      running.close();
    }
  }

  @Test
  void anAnswerNamesItsKeyAndAStaleOneIsDropped() throws Exception {
    kafka.createTopic(input, 1);
    CountDownLatch asked = new CountDownLatch(1);
    CountDownLatch release = new CountDownLatch(1);
    Deserializer<Long> slowForOne =
        (topic, bytes) -> {
          Long value = Serdes.Long().deserializer().deserialize(topic, bytes);
          if (value == 1 && Thread.currentThread().getName().endsWith("-http")) {
            asked.countDown();
            Wait.unchecked(() -> release.await(10, TimeUnit.SECONDS));
          }
          return value;
        };
    pipeline
        .read(numbersIn)
        .mapWithState(
            State.value("last", Serdes.serdeFrom(Serdes.Long().serializer(), slowForOne), 0L),
            (n, last) -> {
              last.set(n);
              return n;
            })
        .write(numbersOut);
    sendNumbers(1, 3, 3);
    open(pipeline);
    eventually(() -> assertThat(web.text("/state/last/k2")).isEqualTo("2"));

    browser.enter("#key", "k1");
    asked.await();
    browser.enter("#key", "k2");
    eventually(() -> assertThat(browser.text("#answer")).isEqualTo("2"));
    release.countDown();

    throughout(
        Duration.ofSeconds(1),
        () -> assertThat(browser.texts("#asked bdi, #answer")).containsExactly("k2", "2"));
  }

  @Test
  void instancesAreToldApartAndOneThatIsKilledMayBeDown() throws Exception {
    kafka.createTopic("payments", 2);
    String[] ids = {"ledger-production-eu-0", "ledger-production-eu-1"};
    try (SemelProcess other =
        SemelProcess.start(
            scratch,
            Patience.addedTo(
                List.of(
                    "run",
                    "ledger",
                    "--bootstrap-server",
                    kafka.servers(),
                    "--state-dir",
                    scratch.resolve("b").toString(),
                    "--http",
                    "0",
                    "--set",
                    "group.instance.id=" + ids[1],
                    "--set",
                    "session.timeout.ms=30000")))) {
      open(new Ledger().pipeline(), "group.instance.id", ids[0]);
      eventually(() -> assertThat(browser.texts("#partitions td")).contains(ids));
      eventually(() -> assertThat(browser.texts("#holds li")).isEmpty());

      other.close();

      eventually(
          () ->
              assertThat(browser.texts("#holds li"))
                  .singleElement()
                  .asString()
                  .contains(ids[1], "It may be down"));
    }
  }

  @Test
  void itSaysWhatEventTimeAwaitsAsTheStatusDoesAndCountsOnlyRealRecords() throws Exception {
    kafka.createTopic(input, 2);
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(numbersIn, EventTime.<Long>of(n -> n))
        .keyBy(n -> "all")
        .shuffle(Topic.json("all", Long.class))
        .map(n -> n + 0 / (n - 1_200))
        .window("count", Windows.tumbling(Duration.ofSeconds(1)), Aggregate.count())
        .map(Windowed::value)
        .write(numbersOut);
    open(pipeline);
    for (long time : List.of(100L, 1_100L, 2_100L)) {
      kafka.send(
          List.of(
              new ProducerRecord<>(input, 0, "k", "" + time),
              new ProducerRecord<>(input, 1, "k", "" + (time + 100))));
    }
    awaitOutput(List.of("2", "1"));
    kafka.send(List.of(new ProducerRecord<>(input, 0, "k", "300")));

    eventually(
        () ->
            assertThat(browser.texts("#time p"))
                .hasSize(2)
                .last()
                .asString()
                .contains("1 late record"));
    eventually(() -> assertThat(command("status").succeeds()).contains(browser.texts("#time p")));
    assertThat(browser.text("#time p"))
        .startsWith("Event time waits for " + input)
        .contains("due at 1970-01-01T00:00:02.999Z", "idleAfter");

    JsonNode counts = Web.parse(web.text("/overview")).get("stepRecords");
    assertThat(counts).map(JsonNode::asLong).startsWith(7L, 7L, 7L, 7L);
    eventually(
        () ->
            assertThat(browser.texts("#graph text[font-weight]"))
                .isNotEmpty()
                .allMatch(rate -> rate.startsWith("0/s")));
  }

  @Test
  void manyDeadLettersAreReadableOnAPhone() {
    kafka.createTopic(input, 1);
    kafka.send(badRecords(67));
    browser.narrowTo(390);

    open(copying().onFailure(OnFailure.deadLetter()));

    eventually(
        () ->
            assertThat(browser.text("#total"))
                .startsWith("67 in the topic")
                .contains("the latest 20", "semel redrive " + name));
    assertThat(browser.texts("#dead tr"))
        .hasSize(20)
        .first()
        .asString()
        .containsPattern("\\d{4}-\\d\\d-\\d\\d ")
        .contains("offset 66");
    assertThat(
            browser
                .run(
                    "return Math.min(...[...document.querySelectorAll('#dead td')].map(cell => cell.clientWidth))")
                .asInt())
        .isGreaterThan(280);
    assertThat(browser.run("return document.documentElement.scrollWidth").asInt())
        .isLessThanOrEqualTo(390);
  }

  @Test
  void selectedTextStaysAndABadLimitIsExplained() {
    kafka.createTopic(input, 1);
    open(counting());
    eventually(() -> assertThat(browser.text("#partitions td")).isEqualTo(input + "-0"));
    browser.run(
        "getSelection().selectAllChildren(document.querySelector('#partitions td').firstChild.parentNode)");

    sendNumbers(0, 42, 1);

    eventually(() -> assertThat(browser.texts("#partitions td")).contains("42"));
    assertThat(browser.run("return getSelection().toString()").asText()).isEqualTo(input + "-0");
    eventually(
        () ->
            assertThat(
                    browser
                        .run("return document.querySelector('#lag .curve').points.length")
                        .asInt())
                .isGreaterThan(1));
    browser.open(web.url("/state/count?limit=abc"));
    assertThat(browser.text("body")).contains("The limit must be a whole number from 1 to 1000.");
  }
}
