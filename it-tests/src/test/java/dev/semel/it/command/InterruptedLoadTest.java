package dev.semel.it.command;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Wait;
import dev.semel.it.Patience;
import dev.semel.it.PipelineTest;
import dev.semel.it.SemelProcess;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A signal reaches {@code semel load} while it writes. */
class InterruptedLoadTest extends PipelineTest {
  private static final int ROWS = 100_000;
  private static final String TABLE =
      IntStream.range(0, ROWS)
          .mapToObj(i -> "k" + i % 50 + "," + i)
          .collect(joining("\n", "k,n\n", ""));

  @BeforeEach
  void createTopic() {
    kafka.createTopic(input, 1);
  }

  @Test
  void sigtermAbortsALoadFromAPipe() {
    try (var load = slowLoad("/dev/stdin")) {
      load.pipe(TABLE);
      awaitFirstWrite();
      load.terminate();

      assertThat(load.awaitExit()).isEqualTo(1);
      assertThat(load.err()).contains("Stopped. Nothing was loaded.");
    }
    long written = end(IsolationLevel.READ_UNCOMMITTED);
    assertThat(written).isPositive();
    Wait.until("the abort", () -> end(IsolationLevel.READ_COMMITTED) >= written);
    assertThat(kafka.read(input)).isEmpty();
  }

  @Test
  void aSecondTryClearsAwayAKilledLoad() throws Exception {
    String file = Files.writeString(scratch.resolve("rows.csv"), TABLE + "\n").toString();
    try (var load = slowLoad(file)) {
      awaitFirstWrite();
      load.kill();
    }

    try (var load = load(file)) {
      load.succeeds();
    }
    assertThat(kafka.read(input)).hasSize(ROWS);
  }

  /** A request for each row keeps the load busy for longer than a test needs to stop it. */
  private SemelProcess slowLoad(String file) {
    return load(file, "--set=batch.size=1", "--set=buffer.memory=10000");
  }

  private SemelProcess load(String file, String... flags) {
    List<String> arguments =
        new ArrayList<>(
            List.of("load", file, "--topic", input, "--bootstrap-server", kafka.servers()));
    arguments.addAll(List.of(flags));
    return SemelProcess.start(scratch, Patience.addedTo(arguments));
  }

  private void awaitFirstWrite() {
    Wait.until("the first row", () -> end(IsolationLevel.READ_UNCOMMITTED) > 0);
  }

  private long end(IsolationLevel level) {
    var ends =
        kafka
            .admin()
            .listOffsets(Map.of(first, OffsetSpec.latest()), new ListOffsetsOptions(level));
    return Wait.get(ends.partitionResult(first)).offset();
  }
}
