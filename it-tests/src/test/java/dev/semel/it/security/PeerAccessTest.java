package dev.semel.it.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.semel.Running;
import dev.semel.StateView;
import dev.semel.it.PipelineTest;
import dev.semel.it.Web;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A mock listener has the address that an instance advertises, and passes requests on to it. */
class PeerAccessTest extends PipelineTest {
  private static final String TOKEN = "open-sesame";

  private record Seen(String request, int status, String reply) {}

  private final Web owner = Web.onFreePort();
  private final HttpServer mock;
  private final List<Seen> seen = new CopyOnWriteArrayList<>();
  private volatile boolean repeatsOldReplies;

  PeerAccessTest() throws IOException {
    mock = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    mock.createContext("/", this::passOn);
    mock.start();
  }

  @AfterEach
  void stopMock() {
    mock.stop(0);
  }

  private void passOn(HttpExchange exchange) throws IOException {
    try (exchange) {
      var onward =
          (HttpURLConnection)
              URI.create(owner.url(exchange.getRequestURI().toString())).toURL().openConnection();
      onward.setRequestProperty(
          "Authorization", exchange.getRequestHeaders().getFirst("Authorization"));
      int status = onward.getResponseCode();
      byte[] body =
          (status < 400 ? onward.getInputStream() : onward.getErrorStream()).readAllBytes();
      if (repeatsOldReplies) {
        body = seen.get(seen.size() - 1).reply.getBytes(ISO_8859_1);
      }
      seen.add(
          new Seen(
              exchange.getRequestURI() + " " + exchange.getRequestHeaders().entrySet(),
              status,
              new String(body, ISO_8859_1)));
      exchange
          .getResponseHeaders()
          .set(
              "Semel-Instance",
              Objects.requireNonNullElse(onward.getHeaderField("Semel-Instance"), ""));
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private void sendToBothPartitions() {
    kafka.send(
        IntStream.range(0, 2)
            .mapToObj(n -> new ProducerRecord<>(input, n, "customer" + n, "0"))
            .toList());
  }

  @Test
  void itLearnsNeitherTheTokenNorTheStateAndCannotAnswerForTheInstance() {
    kafka.createTopic(input, 2);
    Running there =
        start(
            counting(),
            "http.listen",
            owner.listen(),
            "http.advertised",
            "127.0.0.1:" + mock.getAddress().getPort(),
            "http.token",
            TOKEN,
            "state.dir",
            scratch.resolve("b"));
    Running here = start(counting(), "http.token", TOKEN);
    awaitPartitions(here, 1);
    awaitPartitions(there, 1);
    StateView<String, Long> counts = here.state("count", String.class, Long.class);

    sendToBothPartitions();
    awaitCountsOf(counts, 1);
    assertThat(seen).extracting(Seen::status).contains(200);

    // Its answers are passed over, so the query reads the changelog.
    repeatsOldReplies = true;
    sendToBothPartitions();
    awaitCountsOf(counts, 2);

    assertThat(seen.toString()).doesNotContain(TOKEN, "customer");
    assertThat(command("status", "--set", "http.token=" + TOKEN).succeeds())
        .contains("gives no answer");
    repeatsOldReplies = false;
    assertThat(command("status", "--set", "http.token=" + TOKEN).succeeds())
        .doesNotContain("gives no answer");
    assertThat(seen.toString()).doesNotContain(TOKEN);
  }

  private void awaitCountsOf(StateView<String, Long> counts, long each) {
    eventually(() -> assertThat(kafka.values(output)).hasSize(2 * (int) each));
    eventually(
        () ->
            assertThatCode(
                    () ->
                        assertThat(counts.range("a", "z", 5))
                            .containsExactly(
                                Map.entry("customer0", each), Map.entry("customer1", each)))
                .doesNotThrowAnyException());
  }
}
