package dev.semel.it.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.OnFailure;
import dev.semel.Running;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.it.Web;
import dev.semel.window.EventTime;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HttpTest extends PipelineTest {
  private final Web web = Web.onFreePort();

  @BeforeEach
  void createInput() {
    kafka.createTopic(input, 1);
  }

  private double metric(String start) {
    return web.text("/metrics")
        .lines()
        .filter(line -> line.startsWith(start))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  @Test
  void metricsCountWhatHappened() {
    var numbers =
        pipeline.onFailure(OnFailure.deadLetter()).read(numbersIn, EventTime.<Long>of(n -> n));
    numbers.sortByTime("in-order"); // It refuses the last record, which the count takes.
    numbers
        .map(
            n -> {
              sleep(30);
              return 6 / (n - 2);
            })
        .named("say \"hi\"\nup 1")
        .aggregate("count", Aggregate.count())
        .write(numbersOut);
    sendNumbers(0, 10, 1);
    sendNumbers(1, 2, 1);
    Running running = start(pipeline, "http.listen", web.listen());

    eventually(() -> assertThat(metric("semel_records_out_total")).isEqualTo(12));
    // The cache misses the one key's count, and the sort's counter and watermark.
    eventually(
        () ->
            assertThat(
                    Stream.of(
                            "records_in", "dead_letters", "late_records", "cache_misses", "aborts")
                        .map(what -> metric("semel_" + what + "_total")))
                .containsExactly(11.0, 1.0, 1.0, 3.0, 0.0));
    eventually(
        () ->
            assertThat(
                    Stream.of(
                        "commits_seconds_sum",
                        "rebalances_total",
                        "cache_hits_total",
                        "state_native_bytes",
                        "watermark_delay_seconds",
                        "step_seconds_total",
                        "tasks_running"))
                .allSatisfy(what -> assertThat(metric("semel_" + what)).as(what).isPositive()));
    assertThat(web.text("/metrics"))
        .contains("step=\"say \\\"hi\\\"\\nup 1\"")
        .doesNotContain("\nup 1");

    Wait.unchecked(
        () -> {
          running.pause();
          return null;
        });
    sendNumbers(20, 27, 1);
    eventually(() -> assertThat(metric("semel_lag{")).isEqualTo(7));
  }

  @Test
  void withATokenOnlyHealthIsOpenAndNoPageHasAPassword() {
    start(
        counting(),
        "http.listen",
        web.listen(),
        "http.token",
        "hunter2",
        "ssl.key.password",
        "swordfish");
    eventually(() -> assertThat(web.status("/health/ready")).isEqualTo(200));

    for (String path :
        List.of("/", "/dashboard.js", "/overview", "/metrics", "/state/count", "/peer/status")) {
      assertThat(web.status(path)).as(path).isEqualTo(401);
      assertThat(web.status(path, "Authorization", "Bearer hunter3")).as(path).isEqualTo(401);
      assertThat(web.text(path, "Authorization", "Bearer hunter2"))
          .doesNotContain("hunter2", "swordfish");
    }
    assertThat(logged()).doesNotContain("hunter2", "swordfish");
  }

  @Test
  void itOnlyReadsAndClientsThatDawdleStallNothing() throws Exception {
    Running running = start(counting(), "http.listen", web.listen());
    assertThat(web.send("DELETE", "/state/count/k0", "").statusCode()).isEqualTo(405);
    assertThat(web.status("/state/count/" + "k".repeat(20_000))).isEqualTo(414);
    assertThat(web.status("/peer/entries?from=zz")).isEqualTo(400);
    assertThat(web.status("/Routes.class")).isEqualTo(404);

    List<Socket> silent = new ArrayList<>();
    try {
      for (int i = 0; i < 10; i++) {
        silent.add(new Socket(InetAddress.getLoopbackAddress(), web.port()));
        silent.get(i).getOutputStream().write("GET / HT".getBytes(UTF_8));
      }
      sendNumbers(0, 3, 1);
      eventually(() -> assertThat(web.text("/state/count/k0")).isEqualTo("3"));
    } finally {
      silent.forEach(socket -> Utils.closeQuietly(socket, "a client"));
    }

    assertThatThrownBy(
            () -> start(counting(), "http.listen", web.listen(), "state.dir", scratch.resolve("b")))
        .hasMessageContaining("Cannot listen on " + web.port());
    assertThatThrownBy(() -> start(counting(), "http.listen", "eighty"))
        .hasMessageContaining("PORT or HOST:PORT");
    running.close();
    assertThatThrownBy(() -> web.status("/health/live")).hasCauseInstanceOf(IOException.class);
  }

  @Test
  void aClientThatDawdlesIsCutOff() throws Exception {
    start(counting(), "http.listen", web.listen());
    try (Socket silent = new Socket(InetAddress.getLoopbackAddress(), web.port())) {
      silent.getOutputStream().write("GET / HT".getBytes(UTF_8));
      silent.setSoTimeout(60_000);

      assertThat(silent.getInputStream().read()).isEqualTo(-1);
    }
  }
}
