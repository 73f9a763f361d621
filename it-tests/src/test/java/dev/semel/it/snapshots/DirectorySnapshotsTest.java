package dev.semel.it.snapshots;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.SemelException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DirectorySnapshotsTest extends SnapshotsTest {
  @Override
  Map<String, Object> place() {
    return Map.of("state.snapshots.uri", "file:" + scratch.resolve("my snapshots"));
  }

  @Test
  void aPlaceThatCannotBeWrittenStopsNothingAndIsUsedOnceItCan() throws IOException {
    kafka.createTopic(input, 1);
    Path obstacle = Files.createFile(scratch.resolve("my snapshots"));
    startOnEmptyDisk(counting());
    countOnce();
    eventually(
        () ->
            assertThat(logged())
                .contains("The snapshot of the task %s-0 has failed".formatted(input)));
    countOnce();

    Files.delete(obstacle);

    awaitSnapshot(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /var/snapshots         | must be file:DIRECTORY or s3://BUCKET/PREFIX
          file://host/snapshots  | names a host
          s3:///prefix           | names no bucket
          s3://me:hidden@bucket/ | may have neither a user
          s3://me:hidden/x@b     | names no bucket
          file:/a%zz             | is no URI
          """)
  void aPlaceThatIsNoneIsRefusedAtTheStart(String uri, String message) {
    assertThatThrownBy(() -> start(counting(), "state.snapshots.uri", uri))
        .isInstanceOf(SemelException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hidden");
  }
}
