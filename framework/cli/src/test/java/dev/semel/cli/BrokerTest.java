package dev.semel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class BrokerTest {
  @Test
  @Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void servesAtTheAddressItPrintsAndCleansUpOnSigterm(@TempDir Path temporary) throws Exception {
    ProcessBuilder builder = Jvm.semel("broker", "--port", "0");
    builder.command().add(1, "-Djava.io.tmpdir=" + temporary);
    Process broker = builder.start();
    try {
      String ready = broker.inputReader(UTF_8).readLine();
      assertThat(ready).matches("Kafka is ready at 127\\.0\\.0\\.1:\\d+");
      String address = ready.substring(ready.lastIndexOf(' ') + 1);
      assertThat(
              Outcome.of(
                      "tail", "t", "--bootstrap-server", address, "--set=connect.timeout.ms=60000")
                  .err())
          .contains("does not exist");
      assertThat(secondBrokerIn(temporary.toFile().listFiles(File::isDirectory)[0]))
          .contains("Another broker is using the directory");

      broker.destroy();

      assertThat(broker.waitFor()).isZero();
      assertThat(temporary).isEmptyDirectory();
    } finally {
      broker.destroyForcibly();
    }
  }

  private static String secondBrokerIn(File data) throws Exception {
    Process second = Jvm.semel("broker", "--port", "0", "--dir", data.toString()).start();
    try {
      assertThat(second.waitFor(2, TimeUnit.MINUTES)).isTrue();
      return new String(second.getErrorStream().readAllBytes(), UTF_8);
    } finally {
      second.destroyForcibly();
    }
  }
}
