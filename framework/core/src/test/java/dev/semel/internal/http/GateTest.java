package dev.semel.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Base64;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GateTest {
  private static int status(Gate gate, String authorization, String host) {
    Response refusal = gate.refusal(authorization, host);
    return refusal == null ? 200 : refusal.status();
  }

  @Test
  void beyondLoopbackNothingPassesWithoutAToken() {
    Gate gate = new Gate("", false);

    assertThat(
            Stream.of(null, "Bearer ", "Basic Og==").map(given -> status(gate, given, "localhost")))
        .containsOnly(401);
  }

  @Test
  void aTokenIsGivenAsABearerOrAsAPassword() {
    Gate gate = new Gate("s3:cret", false);
    String login = "Basic " + Base64.getEncoder().encodeToString("anyone:s3:cret".getBytes(UTF_8));

    assertThat(
            Stream.of("Bearer s3:cret", "bearer  s3:cret", login)
                .map(given -> status(gate, given, "any")))
        .containsOnly(200);
    assertThat(
            Stream.of(null, "", "Bearer s3", "s3:cret", "Basic ???")
                .map(given -> status(gate, given, "any")))
        .containsOnly(401);
  }

  @Test
  void onLoopbackOnlyALocalNamePasses() {
    Gate gate = new Gate("", true);

    assertThat(
            Stream.of("localhost:80", "127.0.0.1", "[::1]:8080")
                .map(host -> status(gate, null, host)))
        .containsOnly(200);
    assertThat(
            Stream.of("example.org", "localhost.example.org", "127.0.0.1.example.org")
                .map(host -> status(gate, null, host)))
        .containsOnly(403);
  }
}
