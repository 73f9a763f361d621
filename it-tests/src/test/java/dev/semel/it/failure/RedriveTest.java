package dev.semel.it.failure;

import static dev.semel.it.TestKafka.header;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.it.ProcessTest;
import dev.semel.it.TestKafka;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** The examples' dead letters, and the command that feeds them back. */
class RedriveTest extends ProcessTest {
  @Test
  void eachInvalidPaymentIsOneDeadLetterAndChangesNoBalance() {
    kafka.createTopic("payments", 1);
    List<ProducerRecord<String, String>> invalid =
        new ArrayList<>(
            Stream.of(
                    "not json",
                    null,
                    "",
                    "null",
                    "{\"id\":\"x\"}",
                    "{\"cents\":null}",
                    "{\"cents\":1.5}",
                    "{\"cents\":\"many\"}",
                    "{\"cents\":true}",
                    "{\"cents\":1e30}",
                    "{\"cents\":" + Long.MAX_VALUE + "}",
                    "[".repeat(200_000),
                    "{\"cents\":1,\"x\":" + "[".repeat(200_000) + "]".repeat(200_000) + "}")
                .map(value -> new ProducerRecord<>("payments", "a", value))
                .toList());
    invalid.add(new ProducerRecord<>("payments", null, "{\"cents\":1}"));
    kafka.send("payments", "a", "{\"id\":\"p0\",\"cents\":5}");
    kafka.send(invalid);
    kafka.send("payments", "a", "{\"id\":\"p1\",\"cents\":2}");

    run("ledger", "a", "--to-end").succeeds();

    assertThat(kafka.values("balances"))
        .containsExactly(
            "{\"id\":\"p0\",\"count\":1,\"balance\":5}",
            "{\"id\":\"p1\",\"count\":2,\"balance\":7}");
    assertThat(
            kafka.read("ledger-dead-letters").stream()
                .map(letter -> letter.key() + " " + Objects.hashCode(letter.value())))
        .containsExactlyElementsOf(
            invalid.stream()
                .map(record -> record.key() + " " + Objects.hashCode(record.value()))
                .toList());
    assertThat(semel("redrive", "ledger").succeeds())
        .contains(
            "1 in the step 'book payment': java.lang.ArithmeticException",
            "To feed back these 14, add --execute.");

    // As a run of the command would leave it if it were killed before its commit.
    kafka.send("payments", "a", "{\"id\":\"p2\",\"cents\":-7}");
    run("ledger", "a", "--to-end").succeeds();
    var killed = kafka.producer(Map.of("transactional.id", "ledger--redrive"));
    killed.initTransactions();
    killed.beginTransaction();
    var overflow = kafka.read("ledger-dead-letters").get(10);
    String key =
        Wait.get(kafka.admin().describeTopics(List.of("ledger-dead-letters")).allTopicNames())
                .get("ledger-dead-letters")
                .topicId()
            + ":0:"
            + overflow.offset();
    Wait.get(
        killed.send(
            new ProducerRecord<>("ledger--redrive", 0, key, overflow.value(), overflow.headers())));
    killed.close(Duration.ZERO);

    assertThat(semel("redrive", "ledger", "--cause", "overflow", "--execute").succeeds())
        .contains("Fed back 1.");
    assertThat(
            semel("redrive", "ledger", "--letter", "0:" + overflow.offset(), "--execute")
                .succeeds())
        .contains("1 redriven before", "nothing to feed back");
    run("ledger", "a", "--to-end").succeeds();
    run("ledger", "b", "--to-end").succeeds();

    assertThat(kafka.values("balances"))
        .hasSize(4)
        .last()
        .asString()
        .contains("\"count\":4,\"balance\":" + Long.MAX_VALUE);
    assertThat(kafka.read("payments")).as("what other readers of the input see").hasSize(17);
    var unknown = semel("redrive", "ledgr");
    assertThat(unknown.awaitExit()).isEqualTo(1);
    assertThat(unknown.err()).contains("ledgr-dead-letters does not exist").doesNotContain("\tat ");
  }

