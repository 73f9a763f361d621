package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.harness.Ports;
import dev.semel.harness.Wait;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** An instance's HTTP on a free port of loopback. */
public record Web(int port) {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final ObjectMapper JSON = new ObjectMapper();

  public static Web onFreePort() {
    return new Web(Ports.free());
  }

  public static JsonNode parse(String json) {
    return Wait.unchecked(() -> JSON.readTree(json));
  }

  public String listen() {
    return String.valueOf(port);
  }

  public String url(String path) {
    return "http://127.0.0.1:" + port + path;
  }

  /** {@code headers} alternates names and values. */
  public HttpResponse<String> send(String method, String path, String body, String... headers) {
    var request =
        HttpRequest.newBuilder(URI.create(url(path)))
            .timeout(Duration.ofSeconds(60))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    return Wait.unchecked(
        () ->
            HTTP.send(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofString()));
  }

  public int status(String path, String... headers) {
    return send("GET", path, "", headers).statusCode();
  }

  public String text(String path, String... headers) {
    HttpResponse<String> response = send("GET", path, "", headers);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }
}
