package dev.semel.it;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the programs that some tests need. */
public final class Programs {
  private Programs() {}

  /** Skips the test, aloud, if it is not on the path. */
  public static Path orSkip(String name) {
    Optional<Path> program =
        Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
            .map(directory -> Path.of(directory, name))
            .filter(Files::isExecutable)
            .findFirst();
    if (program.isEmpty()) {
      System.out.println("SKIPPED: " + name + " is not on the PATH");
    }
    assumeTrue(program.isPresent(), name + " is not on the PATH");
    return program.get();
  }
}
