package dev.semel.it.snapshots;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Running;
import dev.semel.it.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class S3SnapshotsTest extends SnapshotsTest {
  private static SeaweedFs server;

  @BeforeAll
  static void startServer(@TempDir Path directory) throws IOException {
    server = new SeaweedFs(Programs.orSkip("weed"), directory);
  }

  @AfterAll
  static void stopServer() {
    if (server != null) {
      server.close();
    }
  }

  @Override
  Map<String, Object> place() {
    return Map.of(
        "state.snapshots.uri", "s3://" + SeaweedFs.BUCKET + "/some/prefix",
        "state.snapshots.s3.endpoint", server.endpoint,
        "state.snapshots.s3.region", SeaweedFs.REGION,
        "state.snapshots.s3.access.key", SeaweedFs.ACCESS_KEY,
        "state.snapshots.s3.secret.key", SeaweedFs.SECRET_KEY);
  }

  private void takeOne() {
    kafka.createTopic(input, 1);
    try (Running running = startOnEmptyDisk(counting())) {
      countOnce();
      awaitSnapshot(0);
    }
  }

  @Test
  void aWrongSecretLeadsToTheChangelogAndIsNotLogged() {
    takeOne();

    assertThat(restore("state.snapshots.s3.secret.key", "a-wrong-secret"))
        .contains("its snapshots cannot be listed", "403");
    assertThat(logged()).doesNotContain("a-wrong-secret", SeaweedFs.SECRET_KEY);
  }

  @Test
  void aServerThatNeverAnswersLeadsToTheChangelog() throws IOException {
    takeOne();

    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      assertThat(
              restore("state.snapshots.s3.endpoint", "http://127.0.0.1:" + silent.getLocalPort()))
          .contains("is restored from its changelog, since its snapshots");
    }
  }
}
