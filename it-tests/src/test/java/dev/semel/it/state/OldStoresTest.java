package dev.semel.it.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Running;
import dev.semel.it.PipelineTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Stores that no task uses go in the end, however short each run of the instance is. */
class OldStoresTest extends PipelineTest {
  private Path store(String task) {
    return scratch.resolve("a").resolve(name).resolve("stores").resolve(task);
  }

  private Path copy(Path store, String task) throws IOException {
    Path copy = Files.createDirectory(store(task));
    try (Stream<Path> files = Files.list(store)) {
      for (Path file : files.toList()) {
        Files.copy(file, copy.resolve(file.getFileName()));
      }
    }
    return copy;
  }

  /** Moves all that is dated in a store into the past. */
  private static void age(Path store, Duration age) throws IOException {
    try (Stream<Path> files = Files.walk(store)) {
      for (Path file : files.toList()) {
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(age)));
      }
    }
  }

  private void restartAndCountTo(int count) {
    sendNumbers(0, 1, 1);
    try (Running running = start(counting())) {
      awaitPartitions(running, 1);
      awaitCounts(1, count);
    }
  }

  @Test
  void thoseOfOtherTasksAndOfRemovedStagesGoAfterADayOfRestarts() throws Exception {
    kafka.createTopic(input, 1);
    restartAndCountTo(1);
    Path own = store(input + "-0");
    Path elsewhere = copy(own, input + "-1");
    Path removed = copy(own, "removed-0");
    Path recent = copy(own, "recent-0");
    restartAndCountTo(2);
    assertThat(List.of(elsewhere, removed, recent)).allMatch(Files::isDirectory);

    for (Path store : List.of(own, elsewhere, removed)) {
      age(store, Duration.ofHours(25));
    }
    age(recent, Duration.ofHours(23));
    restartAndCountTo(3);

    assertThat(List.of(elsewhere, removed)).noneMatch(Files::exists);
    assertThat(recent).isNotEmptyDirectory();
    assertThat(logged()).doesNotContain("store of the task " + input + "-0");
  }
}
