package dev.semel.it;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.semel.harness.PostgresServer;
import java.io.IOException;

/** Starts a test's PostgreSQL, or skips the test aloud. */
public final class TestPostgres {
  private TestPostgres() {}

  public static PostgresServer start(String... settings) throws IOException {
    if (!PostgresServer.installed()) {
      System.out.println("SKIPPED: " + PostgresServer.MISSING);
    }
    assumeTrue(PostgresServer.installed(), PostgresServer.MISSING);
    return new PostgresServer(settings);
  }
}
