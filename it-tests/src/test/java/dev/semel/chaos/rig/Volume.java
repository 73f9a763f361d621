package dev.semel.chaos.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.semel.harness.Child;
import dev.semel.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A small tmpfs that only one worker sees. An idle process keeps its mount namespace, so that the
 * files outlast a restart of the worker. It needs no privileges.
 */
public final class Volume implements AutoCloseable {
  private static final String MOUNT =
      "exec unshare -Urm sh -c 'mount -t tmpfs -o size=%dm tmpfs \"$0\" && echo mounted && exec cat' \"$0\"";

  private final Child keeper;
  private final Path ballast;
  private final int megabytes;

  /** Skips the test, and says so, where the system does not allow it. */
  Volume(Path mountPoint, int megabytes) {
    this.megabytes = megabytes;
    Wait.unchecked(() -> Files.createDirectories(mountPoint));
    keeper =
        Child.start(
            List.of("sh", "-c", MOUNT.formatted(megabytes), mountPoint.toString()),
            mountPoint.resolveSibling("volume.log"));
    Wait.until("a volume", () -> !keeper.alive() || keeper.log().equals("mounted\n"));
    if (!keeper.alive()) {
      String message = "SKIPPED: a full disk needs Linux's user namespaces. " + keeper.log();
      System.err.println(message);
      abort(message);
    }
    ballast = Path.of("/proc/" + keeper.pid() + "/root" + mountPoint, "ballast");
  }

  /** Returns the words that make a command run where the volume is mounted. */
  List<String> launcher() {
    return List.of("nsenter", "-t", "" + keeper.pid(), "-U", "-m", "--preserve-credentials");
  }

  public void fill() {
    try (var out = Files.newOutputStream(ballast)) {
      byte[] page = new byte[4096];
      for (int pages = 0; pages <= megabytes * 256; pages++) {
        out.write(page);
      }
      throw new AssertionError("The volume holds more than " + megabytes + " MB.");
    } catch (IOException e) {
      assertThat(ballast).as(e.toString()).isNotEmptyFile();
    }
  }

  public void free() {
    Wait.unchecked(() -> Files.deleteIfExists(ballast));
  }

  @Override
  public void close() {
    keeper.kill();
  }
}
