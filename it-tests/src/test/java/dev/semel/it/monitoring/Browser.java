package dev.semel.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.it.PipelineTest;
import dev.semel.it.Programs;
import dev.semel.it.Web;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Headless Chromium, through the few WebDriver calls that the tests need. It resolves no name, so
 * it stays on loopback.
 */
final class Browser implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Web driver = Web.onFreePort();
  private final Process process;
  private String session = "/session";

  Browser(Path scratch) throws IOException {
    process =
        new ProcessBuilder(Programs.orSkip("chromedriver").toString(), "--port=" + driver.port())
            .redirectErrorStream(true)
            .redirectOutput(scratch.resolve("driver.log").toFile())
            .start();
    try {
      PipelineTest.eventually(() -> driver.text("/status"));
      List<String> flags =
          List.of(
              "--headless",
              "--no-sandbox",
              "--disable-gpu",
              "--disable-quic",
              "--no-first-run",
              "--disable-dev-shm-usage",
              "--no-proxy-server",
              "--disable-background-networking",
              "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
      session +=
          "/"
              + post(
                      "",
                      Map.of(
                          "capabilities",
                          Map.of(
                              "alwaysMatch",
                              Map.of(
                                  "goog:chromeOptions",
                                  Map.of("args", flags),
                                  "goog:loggingPrefs",
                                  Map.of("browser", "SEVERE")))))
                  .get("sessionId")
                  .asText();
    } catch (RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  private JsonNode post(String path, Map<String, ?> body) {
    var response = driver.send("POST", session + path, JSON.valueToTree(body).toString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return Web.parse(response.body()).get("value");
  }

  void open(String url) {
    post("/url", Map.of("url", url));
  }

  /** Returns the text of each element that the selector finds. */
  List<String> texts(String selector) {
    return run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  /** Returns the text of the first such element, or nothing. */
  String text(String selector) {
    return texts(selector).stream().findFirst().orElse("");
  }

  /** Runs the body of a function in the page. */
  JsonNode run(String script, Object... arguments) {
    return post("/execute/sync", Map.of("script", script, "args", List.of(arguments)));
  }

  /** Has it show pages as a phone of this width would. */
  void narrowTo(int pixels) {
    post(
        "/goog/cdp/execute",
        Map.of(
            "cmd",
            "Emulation.setDeviceMetricsOverride",
            "params",
            Map.of("width", pixels, "height", 800, "deviceScaleFactor", 1, "mobile", false)));
  }

  /** Types a line into a field. */
  void enter(String selector, String text) {
    String element =
        "/element/"
            + post("/element", Map.of("using", "css selector", "value", selector))
                .elements()
                .next()
                .asText();
    post(element + "/clear", Map.of());
    post(element + "/value", Map.of("text", text + "\uE007"));
  }

  /** Returns the errors that its console has had since the last call. */
  List<String> errors() {
    return post("/se/log", Map.of("type", "browser")).findValuesAsText("message");
  }

  @Override
  public void close() {
    List<ProcessHandle> children = process.descendants().toList();
    try {
      driver.send("DELETE", session, "");
    } finally {
      process.destroyForcibly().onExit().join();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }
}
