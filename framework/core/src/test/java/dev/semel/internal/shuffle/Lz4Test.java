package dev.semel.internal.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class Lz4Test {
  /** Ends as a killed process does, with no hook. */
  static final class Killed {
    public static void main(String[] args) {
      System.out.println(Lz4.FACTORY.fastCompressor().compress(new byte[1_000]).length < 100);
      Runtime.getRuntime().halt(0);
    }
  }

  @Test
  void aKilledProcessLeavesNoFileBehind(@TempDir Path temporary) throws Exception {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                System.getProperty("java.class.path"),
                Killed.class.getName())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8)).contains("true");
    assertThat(process.waitFor()).isZero();
    assertThat(temporary).isEmptyDirectory();
  }
}
