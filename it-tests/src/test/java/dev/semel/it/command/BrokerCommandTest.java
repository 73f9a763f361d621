package dev.semel.it.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.it.SemelProcess;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("integration")
@Timeout(300)
class BrokerCommandTest {
  @TempDir Path scratch;

  @Test
  void servesAtTheAddressItPrintsAndCleansUpOnSigterm(@TempDir Path temporary) {
    try (var broker =
        SemelProcess.start(
            scratch, List.of("broker", "--port", "0"), "-Djava.io.tmpdir=" + temporary)) {
      broker.awaitOut("\n");
      String ready = broker.out().lines().findFirst().orElseThrow();
      assertThat(ready).matches("Kafka is ready at 127\\.0\\.0\\.1:\\d+");
      String address = ready.substring(ready.lastIndexOf(' ') + 1);
      assertThat(
              refusalOf(
                  "tail", "t", "--bootstrap-server", address, "--set=connect.timeout.ms=60000"))
          .contains("does not exist");

      File data = temporary.toFile().listFiles(File::isDirectory)[0];
      assertThat(refusalOf("broker", "--port", "0", "--dir", data.toString()))
          .contains("Another broker is using the directory");

      broker.terminate();
      broker.succeeds();
      assertThat(temporary).isEmptyDirectory();
    }
  }

  private String refusalOf(String... arguments) {
    try (var process = SemelProcess.start(scratch, List.of(arguments))) {
      return process.fails();
    }
  }
}