  @Test
  void anOrderWhoseRiskCallFailedForGoodGetsItsReceiptOnceWhenItIsRedriven() throws Exception {
    AtomicBoolean down = new AtomicBoolean(true);
    Set<String> keysOfFailing = ConcurrentHashMap.newKeySet();
    HttpServer risk =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    risk.createContext(
        "/",
        exchange -> {
          try (exchange) {
            boolean failing =
                TestKafka.text(exchange.getRequestBody().readAllBytes()).equals("200");
            if (failing) {
              keysOfFailing.add(exchange.getRequestHeaders().getFirst("Idempotency-Key"));
            }
            exchange.sendResponseHeaders(failing && down.get() ? 503 : 200, 1);
            exchange.getResponseBody().write('9');
          }
        });
    risk.start();
    try {
      sendOrdersAndPayments();
      semel(
          List.of("run", "checkout", "--state-dir", scratch.resolve("a").toString()),
          "-Dcheckout.risk.url=http://127.0.0.1:" + risk.getAddress().getPort() + "/");
      PipelineTest.eventually(
          () ->
              assertThat(kafka.read("checkout-dead-letters"))
                  .singleElement()
                  .satisfies(
                      letter -> assertThat(header(letter, "semel.attempts")).isEqualTo("4")));
      PipelineTest.eventually(
          () -> assertThat(kafka.valuesByKey("alerts")).containsOnlyKeys("o3", "o4"));
      PipelineTest.eventually(
          () -> assertThat(kafka.valuesByKey("receipts")).containsOnlyKeys("o1", "o4"));

      down.set(false);
      semel("redrive", "checkout", "--execute").succeeds();
      semel("redrive", "checkout", "--execute").succeeds();

      PipelineTest.eventually(
          () ->
              assertThat(kafka.valuesByKey("receipts").get("o2"))
                  .containsExactly(
                      "{\"order\":\"o2\",\"customer\":\"c\",\"cents\":200,\"payment\":\"p2\",\"paidCents\":200,\"risk\":9}"));
      assertThat(kafka.values("receipts")).hasSize(3);
      assertThat(kafka.values("alerts")).hasSize(2);
      assertThat(keysOfFailing).hasSize(1);
    } finally {
      risk.stop(0);
    }
  }

  @Test
  void checkoutRunsWithItsOwnRiskService() {
    sendOrdersAndPayments();

    run("checkout", "a", "--to-end").succeeds();

    assertThat(kafka.read("receipts"))
        .extracting(ConsumerRecord::key)
        .containsExactlyInAnyOrder("o1", "o2", "o4");
    assertThat(kafka.read("alerts"))
        .extracting(ConsumerRecord::key)
        .containsExactlyInAnyOrder("o3", "o4", "o5");
  }

  /**
   * The first is sent twice, the third is never paid, the fourth is paid late, and the fifth moves
   * time on.
   */
  private void sendOrdersAndPayments() {
    kafka.createTopic("orders", 1);
    kafka.createTopic("payments-received", 1);
    long start = System.currentTimeMillis() - Duration.ofHours(1).toMillis();
    for (int n : new int[] {1, 1, 2, 3, 4, 5}) {
      kafka.send(
          List.of(
              new ProducerRecord<>(
                  "orders",
                  0,
                  start + (n == 5 ? 3_000_000 : 0),
                  "o" + n,
                  "{\"id\":\"o%d\",\"customer\":\"c\",\"cents\":%d}".formatted(n, 100 * n))));
    }
    for (int n : new int[] {1, 2, 2, 4}) {
      kafka.send(
          List.of(
              new ProducerRecord<>(
                  "payments-received",
                  0,
                  start + (n == 4 ? 3_000_000 : 1_000),
                  "o" + n,
                  "{\"id\":\"p%d\",\"cents\":%d}".formatted(n, 100 * n))));
    }
  }
}
