package dev.semel.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Only its owner can read a state directory. */
@DisabledOnOs(OS.WINDOWS)
class StateDirectoryTest {
  @TempDir Path root;

  private static String modeOf(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }

  private static Path directory(Path path, String mode) throws IOException {
    return Files.setPosixFilePermissions(
        Files.createDirectories(path), PosixFilePermissions.fromString(mode));
  }

  private static Path giveAway(Path path) throws IOException {
    assumeTrue(System.getProperty("user.name").equals("root"), "Only root can give a file away.");
    return Files.setOwner(
        path, path.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
  }

  @Test
  void aNewOneIsPrivateAndTheDirectoryAroundItStaysAsItWas() throws IOException {
    StateDirectory.lock(directory(root.resolve("volume"), "rwxrwxr-x"), "job").close();

    assertThat(modeOf(root.resolve("volume/job"))).isEqualTo("rwx------");
    assertThat(modeOf(root.resolve("volume"))).isEqualTo("rwxrwxr-x");
  }

  @Test
  void oneThatWasOpenToAllBecomesPrivateAndKeepsWhatItHas() throws IOException {
    Path job = directory(root.resolve("job"), "rwxr-xr-x");
    String id = "0b9f6c1e-8a3d-4c57-9a01-5d2e7f3b6a48";
    Files.writeString(job.resolve("identity"), "format=1\ninstance=" + id + "\n");

    try (var directory = StateDirectory.lock(root, "job")) {
      assertThat(directory.instanceId()).isEqualTo(id);
    }
    assertThat(modeOf(job)).isEqualTo("rwx------");
  }

  @Test
  void theDefaultInASharedDirectoryIsPrivateToo() throws IOException {
    Path own = directory(root.resolve("tmp"), "rwxrwxrwx").resolve("semel-ada");

    StateDirectory.lock(own, "job").close();

    assertThat(modeOf(own)).isEqualTo("rwx------");
    assertThat(root.resolve("tmp").toFile().list()).containsExactly("semel-ada");
  }

  @Test
  void itIsRefusedIfAnotherUserMadeItFirst() throws IOException {
    Path shared = directory(root.resolve("tmp"), "rwxrwxrwx");
    Path taken = giveAway(directory(shared.resolve("semel-ada"), "rwxrwxrwx"));

    assertThatThrownBy(() -> StateDirectory.lock(taken, "job"))
        .hasMessageContainingAll(taken.toString(), "belongs to the user nobody", "state.dir");
    assertThat(taken).isEmptyDirectory();
  }

  @Test
  void aVolumeOfAnotherUserCanBeUsed() throws IOException {
    Path volume = giveAway(directory(root.resolve("volume"), "rwxrwxrwx"));

    StateDirectory.lock(volume, "job").close();

    assertThat(modeOf(volume.resolve("job"))).isEqualTo("rwx------");
  }

  @Test
  void soCanAFileSystemWithoutPermissions() throws IOException {
    try (FileSystem zip =
        FileSystems.newFileSystem(root.resolve("disk.zip"), Map.of("create", "true"))) {
      PrivateDirectory.prepare(zip.getPath("/semel-ada"), "job");

      assertThat(zip.getPath("/semel-ada/job")).isDirectory();
    }
  }
}
