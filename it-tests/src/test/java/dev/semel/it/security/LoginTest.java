package dev.semel.it.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.SemelException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** A pipeline that cannot log in says why at its start, and shows no secret. */
class LoginTest extends SecurePipelineTest {
  @Test
  void aWrongPassword() {
    assertThat(refusal("sasl.jaas.config", SecureKafka.login("\"wrong-s3cret\"")))
        .hasMessageContainingAll("Invalid username or password", "sasl.jaas.config");
  }

  /** Kafka's parser takes the second word for a key, and quotes it. */
  @Test
  void aPasswordThatLacksItsQuotes() {
    assertThat(refusal("sasl.jaas.config", SecureKafka.login("my s3cret")))
        .hasMessageContainingAll("sasl.jaas.config", "quotes");
  }

  @Test
  void anUntrustedCertificate() throws Exception {
    Path other = SecureKafka.selfSigned(scratch.resolve("other.p12"));

    assertThat(refusal("ssl.truststore.location", other.toString()))
        .hasMessageContainingAll("TLS handshake", "certification path", "ssl.truststore");
  }

  @Test
  void aWrongPasswordForTheTrustStore() {
    assertThat(refusal("ssl.truststore.password", "wrong-s3cret"))
        .hasMessageContainingAll("broker.p12", "password was incorrect");
  }

  @Test
  void aPlaintextClient() {
    assertThat(refusal("security.protocol", "PLAINTEXT", "connect.timeout.ms", 1_000))
        .hasMessageContaining("security.protocol");
  }

  private SemelException refusal(Object... settings) {
    SemelException failure = failureOf(counting(), loggedIn(settings));
    assertShowsNoSecret(failure);
    return failure;
  }
}
