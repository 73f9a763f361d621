package dev.semel.it.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.it.PipelineTest;
import dev.semel.state.State;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A store that was away while a key was deleted and its tombstone compacted. */
class MissedDeletionTest extends PipelineTest {
  private static final String READ = "0";
  private static final String DELETE = "-1";
  private static final String ABSENT = "-1";

  /** Sets a key to a positive number, and answers any record with what the key then holds. */
  private Pipeline keeping() {
    Pipeline job = Pipeline.named(name);
    job.read(numbersIn)
        .mapWithState(
            State.json("kept", Long.class, Long.valueOf(ABSENT)),
            (n, kept) -> {
              if (n > 0) {
                kept.set(n);
              } else if (n < 0) {
                kept.clear();
              }
              return kept.get();
            })
        .write(numbersOut);
    return job;
  }

  @Test
  void theStoreIsRebuiltAndTheKeyStaysDeleted() throws Exception {
    kafka.createTopic(input, 1);
    kafka.createTopic(
        changelog,
        1,
        Map.of(
            "cleanup.policy", "compact",
            "delete.retention.ms", "1000",
            "segment.ms", "100",
            "min.cleanable.dirty.ratio", "0"));
    kafka.send(input, "k1", "5");
    kafka.send(input, "k2", "9");
    runToEnd(keeping());
    assertThat(scratch.resolve("a/" + name + "/stores/" + input + "-0")).isNotEmptyDirectory();

    Running b = start(keeping(), "state.dir", scratch.resolve("b"));
    kafka.send(input, "k1", DELETE);
    awaitOutput(List.of("5", "9", ABSENT));
    var changes = new AtomicInteger();
    eventually(
        () -> {
          // The cleaner visits only a log that has grown.
          kafka.send(input, "other", String.valueOf(changes.incrementAndGet()));
          assertThat(kafka.read(changelog)).isNotEmpty().noneMatch(r -> r.key().contains("k1"));
        });
    b.close();
    kafka.send(input, "k1", READ);
    kafka.send(input, "k2", READ);

    runToEnd(keeping());

    eventually(
        () ->
            assertThat(kafka.valuesByKey(output))
                .containsEntry("k1", List.of("5", ABSENT, ABSENT))
                .containsEntry("k2", List.of("9", "9")));
    assertThat(logged())
        .contains(
            "The store of the task %s-0 is rebuilt: it is older than the changelog's delete.retention.ms"
                .formatted(input));
  }
}
